#include "experiment/run/what_if.h"

#include "experiment/compare/answer.h"
#include "experiment/compare/change_verdict.h"
#include "experiment/plan/experiment_titles.h"
#include "experiment/plan/plan_summary.h"
#include "experiment/results/redactor.h"
#include "experiment/results/repeat_command.h"
#include "experiment/run/begin.h"
#include "experiment/run/change_effect.h"
#include "support/rig.h"

namespace turboscope {
namespace {

/// The changes in force after these.
std::vector<ChangeInForce> afterSetting(Rig& rig, const Strings& changes) {
    for (const std::string& change : changes) {
        rig.changer.set(parseChange(change));
    }
    return rig.changer.changes();
}

std::vector<Knob> knobsOn(Rig& rig) {
    return listKnobs(rig.os, *rig.machine(), readSettings(rig.os, *rig.machine()));
}

/// Watches for some seconds on either side of the changes. Returns each row as "name|before|after|change".
Strings effectOf(Rig& rig, const Strings& changes, std::pair<double, double> integerRates = {missing, missing}) {
    Timeline timeline;
    Monitor monitor(rig.os, {}, 1, true, [&](const Update& update) { timeline.apply(update); });
    for (int second = 0; second < 12; ++second) {
        if (second == 6) {
            afterSetting(rig, changes);
            monitor.refreshSettings("changed");
        }
        rig.os.sleep(monitor.secondsUntilDue());
        monitor.tick();
    }
    const auto spans = spansAroundLastChange(timeline).value_or(std::pair<TimeSpan, TimeSpan>());
    Strings rows;
    for (const BeforeAndAfter& row : effectBetween(timeline, spans, [&](TimeSpan span) {
             return std::map<std::string, double>{
                 {"integer", span.fromS < spans.first.toS ? integerRates.first : integerRates.second}};
         })) {
        rows.push_back(join({row.name, row.before, row.after, row.change}, "|"));
    }
    return rows;
}

TEST(WhatIfTrial, ChangesAreWordedUnderTheControlsNames) {
    Rig rig("hybrid");
    EXPECT_EQ(describeSetting(knobsOn(rig), parseChange("smt=off")), "SMT off");
    EXPECT_EQ(describeSetting(knobsOn(rig), parseChange("idle-limit=C6@1")), "Deepest C-state: C6 on CPU 1");
    EXPECT_EQ(describeChangeInForce(knobsOn(rig), afterSetting(rig, {"max-mhz=3000"}).at(0)),
              "Highest clock: not capped → 3000 MHz");
    Rig old("i5-650");
    EXPECT_EQ(describeChangeInForce(knobsOn(old), afterSetting(old, {"max-mhz=2400"}).at(0)),
              "Clock cap: none (turbo) → 2400 MHz");
}

Plan planForThoseInForce(Rig& rig, const CpuSet& selected = {}, const std::vector<LoadSpec>& loads = {}) {
    return planForChanges(mapped(rig.changer.changes(), &ChangeInForce::change), *rig.machine(), selected, loads);
}

TEST(WhatIfTrial, AllChangesAreTestedAgainstWhatWasFoundAndStayInForce) {
    for (const auto& [model, changes] :
         std::vector<std::pair<std::string, Strings>>{{"hybrid", {"max-mhz=3000", "turbo=off", "epp=power@0-1"}},
                                                      {"hybrid", {"smt=off", "governor=performance", "power-limit=15"}},
                                                      {"i5-650", {"idle-limit=C3", "max-mhz=2400"}}}) {
        Rig rig(model);
        const NamedValues found = rig.settings();
        afterSetting(rig, changes);
        const NamedValues changed = rig.settings();
        rig.onRun = [&](const turboscope::Run& run) {
            EXPECT_EQ(rig.settings(), run.configuration == 0 ? found : changed);
            EXPECT_THAT(run.disturbances.texts(), IsEmpty());
        };
        const Result result = rig.run(planForThoseInForce(rig));
        EXPECT_EQ(rig.settings(), changed);
        EXPECT_THAT(verdictOnChanges(result).headline,
                    testing::MatchesRegex("With the changes it is .*% ± .*% slower than without."));
        EXPECT_THAT(keysOf(settingsDuring(result)), Not(Contains(parseChange(changes.front()).knob)));
        EXPECT_THAT(repeatCommandOf(result, false),
                    AllOf(Contains("--vary changes=undone,made"), Contains("--with " + changes.front())));
    }
}

TEST(WhatIfTrial, AChangeThatDoesNothingIsNotCalledFasterOrSlower) {
    Rig rig("hybrid");
    afterSetting(rig, {"max-mhz=3000@15"});
    EXPECT_THAT(verdictOnChanges(rig.run(planForThoseInForce(rig, {0}))).headline,
                StartsWith("No difference found (within ±"));
}

TEST(WhatIfTrial, TheFactorOfHeldChangesIsChecked) {
    EXPECT_THAT(errorOf([] { checkPlan({.factors = {{"changes", {"on"}}}}); }), HasSubstr("undone or made"));
    EXPECT_THAT(errorOf([] { checkPlan({.factors = {heldChangesFactor, {"turbo", {"on"}}}}); }), HasSubstr("not both"));
    EXPECT_THAT(errorOf([] { beginExperiment(Session({.demo = "hybrid"}), {.factors = {heldChangesFactor}}); }),
                HasSubstr("--with"));
    const Plan usersOwn{.shellCommand = "make {changes}", .factors = {{"changes", {"1", "2"}}}};
    EXPECT_NO_THROW(checkPlan(usersOwn));
    EXPECT_FALSE(changesKnobs(usersOwn));
}

TEST(RunTrace, LetsTheExplainerNameWhatHeldEachRunBack) {
    Rig rig("hybrid");
    Timeline timeline;
    timeline.machine = rig.machine();
    Result result = rig.begin({.cpus = "0", .runs = 3, .factors = {{"turbo", {"on", "off"}}}});
    const auto explainRun = [&](const turboscope::Run& run, double /*secondsLeft*/) {
        const SamplePtr last = timeline.history.latest();
        EXPECT_NEAR(last->timeS, rig.os.now().steadyS, 0.01);
        EXPECT_NEAR(last->find(0)->busyMhz, run.busyMhz, 0.1);
        const std::string text = textOf(explainSpan(timeline, {last->timeS - last->durationS, last->timeS}));
        EXPECT_EQ(contains(text, "Turbo is off"), run.configuration == 1) << text;
    };
    runExperiment({rig.os,
                   {},
                   &rig.changer,
                   rig.cancelled,
                   explainRun,
                   {},
                   [&](const Update& update) { timeline.apply(update); }},
                  result);
    EXPECT_EQ(timeline.history.all().size(), 2 * result.runs.size());
}

TEST(WhatIfTrial, AChangeThatIsSetBackIsNotListed) {
    Rig rig("hybrid");
    const auto changes = changesThatDiffer(afterSetting(rig, {"epp=power", "turbo=off", "turbo=on"}));
    ASSERT_EQ(changes.size(), 1);
    EXPECT_EQ(describeChangeInForce(knobsOn(rig), changes.front()), "Energy preference: balance_performance → power");
}

TEST(WhatIfTrial, AChangeIsComparedWithWhatItsOwnCpusHad) {
    Rig rig("server:4");
    rig.os.write(cpuFolder + "/cpufreq/policy2/energy_performance_preference", "balance_power");
    const ChangeInForce one = afterSetting(rig, {"epp=power@2"}).back();
    EXPECT_EQ(describeChangeInForce(knobsOn(rig), one), "Energy preference: balance_power → power on CPU 2");
    EXPECT_EQ(describeChangeInForce(knobsOn(rig), afterSetting(rig, {"epp=power"}).back()),
              "Energy preference: balance_performance and balance_power → power");
}

TEST(WhatIfTrial, TheWorkIsTheRunningLoadOrElseOneThatFeelsTheChanges) {
    Rig rig("hybrid");
    const auto workOf = [&](const std::string& change, const CpuSet& selected = {},
                            const std::vector<LoadSpec>& loads = {}) {
        const Plan plan = planForChanges({parseChange(change)}, *rig.machine(), selected, loads);
        return (plan.hasCommand() ? plan.commandLine() : plan.workload) + " on " + plan.cpus;
    };
    EXPECT_EQ(workOf("turbo=off"), "integer on one-core");
    EXPECT_EQ(workOf("turbo=off", {8, 9}), "integer on 8-9");
    EXPECT_EQ(workOf("power-limit=15"), "integer on all");
    EXPECT_EQ(workOf("max-mhz=2000@12"), "integer on 12");
    EXPECT_EQ(workOf("smt=on", {0, 1}), "integer on 0");
    EXPECT_EQ(workOf("turbo=off", {}, {{.workload = "aes", .cpus = {0}}, {.workload = "aes", .cpus = {4}}}),
              "aes on 0,4");
    EXPECT_EQ(workOf("turbo=off", {1}, {{.command = {"make"}, .cpus = {0, 1}}, {.workload = "aes", .cpus = {4}}}),
              "make on 0-1");
}

TEST(WhatIfTrial, ADroppedChangeIsNamed) {
    Rig rig("hybrid");
    const auto before = afterSetting(rig, {"epp=power", "turbo=off"});
    EXPECT_THAT(describeDroppedChanges(knobsOn(rig), before, afterSetting(rig, {"governor=performance"}), "governor"),
                ElementsAre(StartsWith("“Energy preference: power” was undone")));
    EXPECT_THAT(describeDroppedChanges(knobsOn(rig), before, {}, ""), IsEmpty());
}

TEST(ChangeEffect, IsFilledOnBothSidesThoughAChangeLeavesSeveralEvents) {
    Rig rig("server:4");
    rig.load({0, 1});
    EXPECT_THAT(effectOf(rig, {"smt=off", "max-mhz=1500"}).at(0),
                testing::MatchesRegex(R"(Clock, GHz\|3\...\|1\.50\|-.*%)"));
}

TEST(ChangeEffect, HasTheLoadedCoresClockAndTheWorkForEachJoule) {
    Rig rig("hybrid");
    rig.load({0});
    const Strings rows = effectOf(rig, {"max-mhz=3000"}, {4e9, 3e9});
    ASSERT_EQ(rows.size(), 5) << join(rows, "\n");
    EXPECT_EQ(rows[0], "Clock, GHz|4.80|3.00|-37.5%");
    EXPECT_THAT(rows[1], AllOf(StartsWith("Work, ops/s|4"), HasSubstr("|-25.0%")));
    const auto watts = words(rows[2], "|");
    const auto perJoule = words(rows[3], "|%");
    EXPECT_NEAR(parseNumber(perJoule.at(3)), 100 * (0.75 * parseNumber(watts.at(1)) / parseNumber(watts.at(2)) - 1), 2);
}

TEST(ChangeEffect, GivesEachKindOfCoreAtWorkItsOwnClock) {
    Rig rig("hybrid");
    rig.load({0, 15});
    const Strings rows = effectOf(rig, {"max-mhz=3000"});
    EXPECT_THAT(rows.at(0), StartsWith("P cores, GHz|4."));
    EXPECT_THAT(rows.at(1), StartsWith("E cores, GHz|3."));
}

TEST(ChangeEffect, ShowsTheOtherCoreSleepingDeeper) {
    Rig rig("i5-650");
    rig.load({0});
    EXPECT_THAT(effectOf(rig, {"idle-limit=C3"}), ElementsAre("Clock, GHz|3.33|3.47|+4.0%", "Other cores|C1|C6|"));
}

TEST(ChangeEffect, TheSpanAfterStopsAtTheLengthOfTheOneBefore) {
    for (const auto& [changeAt, lengthS] : {std::pair(4, 3.45), {30, 6.0}}) {
        Rig rig("hybrid");
        Timeline timeline;
        Monitor monitor(rig.os, {}, 1, true, [&](const Update& update) { timeline.apply(update); });
        for (int second = 0; second < 90; ++second) {
            if (second == changeAt) {
                monitor.refreshSettings("changed");
            }
            rig.os.sleep(monitor.secondsUntilDue());
            monitor.tick();
        }
        const auto spans = spansAroundLastChange(timeline).value_or(std::pair<TimeSpan, TimeSpan>());
        EXPECT_NEAR(spans.first.lengthS(), lengthS, 0.1);
        EXPECT_NEAR(spans.second.lengthS(), lengthS, 0.1);
    }
}

TEST(WhatIfTrial, CoresWithDifferentTopsAreNotCapped) {
    Rig rig("desktop");
    const auto cap = [&] { return *findKnob(knobsOn(rig), "max-mhz"); };
    EXPECT_TRUE(isUncapped(cap()));
    EXPECT_EQ(numberToShow(cap()), 5400);
    EXPECT_EQ(describeChangeInForce(knobsOn(rig), afterSetting(rig, {"max-mhz=4000@4"}).at(0)),
              "Highest clock: not capped → 4000 MHz on CPU 4");
    EXPECT_FALSE(isUncapped(cap()));
    EXPECT_EQ(numberToShow(cap()), 4000);
}

TEST(WhatIfTrial, AnotherProgramsTurboIsNoChangeOfTheCap) {
    for (const char* capKhz : {"4800000", "3000000", "2000000"}) {
        Rig rig("hybrid");
        rig.os.write(cpuFolder + "/cpufreq/policy0/scaling_max_freq", capKhz);
        Timeline timeline;
        Monitor monitor(rig.os, {}, 1, true, [&](const Update& update) { timeline.apply(update); });
        for (const char* noTurbo : {"1", "0"}) {
            rig.os.write(cpuFolder + "/intel_pstate/no_turbo", noTurbo);
            monitor.refreshSettings();
        }
        EXPECT_THAT(mapped(timeline.events, &Event::text), ElementsAre("Turbo: on → off", "Turbo: off → on"));
        rig.os.write(cpuFolder + "/intel_pstate/no_turbo", "1");
        rig.os.write(cpuFolder + "/cpufreq/policy0/scaling_max_freq", "1500000");
        monitor.refreshSettings();
        EXPECT_THAT(timeline.events.back().text, HasSubstr("Highest clock"));
    }
}

TEST(WhatIfTrial, MessagesNameKnobsAndExperimentsByTitle) {
    EXPECT_EQ(withTitles({}, "Max-mhz cannot be set"), "Highest clock cannot be set");
    EXPECT_EQ(withTitles({}, "min-mhz=3000 and epp=power: turbo is off"),
              "Lowest clock 3000 MHz and Energy preference power: turbo is off");
    EXPECT_EQ(withTitles({}, "Idle-depth needs idle-limit."), "Idle depth needs Deepest C-state.");
    const std::string toType = "add --with max-mhz=3000,  or write /sys/devices/system/cpu/smt/control ... ";
    EXPECT_EQ(withTitles({}, toType), toType);
    EXPECT_EQ(describeCpuChoice("4", *Rig("desktop").machine()), "1 P core (P 2, CPU 4)");
}

TEST(WhatIfTrial, TheResultNamesTheChange) {
    Rig rig("hybrid");
    const auto answerAfter = [&](const std::string& change) {
        afterSetting(rig, {change});
        return answerOf(compareConfigurations(rig.run(planForThoseInForce(rig)))).front();
    };
    EXPECT_THAT(answerAfter("turbo=off"),
                testing::MatchesRegex("Turbo off is .* slower than the settings as found, which win at .*"));
    EXPECT_THAT(answerAfter("max-mhz=2400"), StartsWith("The "));
}

TEST(WhatIfTrial, OnlyAUsersOwnExperimentIsHiddenWithTheTasks) {
    Timeline timeline = Rig("hybrid").watch();
    timeline.events.clear();
    for (const char* name : {"what-if", "turbo-ladder", "tune for time", "payroll"}) {
        timeline.events.push_back({1, EventKind::Load, experimentMark(name)});
    }
    EXPECT_THAT(
        mapped(withoutTasks(timeline).events, &Event::text),
        ElementsAre("Benchmark of the changes", "Experiment: Turbo ladder", "Experiment: Tune for time", "command"));
}

TEST(FactorField, ReadsBackWhatItShows) {
    std::vector<Factor> factors = usualFactors(Platform::FreeBsd);
    factors.insert(factors.end(), {{"cpus", {"0,2"}}, {"flags", {"-Wl,-O1"}}, {"flags", {"a,b", "c"}}});
    for (const Factor& factor : factors) {
        EXPECT_EQ(factorFromField(factor.name, fieldOfFactor(factor)), factor);
    }
}

TEST(FactorField, TheUsualValuesOfEveryAvailableKnobMakeAPlan) {
    for (const char* model : {"hybrid", "i5-650"}) {
        Rig rig(model);
        const auto knobs = listKnobs(rig.os, *rig.machine(), readSettings(rig.os, *rig.machine()));
        for (const Factor& factor : usualFactors(rig.os.platform())) {
            if (const Knob* knob = findKnob(knobs, factor.name); knob != nullptr && knob->available()) {
                EXPECT_GE(rig.begin({.factors = {factor}}).plan.factors[0].values.size(), 2) << factor.name;
            }
        }
    }
}

TEST(ImpossibleConfigurations, AreRefusedBeforeAnyRunByName) {
    Rig rig("hybrid");
    const auto refusal = [&](const Plan& plan) {
        EXPECT_THROW(rig.begin(plan), UsageError);
        return errorOf([&] { rig.begin(plan); });
    };
    EXPECT_THAT(refusal({.factors = {{"max-mhz", {"4800", "2000"}}, {"min-mhz", {"400", "3000"}}}}),
                AllOf(HasSubstr("max-mhz=2000 and min-mhz=3000"), HasSubstr("above the cap of 2000 MHz")));
    EXPECT_THAT(refusal({.factors = {{"smt", {"on", "off"}}, {"cpus", {"0", "1"}}}}),
                AllOf(HasSubstr("smt=off and cpus=1"), HasSubstr("takes CPU 1 offline")));
    EXPECT_THAT(refusal({.cpus = "0-1", .factors = {{"smt", {"on", "off"}}}}), HasSubstr("takes CPU 1 offline"));
    EXPECT_THAT(refusal({.factors = {{"epp", {"power", "performance"}}, {"governor", {"powersave", "performance"}}}}),
                AllOf(HasSubstr("epp=power and governor=performance"), HasSubstr("governor fixes it")));
}

TEST(ImpossibleConfigurations, ThoseThatOnlyThePresentSettingsRuleOutRun) {
    Rig rig("server:2");
    afterSetting(rig, {"governor=performance", "max-mhz=1000"});
    const Result result = rig.run({.runs = 2,
                                   .factors = {{"governor", {"powersave"}},
                                               {"epp", {"power", "performance"}},
                                               {"max-mhz", {"3000"}},
                                               {"min-mhz", {"2000"}}}});
    EXPECT_EQ(result.runsDone(), 4);
}

TEST(UsersChanges, HoldInEveryConfigurationThatLeavesRoomForThem) {
    for (const auto& [change, factor] : {std::pair("epp=power", Factor{"governor", {"powersave", "performance"}}),
                                         {"epp=power@0-1", {"smt", {"on", "off"}}},
                                         {"epp=power@1", {"smt", {"on", "off"}}}}) {
        Rig rig("server:4");
        afterSetting(rig, {change});
        const NamedValues before = rig.settings();
        rig.onRun = [&](const turboscope::Run& run) {
            EXPECT_TRUE(run.configuration == 1 || rig.settings() == before) << "in round " << run.round;
        };
        EXPECT_EQ(rig.run({.runs = 4, .factors = {factor}}).runsDone(), 8);
        EXPECT_EQ(rig.settings(), before);
    }
}

} // namespace
} // namespace turboscope
