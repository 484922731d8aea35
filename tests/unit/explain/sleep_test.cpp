#include "explain/explanation_document.h"
#include "explain/sleep/explain_sleep.h"
#include "explain/sleep/sleep_depth.h"
#include "explain/verdict.h"
#include "explained_files.h"

namespace turboscope {
namespace {

/// A simulated machine that does nothing but idle.
struct IdleRig {
    explicit IdleRig(const std::string& model) : os(model, Simulator::Clock::Fake, DemoDay::Quiet) {}

    void watch(int seconds) {
        if (!monitor) {
            monitor.emplace(os, SamplerOptions(), 1, true, [this](const Update& update) { timeline.apply(update); });
        }
        for (int i = 0; i < seconds; ++i) {
            os.sleep(monitor->secondsUntilDue());
            monitor->tick();
        }
    }
    Explanation judge() {
        watch(8);
        return explainSleep(timeline, {});
    }

    FaultySimulator os;
    Journal journal;
    SettingsChanger changer{os, journal};
    Timeline timeline;
    std::optional<Monitor> monitor;
};

std::string wholeText(const Explanation& explanation) {
    return toText({.sections = explanationSections(explanation)}, 10000);
}

CheckState stateOfCheck(const Explanation& explanation, Cause cause) {
    return checkOf(explanation, cause).state;
}

TEST(Sleep, ADeviceIsOnlyLikelyAndIsNamedAsPeopleKnowIt) {
    IdleRig rig("desktop");
    const Explanation explanation = rig.judge();
    ASSERT_THAT(causesIn(explanation), ElementsAre("device"));
    const Finding& finding = explanation.findings.front();
    EXPECT_TRUE(finding.likely);
    EXPECT_THAT(finding.evidence, HasSubstr("Realtek RTL8125 network card"));
    EXPECT_EQ(finding.knob, "link-l1:10ec:8125");
    EXPECT_EQ(explanation.sleep->brief, "package stops at PC2");
    for (const Cause cause : {"idle-limit", "wake-ups", "package-limit", "gpu"}) {
        EXPECT_EQ(stateOfCheck(explanation, cause), CheckState::RuledOut) << cause;
    }
}

TEST(Sleep, AnyExplanationOfAnIdleSpanJudgesIt) {
    IdleRig rig("desktop");
    rig.watch(8);
    const Explanation explanation = explainSpan(rig.timeline, {});
    const Verdict verdict = verdictOf(*rig.timeline.machine, explanation);
    EXPECT_EQ(verdict.text(), "The cores sleep well, but the package stops at PC2. Likely the network card, whose link "
                              "has power saving off.");
    EXPECT_TRUE(verdict.restless);
    EXPECT_EQ(leadingFinding(explanation, verdict).cause, "device");
}

TEST(Sleep, TheLiveVerdictFollowsACure) {
    IdleRig rig("desktop");
    SteadyExplanation steady;
    const auto briefAfter = [&](int seconds) {
        std::string brief;
        for (int i = 0; i < seconds; ++i) {
            rig.watch(1);
            const Explanation& shown = steady.update(rig.timeline);
            brief = shown.sleep ? shown.sleep->brief : brief;
        }
        return brief;
    };
    EXPECT_EQ(briefAfter(25), "package stops at PC2");
    rig.changer.set({"link-l1:10ec:8125", "on"});
    rig.monitor->refreshSettings("a trial");
    EXPECT_EQ(briefAfter(8), "package reaches PC8");
    rig.changer.revert("");
    rig.monitor->refreshSettings("undone");
    EXPECT_EQ(briefAfter(8), "package stops at PC2");
}

TEST(Sleep, NormalCasesRaiseNoAlarm) {
    for (const auto& [model, state] : {std::pair("laptop", 8), {"hybrid", 10}, {"server:16", 6}}) {
        IdleRig rig(model);
        const Explanation explanation = rig.judge();
        EXPECT_EQ(explanation.sleep->state, SleepState::Normal) << model;
        EXPECT_EQ(explanation.sleep->package.deepest, state) << model;
        EXPECT_THAT(causesIn(explanation), ElementsAre("unknown")) << model;
        EXPECT_THAT(explanation.sleep->suspects, IsEmpty()) << model;
        EXPECT_FALSE(verdictOf(*rig.timeline.machine, explainSpan(rig.timeline, {})).restless) << model;
    }
}

TEST(Sleep, AGraphicsCardThatDrivesADisplayIsNoFault) {
    IdleRig rig("desktop");
    rig.watch(8);
    Settings settings = *rig.timeline.settings;
    DeviceSurvey devices = *settings.devices;
    devices.display.onDiscreteGpu = true;
    settings.devices = std::make_shared<const DeviceSurvey>(devices);
    const Explanation explanation = explainSleep(*rig.timeline.machine, settings, rig.timeline.history.latest().get());
    EXPECT_EQ(explanation.sleep->state, SleepState::Normal);
    EXPECT_EQ(stateOfCheck(explanation, "device"), CheckState::NotChecked);
}

TEST(Sleep, TheFirmwaresLimitIsFoundAndHidesDevices) {
    for (const std::uint64_t value : {0x8000U, 0x8001U, 0x2U, 0x3U}) {
        IdleRig rig("hybrid");
        rig.os.setPackageLimitRegister(value);
        const Explanation explanation = rig.judge();
        ASSERT_THAT(causesIn(explanation), ElementsAre("package-limit")) << value;
        EXPECT_FALSE(explanation.findings.front().likely);
        EXPECT_NE(stateOfCheck(explanation, "device"), CheckState::Found);
    }
}

TEST(Sleep, ALockAloneIsNormal) {
    IdleRig rig("hybrid");
    rig.os.setPackageLimitRegister(0x8008);
    EXPECT_EQ(rig.judge().sleep->state, SleepState::Normal);
}

TEST(Sleep, ALimitBelowWhereThePackageStopsComesSecond) {
    IdleRig rig("desktop");
    rig.os.setPackageLimitRegister(0x3);
    const Explanation explanation = rig.judge();
    EXPECT_THAT(causesIn(explanation), ElementsAre("device", "package-limit"));
    EXPECT_THAT(explanation.findings.back().evidence, HasSubstr("not what stops the package now"));
}

TEST(Sleep, AnIdleLimitAndALatencyRequestAreFound) {
    IdleRig limited("laptop");
    limited.changer.set({"idle-limit", "C6"});
    const Explanation ofLimit = limited.judge();
    ASSERT_THAT(causesIn(ofLimit), ElementsAre("idle-limit"));
    EXPECT_EQ(ofLimit.findings.front().value, "C10");

    IdleRig asked("laptop");
    asked.os.setFaults({.latencyRequestUs = 20});
    const Explanation ofRequest = asked.judge();
    ASSERT_THAT(causesIn(ofRequest), ElementsAre("idle-limit"));
    EXPECT_THAT(ofRequest.findings.front().evidence, HasSubstr("latency of 20 µs"));
}

TEST(Sleep, WakeUpsAreFoundAndNoDeviceIsBlamed) {
    IdleRig rig("hybrid");
    rig.os.setFaults({.interruptsPerS = 4000});
    EXPECT_THAT(causesIn(rig.judge()), ElementsAre("wake-ups"));
}

TEST(Sleep, AnAwakeGpuIsFoundOnlyOnceItWasRead) {
    IdleRig rig("laptop");
    rig.os.setGpuAwake(true);
    const Explanation unread = rig.judge();
    EXPECT_THAT(causesIn(unread), ElementsAre("unknown"));
    EXPECT_EQ(unread.sleep->state, SleepState::Shallow);
    EXPECT_EQ(stateOfCheck(unread, "gpu"), CheckState::NotChecked);
    EXPECT_TRUE(gpuWouldTellMore(unread));

    Sample sample = unread.judged;
    sample.packages.front().gpuSleepPct = 2;
    EXPECT_THAT(causesIn(explainSleep(*rig.timeline.machine, *rig.timeline.settings, &sample)), ElementsAre("gpu"));
}

TEST(Sleep, OnAmdThereAreWattsAndSuspectsButNoClaimAboutThePackage) {
    IdleRig rig("x3d");
    const Explanation explanation = rig.judge();
    EXPECT_EQ(explanation.sleep->state, SleepState::Uncounted);
    EXPECT_GT(explanation.sleep->watts, 10);
    EXPECT_THAT(explanation.sleep->suspects, Not(IsEmpty()));
    EXPECT_THAT(wholeText(explanation), Not(testing::ContainsRegex("PC[0-9]")));
    for (const Cause cause : {"package-limit", "gpu", "device"}) {
        EXPECT_EQ(stateOfCheck(explanation, cause), CheckState::NotChecked) << cause;
    }
}

TEST(Sleep, FreeBsdsDefaultLimitIsFound) {
    IdleRig rig("i5-650");
    const Explanation explanation = rig.judge();
    EXPECT_EQ(explanation.findings.front().knob, "idle-limit");
    EXPECT_THAT(wholeText(explanation), HasSubstr("pciconf"));
}

TEST(Sleep, AMachineAtWorkIsNotJudged) {
    IdleRig rig("desktop");
    rig.os.setLoad(0, 1);
    const Explanation explanation = rig.judge();
    EXPECT_EQ(explanation.sleep->state, SleepState::NotIdle);
    EXPECT_THAT(explanation.subjects(CheckState::RuledOut), IsEmpty());
    EXPECT_EQ(explainSpan(rig.timeline, {}).sleep, nullptr);
}

TEST(Sleep, ABurstOfWorkIsLeftOutOfTheFigures) {
    IdleRig rig("hybrid");
    rig.os.addBurst(2, 20);
    rig.watch(20);
    const Explanation explanation = rig.judge();
    EXPECT_EQ(explanation.sleep->state, SleepState::Normal);
    EXPECT_LT(explanation.sleep->idleS, 10);
    EXPECT_THAT(explanation.sleep->figures, HasSubstr("of idle time"));
}

Explanation explainTable(const std::string& names, const std::string& figures) {
    return explainLogText(replaceAll("CPU Busy% Bzy_MHz IRQ " + names + "\n0 0.3 800 50 " + figures + '\n', " ", "\t"));
}

TEST(Sleep, AnUnusedStateIsNotBlamedForAPackageThatStopsFarAboveIt) {
    const Explanation explanation =
        explainTable("C1% C6% C7s% C10% Pkg%pc2 Pkg%pc3 Pkg%pc6 Pkg%pc8", "0.1 0.5 99 0 94 0 0 0");
    EXPECT_THAT(causesIn(explanation), ElementsAre("device", "idle-limit"));
}

TEST(Sleep, AStateIsNotCalledUnusedWhereTheLogLeavesOutTheOneInUse) {
    EXPECT_THAT(causesIn(explainTable("C1% C6%", "0.1 0.2")), ElementsAre("unknown"));
}

const std::string allStates = "CPU%c1 CPU%c6 CPU%c7 GFX%rc6 Pkg%pc2 Pkg%pc3 Pkg%pc6 Pkg%pc8 Pk%pc10";

TEST(Sleep, AnIdleSummaryWithABannerIsJudgedToo) {
    const Explanation explanation =
        explainLogText("turbostat version 2023.11.07 - Len Brown <lenb@kernel.org>\n"
                       "Busy%\tBzy_MHz\tCPU%c1\tCPU%c7\tPkg%pc2\tPkg%pc3\tPkg%pc6\n0.5\t1200\t1\t98\t93\t0\t0\n");
    EXPECT_THAT(causesIn(explanation), ElementsAre("device"));
    EXPECT_THAT(wholeText(explanation), Not(testing::ContainsRegex("[Ll]oad|is busy")));
}

TEST(Sleep, ABeforeAndAnAfterAreNotAveraged) {
    const auto table = [](const char* states) {
        return replaceAll(fmt::format("CPU Busy% Bzy_MHz {}\n0 0.3 800 1 0.5 98 99 {}\n", allStates, states), " ",
                          "\t");
    };
    const std::string deep = table("2 1 0 4 87");
    const std::string shallow = table("4 90 0 0 0");
    const Explanation worse = explainLogText(deep + shallow);
    EXPECT_THAT(causesIn(worse), ElementsAre("device"));
    EXPECT_THAT(worse.sleep->figures, AllOf(HasSubstr("is in PC3 90.0%"), HasSubstr("was in PC10 87.0%")));
    EXPECT_FLOAT_EQ(explainLogText(shallow + deep).sleep->package.deepestPct, 87);
}

TEST(Sleep, APackageThatIsNearlyAlwaysShallowIsNotCalledWell) {
    const Explanation explanation = explainTable(allStates, "1 0.5 98 99 10 74 1 5.5 0");
    EXPECT_EQ(explanation.summary, "The cores sleep well, but the package mostly stops at PC3.");
    EXPECT_EQ(explainTable(allStates, "1 0.5 98 99 25 20 1 30 0").sleep->state, SleepState::Normal);
}

TEST(Sleep, StatesThatAreLeftOutDoNotCountAsZero) {
    for (const auto& [names, figures] : {std::pair("Pk%pc10", "0"), {"CPU%c7 Pkg%pc2 Pkg%pc3", "98 6 1"}}) {
        const Explanation explanation = explainTable(names, figures);
        EXPECT_EQ(explanation.sleep->state, SleepState::Uncounted) << names;
        EXPECT_THAT(explanation.findings.front().evidence, HasSubstr("left out"));
    }
}

TEST(Sleep, Pc6OfAnUnknownModelRaisesNoAlarmAndRulesNoDeviceOut) {
    const Explanation explanation = explainTable(allStates, "1 0.5 98 99 6 3 81 0 0");
    EXPECT_EQ(explanation.sleep->state, SleepState::Normal);
    EXPECT_EQ(stateOfCheck(explanation, "device"), CheckState::NotChecked);
}

TEST(Sleep, ARunAroundASuspendProvesNoDeepSleep) {
    const Explanation explanation = explainTable(allStates, "1 0.5 98 2210 1 1 0 0 92");
    EXPECT_EQ(explanation.sleep->state, SleepState::Uncounted);
    EXPECT_EQ(stateOfCheck(explanation, "device"), CheckState::NotChecked);
}

TEST(Sleep, ALatencyRequestInABannerIsFound) {
    const auto judge = [](int requestUs, const char* row) {
        Timeline timeline;
        LineReader lines = LineReader::fromText(
            "log", fmt::format("turbostat version 2023.11.07 - Len Brown <lenb@kernel.org>\n/dev/cpu_dma_latency: {} "
                               "usec (constrained)\nCPU\tBusy%\tBzy_MHz\tCPU%c1\tCPU%c6\n{}\n",
                               requestUs, row));
        openFile(lines, {.updates = [&](const Update& update) { timeline.apply(update); }});
        return explainSleep(timeline, {}).findings.front();
    };
    EXPECT_THAT(judge(20, "0\t0.5\t800\t99.5\t0").evidence, HasSubstr("latency of 20 µs"));
    EXPECT_THAT(judge(0, "0\t99.8\t4300\t0.2\t0").evidence, HasSubstr("idle CPUs spin"));
}

TEST(Sleep, TheRealIdleServerIsNotToldToLoadItsCores) {
    SKIP_WITHOUT_MACHINES();
    const Explanation explanation = explainLogText(contentOf(machinesFolder + "turbostat/sierraforest-2s-224cpu.txt"));
    ASSERT_NE(explanation.sleep, nullptr);
    EXPECT_THAT(wholeText(explanation), Not(testing::ContainsRegex("[Ll]oad|is busy")));
}

TEST(Sleep, TheRealI7_1260PStopsAtPc3) {
    const std::string path = machinesFolder + "turbostat/alderlake-i7-1260p-120s.txt";
    SKIP_WITHOUT_MACHINES();
    const Explanation explanation = explainLogText(contentOf(path));
    EXPECT_EQ(explanation.summary, "The cores sleep well, but the package stops at PC3.");
    EXPECT_THAT(causesIn(explanation), ElementsAre("device"));
    // Its GFX%rc6 reads 0 throughout, which a package that sleeps disproves.
    EXPECT_EQ(stateOfCheck(explanation, "gpu"), CheckState::RuledOut);
    EXPECT_EQ(stateOfCheck(explanation, "package-limit"), CheckState::RuledOut);
    EXPECT_THAT(wholeText(explanation), Not(testing::ContainsRegex("[Ll]oad|is busy")));
}

TEST(Sleep, TheRealIdleI7_2600KIsNormal) {
    const std::string path = machinesFolder + "turbostat/sandybridge-i7-2600k-v4.7-idle.txt";
    SKIP_WITHOUT_MACHINES();
    EXPECT_EQ(explainLogText(contentOf(path)).sleep->state, SleepState::Normal);
}

} // namespace
} // namespace turboscope
