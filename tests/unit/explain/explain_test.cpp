#include "machine/detect/detect.h"
#include "support/captures.h"
#include "support/rig.h"

namespace turboscope {
namespace {

Explanation explainCapture(const std::string& path) {
    const auto os = openCaptures({path});
    const MachinePtr machine = Sampler(*os, {}).machine();
    return explain(*machine, readSettings(*os, *machine), nullptr);
}

TEST(NoTurbo, ADaemonsLatencyRequestIsNamed) {
    Rig rig("hybrid");
    rig.os.defineProcess("tuned", "/dev/cpu_dma_latency");
    rig.os.setFaults({.latencyRequestUs = 100});
    rig.load({0});
    const Explanation explanation = rig.explainNow();
    EXPECT_THAT(causesIn(explanation), ElementsAre("idle-limit"));
    EXPECT_THAT(explanation.headline(), AllOf(HasSubstr("tuned"), HasSubstr("100 µs"), HasSubstr("C6 needs 170")));
    EXPECT_EQ(explanation.findings[0].costMhz, 400);
}

TEST(NoTurbo, OnePolicyLeftCappedIsNamed) {
    Rig rig("hybrid");
    rig.os.write(cpuFolder + "/cpufreq/policy2/scaling_max_freq", "400000");
    EXPECT_THAT(rig.explainNow().headline(), HasSubstr("Core P 1 (CPU 2) is capped at 400 MHz in policy2"));
    rig.load({2});
    EXPECT_THAT(causesIn(rig.explainNow()), ElementsAre("frequency-cap"));
}

TEST(NoTurbo, ACoolCpuAtItsMinimumPointsToThePlatform) {
    Rig rig("hybrid");
    rig.os.setFaults({.platformClampMhz = 400});
    rig.load({0});
    const Explanation explanation = rig.explainNow();
    EXPECT_THAT(causesIn(explanation), ElementsAre("platform"));
    EXPECT_THAT(explanation.headline(), HasSubstr("firmware"));
}

TEST(NoTurbo, StuckAtBaseIsUnknownWithWhatWasRuledOut) {
    Rig rig("hybrid");
    rig.os.setFaults({.platformClampMhz = 2500});
    rig.load({0});
    const Explanation explanation = rig.explainNow();
    EXPECT_THAT(causesIn(explanation), ElementsAre("unknown"));
    EXPECT_THAT(explanation.headline(), HasSubstr("Cause unknown"));
    EXPECT_THAT(
        explanation.subjects(CheckState::RuledOut),
        testing::IsSupersetOf({"turbo being off", "a frequency cap", "heat", "the power limit", "an idle limit"}));
}

TEST(NoTurbo, ARankingShowsTheOneCoreThatReachesTheRatedClock) {
    Rig rig("hybrid");
    rig.os.setFaults({.onlyFastCore = 4});
    rig.load({0});
    ASSERT_EQ(rig.explainNow().findings[0].preset, "best-core");
    rig.load({0}, 0);
    const Comparison ranking = compareConfigurations(rig.run(presetWith("best-core", 4)));
    EXPECT_EQ(ranking.sets[0].numbers.name, "CPU 4");
    EXPECT_TRUE(ranking.sets[1].change.difference.significant);
    EXPECT_NEAR(ranking.sets[1].change.difference.difference, -200, 5);
}

TEST(NoTurbo, AnOverstatedTopShowsItsOriginAndIsNoProofOfThrottling) {
    const auto os = openCaptureText(
        replaceAll("/proc/cpuinfo:processor : 0\n/proc/cpuinfo:vendor_id : AuthenticAMD\n"
                   "/proc/cpuinfo:cpu family : 25\n/proc/cpuinfo:model : 97\n/proc/cpuinfo:flags : cpb\n"
                   "~/cpufreq/policy0/cpuinfo_max_freq:7000000\n~/cpu0/acpi_cppc/nominal_freq:4500\n",
                   "~", cpuFolder));
    const Machine machine = detectMachine(*os);
    const Sample sample{.durationS = 1, .cpus = {{.busyMhz = 5700, .busyPct = 100}}};
    const Explanation explanation = explain(machine, readSettings(*os, machine), &sample);
    EXPECT_THAT(causesIn(explanation), ElementsAre("unknown"));
    EXPECT_THAT(explanation.headroom, HasSubstr("7.00 GHz (from sysfs cpuinfo_max_freq)"));
}

TEST(Explainer, NamesEachFaultOfTheSimulator) {
    for (const auto& [faults, cause] : {std::pair(SimulatedFaults{.overheated = true}, "thermal"),
                                        {SimulatedFaults{.interruptsPerS = 20000}, "wake-ups"}}) {
        Rig rig("hybrid");
        rig.os.setFaults(faults);
        rig.load({0});
        EXPECT_THAT(causesIn(rig.explainNow()), ElementsAre(cause));
    }
}

TEST(Explainer, TryingItsKnobRemovesTheCause) {
    for (const auto& [model, change, cause] : {std::tuple("hybrid", "turbo=off", "turbo-off"),
                                               {"hybrid", "max-mhz=3000", "frequency-cap"},
                                               {"hybrid", "epp=power", "epp"},
                                               {"hybrid", "idle-limit=C1E", "idle-limit"},
                                               {"server:16", "idle-limit=POLL", "idle-limit"},
                                               {"i5-650", "idle-limit=C1", "idle-limit"}}) {
        SCOPED_TRACE(change);
        Rig rig(model);
        rig.load({0});
        rig.changer.set(parseChange(change));
        const Explanation explanation = rig.explainNow();
        ASSERT_THAT(causesIn(explanation), ElementsAre(cause));
        rig.changer.set({explanation.findings[0].knob, explanation.findings[0].value});
        EXPECT_THAT(causesIn(rig.explainNow()), ElementsAre("at-top"));
    }
}

TEST(Explainer, HealthyDemosGetNoFalseCause) {
    for (const std::string model : {"i5-650", "hybrid", "server:1", "server:16", "server:256"}) {
        SCOPED_TRACE(model);
        Rig rig(model);
        if (model == "i5-650") {
            rig.changer.set(parseChange("idle-limit=C3"));
        }
        const Explanation idle = rig.explainNow();
        EXPECT_THAT(causesIn(idle), ElementsAre("unknown"));
        EXPECT_EQ(idle.headline(), "No core is busy. Load a core to see how fast it gets.");
        EXPECT_EQ(idle.headroom, "");
        rig.load({0});
        EXPECT_THAT(causesIn(rig.explainNow()), ElementsAre("at-top"));
        rig.load(rig.machine()->online());
        EXPECT_THAT(causesIn(rig.explainNow()), Each(testing::AnyOf("at-top", "active-cores", "power-limit")));
    }
}

TEST(Explainer, CapturesGetOnlyTheCausesThatTheyHold) {
    SKIP_WITHOUT_MACHINES();
    // The register dumps among these have the turbo-disable bit set.
    const std::map<std::string, std::string> faulty{{"intel-2500mhz-turbo.sysctl", "idle-limit"},
                                                    {"celeron-j3160.sysctl", "idle-limit"},
                                                    {"arm64-qualcomm-3-clusters.tree", "frequency-cap"},
                                                    {"alderlake-i9-12900k.msr", "turbo-off"},
                                                    {"haswell-i7-4770.msr", "turbo-off"},
                                                    {"sandybridge-i7-2600.msr", "turbo-off"},
                                                    {"silvermont-j1900.msr", "turbo-off"},
                                                    {"skylake-sp-2s-8160.msr.xz", "turbo-off"}};
    std::size_t faultySeen = 0;
    for (const char* folder : {"linux", "freebsd", "x86"}) {
        for (const auto& entry : std::filesystem::directory_iterator(machinesFolder + folder)) {
            if (const std::string name = entry.path().filename();
                contains(Strings{".tree", ".msr", ".sysctl", ".xz"}, entry.path().extension().string())) {
                faultySeen += faulty.count(name);
                EXPECT_THAT(causesIn(explainCapture(entry.path())),
                            ElementsAre(faulty.contains(name) ? faulty.at(name) : "unknown"))
                    << name;
            }
        }
    }
    EXPECT_EQ(faultySeen, faulty.size());
}

TEST(Explainer, HeadroomIsWhatTheNextStepCouldGive) {
    Rig oneStepShort("i5-650");
    oneStepShort.load({0});
    EXPECT_THAT(oneStepShort.explainNow().headroom,
                AllOf(StartsWith("The max turbo of 3.47 GHz"), HasSubstr("at most 4.0%")));
    Rig twoStepsShort("hybrid");
    twoStepsShort.load({0, 2, 4});
    EXPECT_THAT(twoStepsShort.explainNow().headroom,
                AllOf(StartsWith("The nearest turbo limit, 4.70 GHz, could give at most 4."), HasSubstr("6.7%")));
}

TEST(Explainer, ARecordingIsJudgedWhereItWasBusyAndUnderTheSettingsOfThen) {
    Rig rig("hybrid");
    Timeline timeline;
    Monitor monitor(rig.os, {}, 1, true, [&](const Update& update) { timeline.apply(update); });
    rig.changer.set(parseChange("turbo=off"));
    for (int second = 0; second < 20; ++second) {
        rig.load({0}, second < 8 ? 1 : 0);
        if (second == 10) {
            rig.changer.revert("");
        }
        monitor.refreshSettings();
        rig.os.sleep(1);
        monitor.tick();
    }
    EXPECT_THAT(causesIn(explainSpan(timeline, {})), ElementsAre("turbo-off"));
}

TEST(Explainer, AnIntervalLongerThanItsWindowIsStillJudged) {
    Rig rig("hybrid");
    rig.load({0});
    Timeline timeline;
    Monitor monitor(rig.os, {}, 30, true, [&](const Update& update) { timeline.apply(update); });
    rig.os.sleep(30);
    monitor.tick();
    EXPECT_THAT(causesIn(explainSpan(timeline, {})), ElementsAre("at-top"));
    EXPECT_THAT(causesIn(SteadyExplanation().update(timeline)), ElementsAre("at-top"));
}

TEST(Explainer, TheLiveLineIgnoresBlipsAndFollowsLastingChanges) {
    Rig rig("hybrid");
    Timeline timeline;
    Monitor monitor(rig.os, {}, 0.25, true, [&](const Update& update) { timeline.apply(update); });
    SteadyExplanation line;
    const auto shownFor = [&](int ticks) {
        Strings shown;
        for (int i = 0; i < ticks; ++i) {
            rig.os.sleep(0.25);
            monitor.tick();
            shown.push_back(causesIn(line.update(timeline)).front());
        }
        return shown;
    };
    rig.load({0});
    EXPECT_THAT(shownFor(16), Each("at-top"));
    for (int blip = 0; blip < 5; ++blip) {
        rig.load({2, 4, 6});
        EXPECT_THAT(shownFor(1), Each("at-top"));
        rig.load({2, 4, 6}, 0);
        EXPECT_THAT(shownFor(14), Each("at-top"));
    }
    rig.load({2});
    Strings shown = shownFor(24);
    shown.erase(std::unique(shown.begin(), shown.end()), shown.end());
    EXPECT_THAT(shown, ElementsAre("at-top", "active-cores"));
}

} // namespace
} // namespace turboscope
