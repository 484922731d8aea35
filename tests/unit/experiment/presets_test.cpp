#include "experiment/plan/cpu_choices.h"
#include "experiment/results/measured_turbo_limits.h"
#include "support/rig.h"

namespace turboscope {
namespace {

TEST(Presets, EachRunsOnEachDemoAndLeavesTheSettingsAsTheyWere) {
    ASSERT_THAT(presetNames(), ElementsAre("affinity", "best-core", "clocksource", "idle-depth", "scaling",
                                           "turbo-ladder", "turbo-or-latency", "wake-cost"));
    for (const char* model : {"i5-650", "hybrid", "server:6"}) {
        for (const std::string& name : presetNames()) {
            SCOPED_TRACE(name + " on " + model);
            Rig rig(model);
            const NamedValues before = rig.settings();
            const Result result = rig.run(presetWith(name, 2));
            EXPECT_TRUE(result.complete());
            EXPECT_EQ(rig.settings(), before);
            for (const turboscope::Run& run : result.runs) {
                EXPECT_GT(run.value, 0);
                EXPECT_THAT(run.disturbances, IsEmpty());
            }
            for (const auto format : {ComparisonFormat::Text, ComparisonFormat::Csv, ComparisonFormat::Markdown}) {
                EXPECT_THAT(formatComparison(compareConfigurations(result), format),
                            AllOf(HasSubstr("simulated"), Not(HasSubstr("nan"))));
            }
        }
    }
}

TEST(Presets, IdleDepthShowsTheSecondStepArriving) {
    const Comparison comparison = compareConfigurations(Rig("i5-650").run(presetWith("idle-depth", 10)));
    EXPECT_EQ(setNamed(comparison, "C1").meanOf(&turboscope::Run::turboSteps), 1);
    EXPECT_EQ(setNamed(comparison, "C2").meanOf(&turboscope::Run::turboSteps), 2);
    EXPECT_THAT(verdictAgainstBaseline(comparison, setNamed(comparison, "C2")),
                HasSubstr("faster than C1; the busy core ran 3.47 against 3.33 GHz"));
}

TEST(Presets, TheSecondStepComesOnlyFromTheOtherCoresSleep) {
    Plan plan = presetWith("idle-depth", 4);
    plan.cpus = "two-cores";
    for (const ComparedSet& set : compareConfigurations(Rig("i5-650").run(plan)).sets) {
        EXPECT_EQ(set.meanOf(&turboscope::Run::turboSteps), 1) << set.numbers.name;
    }
}

TEST(Presets, DeeperSleepHurtsOnceTurboIsOutOfReach) {
    const Comparison comparison = compareConfigurations(Rig("i5-650").run(presetWith("turbo-or-latency", 10)));
    EXPECT_THAT(verdictAgainstBaseline(comparison, setNamed(comparison, "3201 MHz, C3")), HasSubstr("faster than C1"));
    EXPECT_THAT(verdictAgainstBaseline(comparison, setNamed(comparison, "3067 MHz, C3")), HasSubstr("slower than C1"));
}

TEST(Presets, AMissingKnobIsNamedBeforeTheStart) {
    const Knob lacking{.name = "idle-limit", .reason = "there is no idle driver"};
    EXPECT_THAT(errorOf([&] { resolvePlan(presetWith("idle-depth", 2), *Rig("hybrid").machine(), {lacking}); }),
                AllOf(HasSubstr("idle-limit"), HasSubstr("there is no idle driver")));
}

TEST(Presets, AffinitySweepsAllSubsetsOfFourCpusAndClassesOfMore) {
    EXPECT_EQ(affinityClasses(*Rig("i5-650").machine()).size(), 15);
    const MachinePtr server = Rig("server:256").machine();
    Strings classes;
    for (const CpuSet& cpus : affinityClasses(*server)) {
        classes.push_back(describeClass(*server, cpus));
    }
    EXPECT_THAT(classes,
                testing::IsSupersetOf({"one thread", "2 threads of one core", "2 cores", "2 cores, 2 packages"}));
    EXPECT_EQ(std::set(classes.begin(), classes.end()).size(), classes.size());
}

TEST(Presets, EachHasATitleWhichAnExperimentFileMayLeaveOut) {
    for (const std::string& name : presetNames()) {
        const Plan plan = findPreset(name).value_or(Plan());
        EXPECT_THAT(plan.title, Not(IsEmpty())) << name;
        EXPECT_EQ(planFrom(toToml(plan)).title, plan.title);
    }
    EXPECT_THAT(toToml(planFrom("name = 'mine'")), Not(HasSubstr("title")));
}

TEST(Plan, AnEditedCommandLineReplacesItsWordsAndAnUneditedOneDoesNot) {
    Plan plan{.command = {"echo", "a b"}, .metric = "(.*)"};
    plan.useCommandLine(plan.commandLine());
    EXPECT_THAT(plan.command, ElementsAre("echo", "a b"));
    plan.useCommandLine("echo c");
    EXPECT_EQ(plan, (Plan{.shellCommand = "echo c", .metric = "(.*)"}));
    plan.useWorkload("vector");
    EXPECT_EQ(plan, Plan{.workload = "vector"});
}

TEST(Presets, ScalingGoesUpToTwiceTheCpus) {
    EXPECT_THAT(Rig("server:8").begin(presetWith("scaling", 2)).plan.factors[0].values,
                ElementsAre("1", "2", "4", "6", "8", "12", "16"));
}

TEST(MeasuredTurboLimits, ALargeMachineTakesAboutAMinute) {
    const Plan plan = Rig("server:128").begin(findPreset("turbo-ladder").value_or(Plan())).plan;
    EXPECT_LT(estimateSeconds(plan), 70);
    EXPECT_EQ(plan.factors[1].values.front(), "0");
    EXPECT_EQ(parseCpuList(plan.factors[1].values.back()).size(), 64);
}

std::map<int, double> measuredSteps(const Result& result) {
    std::map<int, double> steps;
    for (const TurboStep& step : measuredTurboLimitsOf(result).steps) {
        steps[step.activeCores] = step.mhz;
    }
    return steps;
}

TEST(MeasuredTurboLimits, FollowsTheRatedOneUntilThePowerLimit) {
    const auto steps = measuredSteps(Rig("hybrid").run(presetWith("turbo-ladder", 3)));
    EXPECT_THAT(steps, ElementsAre(testing::Pair(1, 4800), testing::Pair(2, 4700), testing::Pair(3, 4500),
                                   testing::Pair(4, testing::Lt(4400))));
}

TEST(MeasuredTurboLimits, PrefersCleanRuns) {
    Result result = Rig("hybrid").run(presetWith("turbo-ladder", 3));
    for (turboscope::Run& run : result.runs) {
        if (run.round > 0) {
            run.value = 3000;
            run.disturbances = {{DisturbanceKind::ForeignLoad, "300% of a CPU"}};
        }
    }
    EXPECT_EQ(measuredSteps(result).at(1), 4800);
}

TEST(MeasuredTurboLimits, NeedsAnUndisturbedRunOfEveryStep) {
    Result result = Rig("hybrid").run(presetWith("turbo-ladder", 2));
    for (turboscope::Run& run : result.runs) {
        if (run.configuration == 2) {
            run.disturbances = {{DisturbanceKind::Throttling, ""}};
        }
    }
    EXPECT_THAT(measuredSteps(result), IsEmpty());
    EXPECT_EQ(measuredTurboLimitsOf(result).whyNone, "every run with 3 cores busy was disturbed");
}

TEST(MeasuredTurboLimits, AreNotTakenFromACpuThatFailsToBoost) {
    Rig rig("hybrid");
    rig.os.setFaults({.platformClampMhz = 3200});
    const Result result = rig.run(presetWith("turbo-ladder", 2));
    EXPECT_THAT(measuredSteps(result), IsEmpty());
    EXPECT_EQ(measuredTurboLimitsOf(result).whyNone, "one core reached only 3.20 GHz of 4.80 GHz");
    EXPECT_THAT(documentOf(compareConfigurations(result), {}).sections.front().lead,
                HasSubstr("One core reaches 3.20 of 4.80 GHz"));
}

TEST(MeasuredTurboLimits, IsNotTakenFromAHeldDownPartialOrOtherExperiment) {
    Rig rig("hybrid");
    Plan plan = presetWith("turbo-ladder", 2);
    Result incomplete = rig.run(plan);
    incomplete.runs.pop_back();
    EXPECT_THAT(measuredSteps(incomplete), IsEmpty());
    EXPECT_THAT(measuredSteps(rig.run(presetWith("clocksource", 2))), IsEmpty());
    Plan withoutTop = plan;
    withoutTop.vary({"cpus", {"0,2"}});
    EXPECT_THAT(measuredSteps(rig.run(withoutTop)), IsEmpty());
    rig.changer.set(parseChange("turbo=off"));
    EXPECT_THAT(measuredSteps(rig.run(plan)), IsEmpty());
}

} // namespace
} // namespace turboscope
