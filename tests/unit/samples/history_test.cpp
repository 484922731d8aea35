#include "samples/sample_mean.h"
#include "samples/timeline.h"

#include <gtest/gtest.h>

namespace turboscope {
namespace {

SamplePtr steadySample(double timeS, float mhz, float busyPct = 100, int cpuCount = 1) {
    Sample sample{.timeS = timeS, .durationS = 1};
    for (int cpu = 0; cpu < cpuCount; ++cpu) {
        sample.cpus.push_back({.cpu = cpu, .busyMhz = mhz, .peakMhz = mhz, .busyPct = busyPct});
    }
    return std::make_shared<const Sample>(std::move(sample));
}

TEST(History, StaysBoundedOverADayAndKeepsItsPeakAndMean) {
    constexpr int dayS = 24 * 3600;
    History history;
    for (int second = 1; second <= dayS; ++second) {
        history.add(steadySample(second, second == 100 ? 5000 : 2000));
        ASSERT_LE(history.all().size(), History::liveCapacity);
    }
    const Sample day = mergeSamples(history.all());
    EXPECT_EQ(day.durationS, dayS);
    EXPECT_NEAR(day.cpus.at(0).busyMhz, 2000 + 3000.0 / dayS, 0.01);
    EXPECT_EQ(history.at(100)->cpus.at(0).peakMhz, 5000);
    EXPECT_EQ(history.within({dayS - 600, dayS}).size(), 600U);
}

TEST(History, HoldsFewerSamplesOfMoreCpus) {
    History history(400);
    for (int second = 1; second <= 500; ++second) {
        history.add(steadySample(second, 2000, 100, 128));
    }
    EXPECT_LE(history.all().size(), 200U);
    EXPECT_EQ(history.extent().lengthS(), 500);
}

TEST(History, HasNothingInAHoleAndLeavesOutWhatIsNotLater) {
    History history;
    for (const double timeS : {1, 10, 5}) {
        history.add(steadySample(timeS, 2000));
    }
    EXPECT_EQ(history.all().size(), 2U);
    EXPECT_EQ(history.at(5), nullptr);
}

TEST(SampleMean, WeightsTheBusyClockByBusyTime) {
    const std::vector samples{steadySample(1, 4000, 90), steadySample(2, 1000, 10)};
    const CpuSample mean = mergeSamples(samples).cpus.at(0);
    EXPECT_FLOAT_EQ(mean.busyMhz, 3700);
    EXPECT_FLOAT_EQ(mean.busyPct, 50);
}

TEST(Timeline, OneVeryShortSampleDoesNotDiscreditTheListedTop) {
    for (const auto& [seconds, discredited] : {std::pair(0.02, false), {1.0, true}}) {
        Timeline timeline;
        timeline.apply(std::make_shared<const Machine>(Machine{
            .cpus = {{.id = 0, .maxMhz = 4500}}, .kinds = {{.baseMhz = 3600, .maxMhz = 4500, .turboMhz = 4500}}}));
        timeline.apply(std::make_shared<const Sample>(
            Sample{.timeS = 1,
                   .durationS = seconds,
                   .cpus = {{.source = ClockSource::Cppc, .busyMhz = 4900, .busyPct = 100}}}));
        EXPECT_EQ(known(timeline.machine->kinds.front().discreditedMhz), discredited);
    }
}

} // namespace
} // namespace turboscope
