#include "experiment/run/what_if.h"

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

TEST(WhatIfTrial, TheLastChangeIsTheLastMadeAndNotTheLastApplied) {
    Rig rig("hybrid");
    const auto changes = afterSetting(rig, {"max-mhz=3000", "turbo=off"});
    ASSERT_EQ(changes.back().change.knob, "max-mhz");
    const Plan plan = planForChange(*lastMade(changes, {"max-mhz", "turbo"}), *rig.machine(), {}, {});
    EXPECT_THAT(plan.factors, ElementsAre(Factor{"turbo", {"on", "off"}}));
    EXPECT_EQ(plan.cpus, "one-core");
}

TEST(WhatIfTrial, AChangeThatIsSetBackIsNotListed) {
    Rig rig("hybrid");
    const auto changes = changesThatDiffer(afterSetting(rig, {"epp=power", "turbo=off", "turbo=on"}));
    ASSERT_EQ(changes.size(), 1);
    EXPECT_EQ(describeChangeInForce(knobsOn(rig), *lastMade(changes, {"epp", "turbo"})),
              "Energy preference: balance_performance → power");
}

TEST(WhatIfTrial, AChangeIsComparedWithWhatItsOwnCpusHad) {
    Rig rig("server:4");
    rig.os.write(cpuFolder + "/cpufreq/policy2/energy_performance_preference", "balance_power");
    const ChangeInForce one = afterSetting(rig, {"epp=power@2"}).back();
    EXPECT_EQ(describeChangeInForce(knobsOn(rig), one), "Energy preference: balance_power → power on CPU 2");
    EXPECT_THAT(planForChange(one, *rig.machine(), {}, {}).factors.at(0).values, ElementsAre("balance_power", "power"));
    EXPECT_EQ(describeChangeInForce(knobsOn(rig), afterSetting(rig, {"epp=power"}).back()),
              "Energy preference: balance_performance and balance_power → power");
}

TEST(WhatIfTrial, ThePlanHasTheRunningLoadAndMayUseTheLimitThatWasFound) {
    Rig rig("hybrid");
    const auto changes = afterSetting(rig, {"power-limit=15"});
    const MachinePtr machine = rig.machine();
    const Plan plan = planForChange(changes[0], *machine, {}, {{.workload = "vector", .cpus = machine->usable()}});
    EXPECT_EQ(plan.workload + " on " + plan.cpus, "vector on all");
    auto knobs = listKnobs(rig.os, *machine, readSettings(rig.os, *machine));
    allowRangesFound(knobs, changes);
    EXPECT_THAT(resolvePlan(plan, *machine, knobs).factors.at(0).values, ElementsAre("45", "15"));

    const Plan ofSelected = planForChange(changes[0], *machine, {1},
                                          {{.command = {"make"}, .cpus = {0, 1}}, {.workload = "aes", .cpus = {4}}});
    EXPECT_THAT(ofSelected.command, ElementsAre("make"));
    EXPECT_EQ(ofSelected.cpus, "0-1");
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
