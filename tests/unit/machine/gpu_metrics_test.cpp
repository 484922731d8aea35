#include "machine/gpu_metrics.h"
#include "support/made_up_gpu_metrics.h"

#include <gmock/gmock.h>

#include <map>
#include <random>

namespace turboscope {
namespace {

std::vector<std::string_view> flagsIn(const MetricsTable& table) {
    const GpuMetrics metrics = decodeGpuMetrics(table.bytes);
    std::vector<std::string_view> names;
    for (std::size_t i = 0; i < metrics.flags.size(); ++i) {
        if (metrics.flags[i] > 0) {
            names.push_back(firmwareLimitNames.names[i]);
        }
    }
    return names;
}

TEST(GpuMetrics, RenoirGivesTheSameLimitsByEitherField) {
    const GpuMetrics metrics = decodeGpuMetrics(renoirTable().bytes);
    EXPECT_FLOAT_EQ(metrics.socketWatts, 18.844F);
    EXPECT_FLOAT_EQ(metrics.hottestCoreC, 80.5F);
    EXPECT_EQ(metrics.fastestCoreMhz, 3475);
    EXPECT_THAT(flagsIn(renoirTable()), testing::ElementsAre("fast-power", "slow-power"));
    EXPECT_EQ(flagsIn(phoenixTable(6, 18844)), flagsIn(renoirTable()));
}

TEST(GpuMetrics, EachBitHasItsLimit) {
    const std::vector<std::tuple<int, int, std::string_view>> bits{
        {0, 4, "sustained-power"},    {1, 5, "fast-power"}, {2, 6, "slow-power"}, {3, 7, "slow-power"},
        {4, 33, "thermal"},           {5, 32, "thermal"},   {6, 37, "thermal"},   {7, 19, "sustained-current"},
        {8, 17, "sustained-current"}, {9, 46, "prochot"},   {10, 47, "prochot"},  {11, 21, "peak-current"},
        {12, 22, "peak-current"}};
    for (const auto& [ofChip, common, name] : bits) {
        EXPECT_THAT(flagsIn(phoenixTable(1U << ofChip, 9000)), testing::ElementsAre(name));
        for (const auto& [content, size] : std::map<int, std::size_t>{{2, 128}, {3, 152}, {4, 168}}) {
            EXPECT_THAT(flagsIn(MetricsTable(2, content, size).set(120, 8, 1ULL << common)),
                        testing::ElementsAre(name));
        }
    }
}

TEST(GpuMetrics, UnfilledFieldsAreMissingAndASmallPowerIsInWatts) {
    const GpuMetrics desktop = decodeGpuMetrics(MetricsTable(2, 1, 120).set(40, 2, 56).set(108, 4, 0).bytes);
    EXPECT_EQ(desktop.socketWatts, 56);
    EXPECT_FALSE(known(desktop.hottestCoreC) || known(desktop.fastestCoreMhz) || known(desktop.graphicsWatts));
    EXPECT_THAT(desktop.flags, testing::Each(0));
    // The chip's own bits mean other things on a Steam Deck.
    const GpuMetrics unfilled = decodeGpuMetrics(MetricsTable(2, 2, 128).set(108, 4, 6).bytes);
    EXPECT_TRUE(std::ranges::none_of(unfilled.flags, known));
    EXPECT_FALSE(known(unfilled.socketWatts));
}

TEST(GpuMetrics, StrixGivesWattsACeilingAndCounters) {
    const GpuMetrics metrics = decodeGpuMetrics(strixTable().bytes);
    EXPECT_FLOAT_EQ(metrics.socketWatts, 42.111F);
    EXPECT_FLOAT_EQ(metrics.graphicsWatts, 11.878F);
    EXPECT_EQ(metrics.ceilingMhz, 3569);
    EXPECT_FALSE(known(metrics.hottestCoreC));
    EXPECT_THAT(metrics.counts, testing::ElementsAre(0, 8, 75481927, 3885104, 977847959, 246613473, 0));
    EXPECT_TRUE(std::ranges::none_of(metrics.flags, known));
}

TEST(GpuMetrics, WhatIsNotUnderstoodHasItsReason) {
    const std::string whole = renoirTable().bytes;
    for (const auto& [bytes, reason] :
         std::vector<std::pair<std::string, std::string>>{{"", "is empty"},
                                                          {whole.substr(0, 3), "cut short after byte 3"},
                                                          {whole.substr(0, 127), "cut short after byte 127"},
                                                          {whole + '\0', "contradicts"},
                                                          {MetricsTable(2, 2, 120).bytes, "contradicts"},
                                                          {MetricsTable(2, 0, 120).bytes, "revision 2.0, which"},
                                                          {MetricsTable(2, 5, 168).bytes, "revision 2.5, which"},
                                                          {MetricsTable(3, 1, 264).bytes, "revision 3.1, which"},
                                                          {MetricsTable(1, 3, 120).bytes, "discrete"}}) {
        EXPECT_THAT(describeFault(decodeGpuMetrics(bytes)), testing::HasSubstr(reason));
    }
}

TEST(GpuMetrics, ADamagedTableGivesPlausibleFiguresOrNone) {
    std::mt19937 random(1);
    const std::array tables{renoirTable(), strixTable(), phoenixTable(1, 9000)};
    int valid = 0;
    constexpr int trials = 3000;
    for (int trial = 0; trial < trials; ++trial) {
        std::string bytes = tables.at(trial % tables.size()).bytes;
        for (int damage = 0; damage < 20; ++damage) {
            bytes[random() % bytes.size()] = static_cast<char>(random());
        }
        bytes.resize(random() % 4 == 0 ? random() % 300 : bytes.size());
        const GpuMetrics metrics = decodeGpuMetrics(bytes);
        valid += metrics.valid() ? 1 : 0;
        ASSERT_FALSE(metrics.socketWatts <= 0 || metrics.socketWatts > 1000 || metrics.hottestCoreC > 150 ||
                     metrics.ceilingMhz > 10000);
        ASSERT_TRUE(metrics.valid() || (!known(metrics.socketWatts) && std::ranges::none_of(metrics.flags, known) &&
                                        std::ranges::none_of(metrics.counts, known)));
        ASSERT_EQ(tableFromHex(tableToHex(bytes)), bytes);
    }
    EXPECT_THAT(valid, testing::AllOf(testing::Gt(trials / 4), testing::Lt(3 * trials / 4)));
    EXPECT_EQ(tableFromHex("78000g") + tableFromHex("780") + tableFromHex("-1"), "");
}

} // namespace
} // namespace turboscope
