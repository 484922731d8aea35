#include "demo_with_past.h"
#include "os/native.h"

namespace turboscope {
namespace {

TEST(DemoPast, IsTwoMinutesThatEndAtThePresentWhateverTheInterval) {
    for (const auto& [intervalS, count] : {std::pair(0.1, 120U), {1, 120U}, {7, 18U}, {60, 2U}}) {
        const DemoWithPast demo("laptop", DemoDay::Usual, intervalS);
        ASSERT_EQ(demo.samples().size(), count) << intervalS;
        EXPECT_NEAR(demo.timeline.history.extent().lengthS(), 120, 0.01);
        EXPECT_NEAR(demo.samples().back()->timeS, demo.os().now().unixS, 0.01);
        demo.run(1);
        EXPECT_NEAR(demo.samples().back()->durationS, intervalS, 0.01);
        EXPECT_NEAR(demo.timeline.history.extent().lengthS(), 120 + intervalS, 0.01);
        EXPECT_THAT(demo.timeline.events, testing::IsEmpty());
    }
}

TEST(DemoPast, GoesOnInRealTimeWithoutAGap) {
    const double beforeS = nativeOs()->now().unixS;
    const DemoWithPast demo("laptop", DemoDay::Usual, 0.05, SimulatorClock::Real);
    ASSERT_EQ(demo.samples().size(), 120U);
    const double endS = demo.samples().back()->timeS;
    EXPECT_GE(endS, beforeS - 0.01);
    EXPECT_LE(endS, nativeOs()->now().unixS + 0.01);
    demo.os().sleep(0.05);
    demo.monitor->tick();
    const Sample& live = *demo.samples().back();
    EXPECT_GT(live.durationS, 0.04);
    EXPECT_NEAR(live.timeS - live.durationS, endS, 0.01);
    EXPECT_LE(live.timeS, nativeOs()->now().unixS + 0.01);
    EXPECT_FALSE(live.gap);
}

TEST(DemoPast, PlainModelsHaveNoneAndNoPrograms) {
    for (const char* model : {"i5-650", "hybrid", "server:4"}) {
        const DemoWithPast demo(model);
        EXPECT_EQ(demo.samples().size(), 0U) << model;
        demo.run(30);
        EXPECT_LT(maxOf(demo.samples(), [](const SamplePtr& each) { return maxOf(each->cpus, &CpuSample::busyPct); }),
                  3);
    }
}

TEST(DemoPast, IsReplayedOnlyOnce) {
    const DemoWithPast demo("laptop", DemoDay::Usual, 60);
    const double nowS = demo.os().now().steadyS;
    EXPECT_EQ(demo.os().rewind(), 0);
    EXPECT_EQ(demo.os().now().steadyS, nowS);
}

TEST(DemoPast, TheCommandLineStartsWhereItEnds) {
    const DemoWithPast window("laptop");
    window.run(1);
    Simulator os("laptop", SimulatorClock::Fake);
    Sampler sampler(os, {});
    os.sleep(1);
    const Sample sample = sampler.take();
    EXPECT_NEAR(sample.watts(), window.samples().back()->watts(), 0.01);
    EXPECT_NEAR(sample.cpus[0].busyMhz, window.samples().back()->cpus[0].busyMhz, 0.1);
    EXPECT_GE(sample.packages[0].temperatureC, 99);
}

TEST(DemoPast, ALongIntervalGivesTheMeansOfShortOnes) {
    const Sample fine = DemoWithPast("desktop").mean(60, 120);
    const Sample coarse = DemoWithPast("desktop", DemoDay::Usual, 60).mean(1, 2);
    EXPECT_NEAR(coarse.watts(), fine.watts(), 0.01);
    for (std::size_t cpu = 0; cpu < fine.cpus.size(); ++cpu) {
        EXPECT_NEAR(coarse.cpus[cpu].busyPct, fine.cpus[cpu].busyPct, 0.01);
        EXPECT_NEAR(coarse.cpus[cpu].busyMhz, fine.cpus[cpu].busyMhz, 0.5);
    }
}

TEST(DemoPast, AQuietDayHasOnlyBurstsOnAnyModel) {
    for (const char* model : {"desktop", "x3d", "laptop", "i5-650", "hybrid", "server:1", "server:16"}) {
        const DemoWithPast demo(model, DemoDay::Quiet);
        ASSERT_EQ(demo.samples().size(), 120U) << model;
        int burstsInTurbo = 0;
        for (const SamplePtr& sample : demo.samples()) {
            burstsInTurbo += static_cast<int>(std::ranges::count_if(sample->cpus, [&](const CpuSample& cpu) {
                return cpu.busyPct >= 5 && cpu.busyMhz > demo.timeline.machine->kindOf(cpu.cpu).baseMhz;
            }));
        }
        EXPECT_GE(burstsInTurbo, 10) << model;
        demo.monitor->setInterval(30);
        demo.run(10);
        for (const SamplePtr& sample : demo.samples()) {
            EXPECT_THAT(busyCpusIn(*sample), testing::IsEmpty()) << model;
        }
    }
}

TEST(DemoPast, ABusyDayTellsTheStoryOnAnyModel) {
    for (const auto& [model, busyNow] :
         {std::pair("i5-650", 2U), {"hybrid", 5U}, {"server:1", 1U}, {"server:32", 6U}}) {
        const DemoWithPast demo(model, DemoDay::Busy);
        ASSERT_EQ(demo.samples().size(), 120U) << model;
        EXPECT_EQ(busyCpusIn(demo.mean(41, 49)).size(), 0U) << model;
        EXPECT_EQ(busyCpusIn(demo.mean(51, 85)), demo.timeline.machine->online()) << model;
        EXPECT_EQ(busyCpusIn(*demo.samples().back()).size(), busyNow) << model;
    }
    const DemoWithPast server("server:32", DemoDay::Busy);
    EXPECT_NEAR(server.mean(52, 60).cpus[0].busyMhz, 3000, 20);
    EXPECT_NEAR(server.mean(72, 84).watts(), 108, 1);
}

} // namespace
} // namespace turboscope
