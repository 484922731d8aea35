#include "experiment/results/environment.h"
#include "unit/freebsd/replayed_kernel.h"

namespace turboscope {
namespace {

using FreeBsdFiles = FreeBsdOutput;

Explanation explanationOf(const std::string& recording) {
    return explainSpan(timelineOf(recording + ".tscope"), {});
}

TEST_F(FreeBsdFiles, RecordingsUnderLoadAreExplained) {
    for (const auto& [recording, mhz, cause] : {std::tuple("hwp-intel-root-load", 4400, "idle-limit"),
                                                {"hwp-intel-root-load-cmax", 4490, "at-top"},
                                                {"hwp-intel-nosmt-root-load", 4400, "idle-limit"},
                                                {"hwp-hybrid-hz100-root-load", 3800, "e-core"},
                                                {"est-intel-root-load", 4400, "idle-limit"},
                                                {"hwpstate-amd-root-load", 4420, "idle-limit"},
                                                {"vm-2socket-root-load", 3060, "hypervisor"}}) {
        const Explanation explanation = explanationOf(recording);
        EXPECT_NEAR(explanation.clockMhz, mhz, 0.03 * mhz) << recording;
        EXPECT_EQ(explanation.findings.front().cause, cause) << recording;
    }
}

TEST_F(FreeBsdFiles, RecordingsAtRestAreIdle) {
    for (const char* recording : {"hwp-intel-user-idle", "hwp-intel-hpet-timer"}) {
        EXPECT_EQ(explanationOf(recording).activity, Activity::Idle) << recording;
    }
}

TEST_F(FreeBsdFiles, ThePowerLimitIsRuledOutByTheCpusFlagsAtTheFullClock) {
    EXPECT_EQ(stateOf(explanationOf("est-intel-root-load"), "power-limit"), CheckState::RuledOut);
}

TEST_F(FreeBsdFiles, CpusThatSpinRuleOutNoIdleLimit) {
    EXPECT_NE(stateOf(explanationOf("hwp-intel-idle-spin"), "idle-limit"), CheckState::RuledOut);
}

TEST_F(FreeBsdFiles, ResultsOpenWhole) {
    for (const auto& [name, sets, runs] : {std::tuple("hwp-intel-experiment-affinity", 30U, 60),
                                           {"hwp-intel-experiment-clocksource", 4U, 12},
                                           {"hwp-intel-experiment-idle-depth", 3U, 9},
                                           {"hwp-intel-experiment-scaling", 6U, 12},
                                           {"est-intel-experiment-turbo-or-latency", 6U, 12}}) {
        const Result result = resultIn(fileText(freeBsdOutputFolder + name + ".tscope"));
        EXPECT_TRUE(result.complete()) << name;
        EXPECT_THAT(result.warnings, IsEmpty()) << name;
        EXPECT_EQ(configurationsOf(result.plan).size(), sets) << name;
        EXPECT_EQ(static_cast<int>(result.runsDone()), runs) << name;
    }
    const Comparison clocks = compareFiles({freeBsdOutputFolder + "hwp-intel-experiment-clocksource.tscope"});
    EXPECT_EQ(clocks.clocksourceInUse, "TSC-low");
    EXPECT_EQ(clocks.sets.size(), 4U);
}

TEST_F(FreeBsdFiles, TheMethodStatesNoSettingThatAVariedKnobMoves) {
    Result result = resultIn(fileText(freeBsdOutputFolder + "est-intel-experiment-turbo-or-latency.tscope"));
    const auto stated = [&] { return keysOf(settingsDuring(result)); };
    EXPECT_THAT(stated(), AllOf(Not(Contains("turbo")), Contains("timer-periodic")));
    result.plan.factors = {{"turbo", {"on", "off"}}};
    EXPECT_THAT(stated(), Not(Contains("max-mhz")));
    result.plan.factors = {{"event-timer", {"LAPIC", "i8254"}}};
    EXPECT_THAT(stated(), AllOf(Contains("turbo"), Not(Contains("timer-periodic"))));
}

} // namespace
} // namespace turboscope
