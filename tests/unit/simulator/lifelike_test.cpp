#include "demo_with_past.h"
#include "machine/l3_domains.h"
#include "support/rig.h"

namespace turboscope {
namespace {

TEST(DesktopDemo, IsDetectedAsAHybridWithTwoFavouredCores) {
    const DemoWithPast demo("desktop", DemoDay::Usual, 60);
    const Machine& machine = *demo.timeline.machine;
    ASSERT_EQ(machine.kinds.size(), 2U);
    EXPECT_EQ(machine.coreCount(), 16U);
    EXPECT_EQ(machine.kinds[0].baseMhz, 3400);
    EXPECT_EQ(machine.kinds[0].ceilingMhz(2), 5400);
    EXPECT_EQ(machine.kinds[0].ceilingMhz(8), 5100);
    EXPECT_EQ(machine.kinds[1].turboMhz, 4200);
    EXPECT_EQ(cpusWhere(machine.cpus, &Cpu::id, [](const Cpu& cpu) { return cpu.maxMhz == 5400; }),
              parseCpuList("4-7"));
    EXPECT_EQ(machine.criticalC, 100);
    EXPECT_EQ(machine.l3Domains.at(0).kib, 30 * 1024);
    EXPECT_EQ(demo.os().text(cpuFolder + "/cpu21/topology/cluster_cpus_list"), "20-23");
    EXPECT_EQ(demo.timeline.settings->powerLimits.at(0).longTermW, 125);
    EXPECT_EQ(demo.timeline.settings->powerLimits.at(0).shortTermW, 253);
}

TEST(DesktopDemo, TellsOfAGameABuildAndARender) {
    const DemoWithPast demo("desktop");
    EXPECT_THAT(demo.episodes(),
                ElementsAre("at-top 18-40", "active-cores 50-65", "power-limit 65-86", "at-top 96-120"));
    EXPECT_EQ(busyCpusIn(demo.mean(18, 40)), CpuSet({4, 6}));
    EXPECT_NEAR(demo.mean(51, 64).cpus[0].busyMhz, 5090, 10);
    EXPECT_NEAR(demo.mean(68, 86).watts(), 125, 0.5);
    EXPECT_NEAR(demo.mean(68, 86).cpus[0].busyMhz, 4290, 40);
    EXPECT_EQ(busyCpusIn(demo.mean(96, 100)), CpuSet({4, 16, 17, 18, 19}));
    EXPECT_EQ(busyCpusIn(demo.mean(119, 120)), CpuSet({6, 16, 17, 18, 19})); // A thread has migrated.
}

TEST(DesktopDemo, SleepsAtSeveralDepthsThatAddUp) {
    const Sample idle = DemoWithPast("desktop", DemoDay::Quiet, 60).mean(0, 2);
    for (const int id : {0, 16}) {
        const CpuSample& cpu = *idle.find(id);
        const auto [c1, c3, c6, c7] = cpu.reachedPct;
        EXPECT_NEAR(c1, 3.5, 2.5);
        EXPECT_NEAR(c6, 7, 3);
        EXPECT_NEAR(c7, 87, 5);
        EXPECT_NEAR(cpu.busyPct + c1 + c6 + c7, 100, 0.2);
        EXPECT_NEAR(cpu.busyPct + totalOf(std::span(cpu.statePct).subspan(1, 4), std::identity()), 100, 0.2);
    }
    EXPECT_NEAR(idle.packages[0].reachedPct[0], 65, 10);
    EXPECT_EQ(idle.packages[0].reachedPct[2], 0);
    EXPECT_NEAR(idle.watts(), 14, 2);
}

TEST(DesktopDemo, BurstsOnAnIdleMachineAreNoEpisodes) {
    const DemoWithPast demo("desktop", DemoDay::Quiet);
    EXPECT_GE(std::ranges::count_if(
                  demo.samples(),
                  [](const SamplePtr& each) { return maxOf(each->cpus, &CpuSample::busyPct) >= workingFromPct; }),
              15);
    EXPECT_THAT(demo.episodes(), IsEmpty());
}

TEST(DesktopDemo, LightWorkOnALessFavouredCoreIsNotHeldBack) {
    Rig rig("desktop");
    rig.load({0}, 0.4);
    EXPECT_EQ(rig.explainNow().health, Health::Unclear);
    rig.load({0}, 1);
    const Explanation busy = rig.explainNow();
    EXPECT_EQ(busy.health, Health::HeldBack);
    EXPECT_EQ(busy.deciding, "slower-core");
}

TEST(DesktopDemo, ProgramsStandDownForALoadAndComeBack) {
    const DemoWithPast demo("desktop", DemoDay::Usual, 10);
    demo.os().setLoad(20, 1);
    demo.run(1);
    EXPECT_EQ(busyCpusIn(*demo.samples().back()), CpuSet({20}));
    EXPECT_LT(totalOf(demo.samples().back()->cpus, &CpuSample::busyPct), 105);
    demo.os().setLoad(20, 0);
    demo.run(3);
    EXPECT_THAT(busyCpusIn(*demo.samples().back()), IsEmpty());
    demo.run(1);
    EXPECT_GT(totalOf(demo.samples().back()->cpus, &CpuSample::busyPct), 490);
}

TEST(DesktopDemo, ProgramsLeaveCpusThatGoOffline) {
    Rig rig("desktop");
    ASSERT_EQ(rig.os.write(cpuFolder + "/cpu16/online", "0"), 0);
    const Timeline timeline = rig.watch(1);
    EXPECT_EQ(busyCpusIn(*timeline.history.latest()), CpuSet({6, 15, 17, 18, 19}));
}

TEST(LaptopDemo, MeetsItsShortLimitItsLongLimitAndThenHeat) {
    const DemoWithPast demo("laptop");
    EXPECT_THAT(demo.episodes(), ElementsAre("power-limit 45-58", "power-limit 58-85", "thermal 85-120"));
    EXPECT_NEAR(demo.mean(46, 56).watts(), 55, 0.3);
    EXPECT_NEAR(demo.mean(60, 84).watts(), 28, 0.2);
    EXPECT_NEAR(demo.mean(115, 120).watts(), 18.2, 0.4);
    EXPECT_NEAR(demo.mean(115, 120).packages[0].temperatureC, 100, 1);
}

TEST(X3dDemo, IsDetectedAsARyzenWithOneCacheDie) {
    const DemoWithPast demo("x3d");
    const Machine& machine = *demo.timeline.machine;
    EXPECT_EQ(machine.identity.vendor, Vendor::Amd);
    EXPECT_EQ(machine.frequencyDriver, "amd-pstate-epp");
    EXPECT_EQ(machine.turbo, TurboSupport::Present);
    EXPECT_EQ(machine.kinds.size(), 1U);
    EXPECT_THAT(mapped(machine.l3Domains, &L3Domain::kib), ElementsAre(96 * 1024, 32 * 1024));
    EXPECT_EQ(findCacheDie(machine).cpus, parseCpuList("0-15"));

    const Sample build = demo.mean(60, 80);
    EXPECT_NEAR(build.find(0)->busyMhz, 4890, 10);
    EXPECT_NEAR(build.find(16)->busyMhz, 5190, 10);
    EXPECT_NEAR(build.watts(), 140, 5);
    EXPECT_NEAR(build.find(16)->coreWatts, 8.1, 0.3);
    EXPECT_NEAR(build.packages[0].temperatureC, 73, 3);
    EXPECT_EQ(busyCpusIn(demo.mean(96, 120)), CpuSet({18, 24}));
}

TEST(LifelikeDemos, GiveUndisturbedExperiments) {
    for (const char* model : {"desktop", "x3d", "laptop"}) {
        const Result result = Rig(model).run(presetWith("idle-depth", 3));
        ASSERT_GE(result.runs.size(), 6U) << model;
        for (const turboscope::Run& run : result.runs) {
            EXPECT_THAT(run.disturbances.texts(), IsEmpty()) << model;
        }
    }
}

TEST(LifelikeDemos, ObeyTheTurboSwitch) {
    for (const auto& [model, baseMhz] : {std::pair("desktop", 3400), {"x3d", 4200}}) {
        Rig rig(model);
        rig.changer.set({"turbo", "off"});
        const Explanation explanation = rig.explainNow();
        EXPECT_EQ(explanation.deciding, "turbo-off") << model;
        EXPECT_NEAR(explanation.clockMhz, baseMhz, 20) << model;
    }
}

TEST(Day, IsMostlyIdleAndKeepsBringingEveryProgram) {
    constexpr int dayS = 86400;
    constexpr int strideS = 7;
    std::map<std::string_view, double> shareOfEvening;
    for (int second = dayS / 2; second < dayS; second += strideS) {
        for (const ProgramRun& run : programsAt(Story::Render, second)) {
            shareOfEvening[run.program->name] += strideS / (dayS / 2.0);
        }
    }
    EXPECT_NEAR(shareOfEvening["firefox"], 0.24, 0.05);
    EXPECT_NEAR(shareOfEvening["cc1plus"], 0.12, 0.04);
    EXPECT_NEAR(shareOfEvening["game"], 0.06, 0.03);
    EXPECT_NEAR(shareOfEvening["blender"], 0.06, 0.03);
}

TEST(PackageBody, TheShortLimitLastsAsTheRunningAverageSays) {
    PackageBody body({.idleW = 8,
                      .shortTermW = 100,
                      .averagingS = 20,
                      .throttleC = 100,
                      .ambientC = 30,
                      .dieCPerW = 0.1,
                      .sinkCPerW = 0.1,
                      .sinkS = 10});
    double joules = 0;
    double shortS = 0;
    for (int step = 0; step < 400; ++step) {
        const auto [watts, by] = body.budget(50, 100);
        shortS += by == PackageBody::Bound::ShortTerm ? PackageBody::stepS : 0;
        body.settle(joules += watts * PackageBody::stepS);
    }
    EXPECT_NEAR(shortS, 20 * std::log((100 - 10) / (100 - 50.0)), 0.3);
    EXPECT_NEAR(body.budget(50, 100).watts, 50, 0.01);
    EXPECT_NEAR(body.dieC(), 30 + 0.2 * 50, 0.01);
}

} // namespace
} // namespace turboscope
