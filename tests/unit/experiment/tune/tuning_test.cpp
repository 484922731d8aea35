#include "experiment/results/repeat_command.h"
#include "experiment/tune/tuning_text.h"
#include "support/rig.h"

namespace turboscope {
namespace {

using testing::Pair;

TEST(Tuning, FindsTheDeeperSleepAndTakesOutAnIdleChange) {
    Rig rig("i5-650");
    const NamedValues before = rig.settings();
    const TuningOutcome outcome = outcomeOf(
        rig.tune({.plan = {.cpus = "0", .factors = {{"idle-limit", {"@all"}}, {"sched.balance", {"0", "1"}}}}}));
    ASSERT_TRUE(outcome.hasWinner());
    EXPECT_THAT(outcome.candidate->settings, ElementsAre(Pair("idle-limit", "C2")));
    EXPECT_NEAR(outcome.cost.percent, -3.3, 0.4);
    EXPECT_EQ(outcome.confirmingRuns, 10);
    EXPECT_EQ(rig.settings(), before);
}

TEST(Tuning, ItsRepeatCommandHasOnlyWhatWasAsked) {
    const Result result = Rig("hybrid").beginSearch(
        {.plan = {.cpus = "0", .factors = {{"turbo", {"off"}}}}, .goal = Goal::Energy, .budgetS = 60});
    EXPECT_EQ(join(repeatCommandOf(result, true), " "),
              "turboscope-cli tune --goal energy --budget 60 --vary turbo=off --cpus 0 --seed 1");
}

TEST(Tuning, NothingBeatsTheBestSettings) {
    const TuningOutcome outcome =
        outcomeOf(Rig("hybrid").tune({.plan = {.cpus = "0", .factors = {{"turbo", {"on", "off"}}}}}));
    EXPECT_FALSE(outcome.hasWinner());
    EXPECT_EQ(documentOf(outcome, {}).sections.front().lead, "Nothing beats your present settings.");
}

TEST(Tuning, WithinGivesTheLeastEnergyThatIsFastEnough) {
    const Plan plan{.cpus = "0", .factors = {{"max-mhz", {"4600", "4400", "4000", "3000"}}}};
    // The top is 4800 MHz, so these take 4%, 9%, 20% and 60% longer.
    for (const auto& [withinPct, cap] : {std::pair(5.0, "4600"), {12.0, "4400"}, {double{missing}, "3000"}}) {
        const TuningOutcome outcome =
            outcomeOf(Rig("hybrid").tune({.plan = plan, .goal = Goal::Energy, .withinPct = withinPct}));
        EXPECT_THAT(outcome.winningChanges(), ElementsAre(Change{"max-mhz", cap})) << withinPct;
    }
    EXPECT_FALSE(outcomeOf(Rig("hybrid").tune({.plan = plan, .withinPct = 2})).hasWinner());
}

TEST(Tuning, TheUsualKnobsOfAHybridFitTheBudgetWithoutADisturbance) {
    Rig rig("hybrid");
    const NamedValues before = rig.settings();
    const TuningOutcome outcome = outcomeOf(rig.tune({.goal = Goal::Energy, .budgetS = 120}));
    EXPECT_TRUE(outcome.hasWinner());
    EXPECT_LE(outcome.spentS, 120);
    EXPECT_LT(outcome.ranking.size(), outcome.possibleConfigurations);
    EXPECT_THAT(notesOf(outcome), IsEmpty());
    EXPECT_EQ(rig.settings(), before);
}

TEST(Tuning, ATightBudgetStillTakesOutIdleChanges) {
    const TuningOutcome outcome =
        outcomeOf(Rig("hybrid").tune({.plan = {.cpus = "0"}, .goal = Goal::Energy, .budgetS = 60}));
    ASSERT_TRUE(outcome.hasWinner());
    EXPECT_LE(outcome.candidate->settings.size(), 3) << describeSettings(outcome.candidate->settings);
}

TEST(Tuning, TheUsualCapsFollowTheLimitOnTime) {
    const TuningOutcome outcome = outcomeOf(Rig("hybrid").tune({.plan = {.cpus = "0"}, .withinPct = 5}));
    EXPECT_THAT(outcome.result.plan.findFactor("max-mhz")->values, ElementsAre(presentValue, "4600", "4400", "4000"));
    EXPECT_TRUE(outcome.hasWinner());
    EXPECT_LT(outcome.cost.percent, -3);
}

TEST(Tuning, TheCapsAndThePowerLimitFollowWhatTheWorkReaches) {
    // On all CPUs, the P cores run at 3210 MHz and the package at its limit of 45 W.
    const Result result = Rig("hybrid").tune({.withinPct = 5});
    EXPECT_THAT(result.plan.findFactor("max-mhz")->values, ElementsAre(presentValue, "3100", "3000", "2700"));
    EXPECT_THAT(result.plan.findFactor("power-limit")->values, ElementsAre(presentValue, "41", "38"));
    const TuningOutcome outcome = outcomeOf(result);
    EXPECT_TRUE(outcome.hasWinner());
    EXPECT_LT(outcome.cost.percent, -7);
}

TEST(Tuning, KeepsOnlyChangesThatWereShownToHelp) {
    for (const TuneRequest& wanted : {TuneRequest{.plan = {.cpus = "0", .seed = 9}, .withinPct = 5},
                                      {.plan = {.seed = 2}, .withinPct = 10, .budgetS = 120},
                                      {.plan = {.seed = 3}, .goal = Goal::EnergyDelay, .budgetS = 90},
                                      {.plan = {.seed = 4}, .budgetS = 60}}) {
        const TuningOutcome outcome = outcomeOf(Rig("hybrid").tune(wanted));
        EXPECT_TRUE(outcome.hasWinner());
        for (const Contribution& each : outcome.contributions) {
            EXPECT_TRUE(each.difference.significant && each.difference.percent < 0) << each.knob;
        }
    }
}

TEST(Tuning, ACancelledSearchClaimsNothingAndResumesWithoutARepeat) {
    Rig rig("i5-650");
    Result result = rig.beginSearch({.plan = {.cpus = "0"}});
    for (const std::size_t runs : {5, 55}) {
        rig.cancelled = [&] { return result.runs.size() >= runs; };
        rig.resume(result);
        EXPECT_FALSE(result.complete() || outcomeOf(result).hasWinner());
    }
    rig.cancelled = [] { return false; };
    rig.resume(result);
    std::set<std::pair<std::size_t, int>> turns;
    for (const turboscope::Run& run : result.runs) {
        EXPECT_TRUE(turns.emplace(run.configuration, run.round).second);
    }
    EXPECT_TRUE(result.complete() && outcomeOf(result).hasWinner());
}

TEST(Tuning, WhatCannotWorkIsRefusedBeforeAnyRun) {
    Rig rig("i5-650");
    rig.onRun = [](const turboscope::Run&) { FAIL(); };
    EXPECT_THAT(errorOf([&] { rig.tune({.goal = Goal::Energy}); }), HasSubstr("energy cannot be measured"));
    EXPECT_THAT(errorOf([&] { rig.run({.measure = Measure::Energy}); }), HasSubstr("energy cannot be measured"));
    EXPECT_THAT(errorOf([&] { rig.tune({.goal = Goal::Time, .withinPct = 5}); }), HasSubstr("--within"));
    EXPECT_THAT(errorOf([&] { rig.tune({.budgetS = 5}); }), HasSubstr("--budget of at least 16"));
    EXPECT_THAT(errorOf([&] { rig.tune({.plan = {.factors = {{"idle-limit", {"C2", "C9"}}}}}); }), HasSubstr("C9"));
    EXPECT_THAT(errorOf([&] {
                    rig.tune({.plan = {.factors = {{"idle-limit", {"C1"}}}}});
                }),
                HasSubstr("nothing to search"));
}

TEST(Tuning, AnExperimentComparesEnergyForEachUnitOfWork) {
    const Comparison comparison = compareConfigurations(
        Rig("hybrid").run(planFrom("measure = 'energy'\n[[factor]]\nname = 'power-limit'\nvalues = [15, 45]")));
    EXPECT_EQ(comparison.sets[0].numbers.unit, "nJ/op");
    EXPECT_NEAR(comparison.sets[0].summary.mean, 15 / 26.39, 0.01);
    EXPECT_THAT(documentOf(comparison, {}).sections.front().lead, HasSubstr("higher in energy than 15 W, which wins"));
}

} // namespace
} // namespace turboscope
