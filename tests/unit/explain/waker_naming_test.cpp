#include "explain/explain.h"
#include "support/rig.h"

namespace turboscope {
namespace {

/// The hybrid demo as if it were real, with CPU 0 busy a step below the top, and the core of CPUs 2 and 3 awake.
class WakerNaming : public testing::Test {
protected:
    WakerNaming() {
        Rig rig("hybrid");
        rig.load({0});
        const Timeline timeline = rig.watch(1);
        machine = *timeline.machine;
        machine.origin = Origin::Native;
        settings = *timeline.settings;
        sample = *timeline.history.latest();
        sample.cpus[0].busyMhz = 4700;
        keepAwake(2);
        keepAwake(3);
    }

    void keepAwake(int cpu) {
        sample.cpus[cpu].reachedPct.fill(1);
        sample.cpus[cpu].wakeUpsPerS = 1000;
    }
    Finding findingWith(std::vector<CpuWakers> cpus, WakerMethod method = WakerMethod::Trace) {
        sample.wakers = std::make_shared<const Wakers>(Wakers{method, 1, std::move(cpus)});
        return explain(machine, settings, &sample).findings.front();
    }
    static CpuWakers wokenBy(int cpu, const char* name, int pid, double perS) {
        return {cpu, perS + 50, {{{WakeKind::Timer, name, pid}, perS}, {{WakeKind::Tick}, 50}}};
    }

    Machine machine;
    Settings settings;
    Sample sample;
};

TEST_F(WakerNaming, OneSourceGetsTheCostAndACommandOfNumbersOnly) {
    const Finding finding = findingWith({wokenBy(2, "$(rm x)\x1b", 41, 500), wokenBy(3, "$(rm x)\x1b", 42, 400)});
    EXPECT_EQ(finding.evidence,
              "Core P 1 is woken 900 times a second in all by $(rm x)? (2 threads); that keeps it out of "
              "C6 or deeper and costs one step, 100 MHz.");
    EXPECT_EQ(finding.command, "taskset -pc 1 41; taskset -pc 1 42");
}

TEST_F(WakerNaming, TheTickThatShortSleepsKeepRunningTakesNoBlameFromTheirCause) {
    const CpuWakers cpu{2, 1100, {{{WakeKind::Timer, "chatty", 41}, 600}, {{WakeKind::Tick}, 500}}};
    EXPECT_THAT(findingWith({cpu}).evidence,
                StartsWith("Core P 1 (CPU 2) is woken 600 times a second by chatty (41); that keeps it"));
}

TEST_F(WakerNaming, AnEstimateSaysSoAndAnInterruptIsSteered) {
    const Finding finding =
        findingWith({{2, 900, {{{.kind = WakeKind::Interrupt, .name = "eth0", .irq = 40}, 900}}}}, WakerMethod::Counts);
    EXPECT_THAT(finding.evidence, HasSubstr("an estimated 900 times a second, likely by the interrupt eth0 (IRQ 40)"));
    EXPECT_EQ(finding.command, "echo 1 | sudo tee /proc/irq/40/smp_affinity_list");
}

TEST_F(WakerNaming, NoSourceGetsTheCostThatItSharesWithOthers) {
    const auto shared = AllOf(HasSubstr("No one source"), HasSubstr("first (41)"), HasSubstr("second (42)"));
    EXPECT_THAT(findingWith({wokenBy(2, "first", 41, 500), wokenBy(3, "second", 42, 450)}).evidence, shared);
    keepAwake(4);
    EXPECT_THAT(findingWith({wokenBy(2, "first", 41, 9000), wokenBy(4, "second", 42, 900)}).evidence, shared);
}

TEST_F(WakerNaming, NobodyIsNamedFromOtherCpusFromAQuietMomentOrForWhatIsNotAttributed) {
    const Explanation unnamed = explain(machine, settings, &sample);
    EXPECT_TRUE(wakersWouldTellMore(unnamed));
    for (const CpuWakers& cpu : {wokenBy(6, "elsewhere", 41, 900), wokenBy(2, "quiet", 41, 100),
                                 CpuWakers{2, 900, {{{WakeKind::Unknown}, 900}}}}) {
        EXPECT_EQ(findingWith({cpu}).evidence, unnamed.findings.front().evidence);
    }
}

TEST_F(WakerNaming, APartlyBusyCoreNamesItsWakerWithoutBlamingIt) {
    sample.cpus[2].busyPct = 30;
    EXPECT_TRUE(wakersWouldTellMore(explain(machine, settings, &sample)));
    const Finding finding = findingWith({wokenBy(2, "chatty", 41, 900)});
    EXPECT_EQ(finding.cause, "active-cores");
    EXPECT_THAT(
        finding.evidence,
        testing::EndsWith("Core P 1 (CPU 2) is only partly busy, and is woken 900 times a second by chatty (41)."));
}

TEST_F(WakerNaming, AHealthyMachineIsNotTracedAndASimulatedOneGetsNoCommand) {
    machine.origin = Origin::Simulator;
    EXPECT_EQ(findingWith({wokenBy(2, "chatty", 41, 900)}).command, "");
    sample.cpus[0].busyMhz = 4800;
    EXPECT_FALSE(wakersWouldTellMore(explain(machine, settings, &sample)));
}

} // namespace
} // namespace turboscope
