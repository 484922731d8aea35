#include "machine/measured_ladder.h"

#include <gmock/gmock.h>

namespace turboscope {
namespace {

CoreKind afterMeasuring(const std::vector<TurboStep>& steps, double topMhz, bool isEstimate = false) {
    Machine machine;
    machine.kinds = {{.baseMhz = 3000, .maxMhz = topMhz, .turboMhz = topMhz, .maxIsEstimate = isEstimate}};
    adoptMeasuredLadder(machine, steps);
    return machine.kinds.front();
}

TEST(MeasuredLadder, NeverReplacesTheTop) {
    const std::vector<TurboStep> sound{{1, 4425}, {8, 4100}};
    const CoreKind rated = afterMeasuring(sound, 4500);
    EXPECT_EQ(rated.ceilingMhz(8), 4100);
    EXPECT_EQ(rated.turboMhz, 4500);
    EXPECT_EQ(rated.maxMhz, 4500);
    const CoreKind estimated = afterMeasuring(sound, 5000, true);
    EXPECT_TRUE(estimated.ladderMeasured && estimated.topIsEstimate());
    const CoreKind unrated = afterMeasuring(sound, missing);
    EXPECT_TRUE(unrated.ladderMeasured && !known(unrated.turboMhz));
}

TEST(MeasuredLadder, OfACpuThatFailedToBoostIsNoYardstick) {
    for (const bool isEstimate : {false, true}) {
        EXPECT_THAT(afterMeasuring({{1, 3200}, {8, 3200}}, 4500, isEstimate).ladder, testing::IsEmpty());
    }
    for (const std::vector<TurboStep>& steps : std::vector<std::vector<TurboStep>>{
             {{1, 2800}}, {{1, 3000}}, {{1, 4500}, {8, 2900}}, {{1, 4500}, {2, 3300}}, {{2, 4500}}}) {
        EXPECT_THAT(afterMeasuring(steps, missing).ladder, testing::IsEmpty()) << steps.back().mhz;
    }
}

TEST(MeasuredLadder, ThatWasStoredAsTheTopGivesWayToTheListedOne) {
    Machine machine;
    machine.cpus = {{.maxMhz = 4500}};
    machine.kinds = {{.baseMhz = 3000,
                      .maxMhz = 3200,
                      .turboMhz = 3200,
                      .maxOrigin = "the measured turbo limits",
                      .ladder = {{1, 3200}},
                      .ladderMeasured = true}};
    restoreListedTop(machine);
    EXPECT_EQ(machine.kinds.front().turboMhz, 4500);
    EXPECT_THAT(machine.kinds.front().ladder, testing::IsEmpty());
}

} // namespace
} // namespace turboscope
