#include "experiment/run/what_if.h"

#include "experiment/compare/change_verdict.h"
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
              "Highest clock: 4800 and 3600 → 3000 MHz");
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
