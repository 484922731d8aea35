#include "experiment/tune/tuning_text.h"
#include "support/rig.h"

#include <fstream>

namespace turboscope {
namespace {

const std::string searchesFolder = TURBOSCOPE_SOURCE_DIR "/tests/data/searches/";

/// Runs a search to its end, and returns its file.
std::string fileOfSearch(const TuneRequest& request) {
    const ScratchFolder folder;
    Rig rig("hybrid");
    Result result = rig.beginSearch(request);
    ResultWriter writer(folder.path("search.tscope"), IfExists::Refuse, result);
    rig.onRun = [&](const Run& run) { writer.add(run); };
    rig.resume(result);
    writer.markTuningDone(result.tuningDone.value());
    return fileText(folder.path("search.tscope"));
}

const TuneRequest threeCaps{.plan = {.cpus = "0", .factors = {{"max-mhz", {"4600", "4000", "3000"}}}}, .withinPct = 5};

TEST(StoredSearch, TheRecordOfItsEndGivesTheAnswerWhateverTheBudget) {
    const std::string file = fileOfSearch(threeCaps);
    EXPECT_THAT(file, testing::EndsWith(R"({"type":"tuned","stage":"done","candidate":1,"ranking":[1,0,2,3]})"
                                        "\n"));
    Result result = resultIn(replaceAll(file, "[1,0,2,3]", "[1,3,0,2]"));
    result.tuning->budgetS = 1;
    const TuningOutcome outcome = outcomeOf(result);
    EXPECT_THAT(outcome.winningChanges(), ElementsAre(Change{"max-mhz", "4600"}));
    EXPECT_EQ(outcome.ranking.at(1).configuration, 3);
}

TEST(StoredSearch, ADamagedRecordOfItsEndNamesNoOtherWinnerAndLosesNoConfiguration) {
    const std::string file = fileOfSearch(threeCaps);
    for (const std::string candidate : {"2", "99", "-1", "\"x\""}) {
        EXPECT_THAT(errorOf([&] { resultIn(replaceAll(file, "\"candidate\":1", "\"candidate\":" + candidate)); }),
                    HasSubstr("confirming runs"));
    }
    EXPECT_EQ(outcomeOf(resultIn(replaceAll(file, "[1,0,2,3]", "[1,1,99,null]"))).ranking.size(), 4);
}

/// The stages that a stored search shows, as it is cut off before each of its runs in turn.
std::vector<SearchStage> stagesOfSearch(const std::string& name) {
    const Result whole = resultIn(fileText(searchesFolder + name));
    Result result = whole;
    result.tuningDone.reset();
    result.runs.clear();
    std::vector<SearchStage> stages;
    for (const turboscope::Run& run : whole.runs) {
        const TuningOutcome outcome = outcomeOf(result);
        EXPECT_THAT(documentOf(outcome, {}).sections.front().lead, StartsWith("The search is unfinished"));
        if (stages.empty() || stages.back() != outcome.stage) {
            stages.push_back(outcome.stage);
        }
        result.runs.push_back(run);
    }
    return stages;
}

TEST(StoredSearch, TheRecordOfItsEndSaysWhereEachChangeWasTested) {
    const Result result = Rig("hybrid").beginSearch(threeCaps);
    const ScratchFolder folder;
    ResultWriter writer(folder.path("search.tscope"), IfExists::Refuse, result);
    writer.markTuningDone({.testedIn = {{3, 57}}});
    EXPECT_THAT(resultIn(fileText(folder.path("search.tscope"))).tuningDone.value().testedIn,
                ElementsAre(testing::Pair(3, 57)));
}

TEST(StoredSearch, EachBeginningOfItReadsAsUnfinishedAndTheStagesComeInOrder) {
    using enum SearchStage;
    EXPECT_THAT(stagesOfSearch("winner.tscope"), ElementsAre(Exploring, Narrowing, Confirming));
    EXPECT_THAT(stagesOfSearch("sampled.tscope"), ElementsAre(Exploring, Narrowing, Pruning, Confirming));
}

TEST(StoredSearch, AFirstRunThatIsTooLongForTheBudgetLeavesAResultThatSaysSo) {
    Rig rig("hybrid");
    Result result = rig.beginSearch(threeCaps);
    result.tuning->budgetS = 5;
    EXPECT_THAT(errorOf([&] { rig.resume(result); }), HasSubstr("--budget of at least 15"));
    const TuningOutcome outcome = outcomeOf(result);
    EXPECT_THAT(documentOf(outcome, {}).sections.front().lead, StartsWith("The search is unfinished"));
    for (const ComparisonFormat format : {ComparisonFormat::Text, ComparisonFormat::JsonObject}) {
        EXPECT_THAT(formatComparison(outcome, format), HasSubstr("budget of at least 15"));
    }
}

/// The file up to the end of each of its runs, and before the first.
Strings beginningsOf(const std::string& file) {
    Strings beginnings;
    const std::string run = R"({"type":"run")";
    for (auto at = file.find(run); at != std::string::npos; at = file.find(run, at + 1)) {
        beginnings.push_back(file.substr(0, at));
    }
    beginnings.push_back(file.substr(0, file.find(R"({"type":"tuned")")));
    return beginnings;
}

/// Resumes the search in this file, for at most so many runs, and returns the file that it leaves.
std::string resumedFile(const std::string& file, std::size_t mostRuns = 1000) {
    Result result = resultIn(file);
    const std::size_t lastRun = result.runs.size() + mostRuns;
    const ScratchFolder folder;
    const std::string path = folder.path("search.tscope");
    std::ofstream(path) << file;
    ResultWriter writer(path, IfExists::Append, result);
    Rig rig(result.demo);
    rig.onRun = [&](const Run& run) { writer.add(run); };
    rig.cancelled = [&] { return result.runs.size() >= lastRun; };
    rig.resume(result);
    if (result.tuningDone) {
        writer.markTuningDone(*result.tuningDone);
        EXPECT_EQ(jsonOf(outcomeOf(resultIn(fileText(path))))["answer"], jsonOf(outcomeOf(result))["answer"]);
    }
    return fileText(path);
}

void expectSoundConfirmation(const Result& begun, const TuningOutcome& outcome) {
    const std::size_t candidate = outcome.result.tuningDone.value().candidate;
    std::map<std::size_t, std::size_t> runs;
    for (const Run& run : outcome.result.runs) {
        runs[run.configuration] += run.round >= firstConfirmingRound ? 1 : 0;
    }
    EXPECT_THAT(begun.configurationInConfirmingRuns(), testing::AnyOf(0, candidate));
    if (candidate != 0) {
        EXPECT_GE(runs[candidate], 3);
        EXPECT_EQ(runs[candidate], runs[0]);
    }
}

void expectSoundEnd(const std::string& beginning, const std::string& file) {
    const Result result = resultIn(file);
    ASSERT_TRUE(file.starts_with(beginning) && result.complete());
    EXPECT_THAT(result.warnings, IsEmpty()); // A repeated run would be among them.
    // So each round is in one piece, and no run that chooses follows one that confirms.
    EXPECT_TRUE(std::ranges::is_sorted(result.runs, {}, &Run::round));
    const TuningOutcome outcome = outcomeOf(result);
    EXPECT_LE(outcome.spentS, 1.05 * result.tuning->budgetS);
    expectSoundConfirmation(resultIn(beginning), outcome);
}

class EarlierSearch : public testing::TestWithParam<const char*> {};

TEST_P(EarlierSearch, GoesOnFromEachOfItsBeginnings) {
    const std::string file = fileText(searchesFolder + GetParam() + ".tscope");
    const std::vector<Change> winner = outcomeOf(resultIn(file)).winningChanges();
    for (const std::string& beginning : beginningsOf(file)) {
        SCOPED_TRACE(resultIn(beginning).runs.size());
        const std::string finished = resumedFile(beginning);
        expectSoundEnd(beginning, finished);
        if (GetParam() != std::string("sampled")) { // Its few runs find another winner in each sample.
            EXPECT_EQ(outcomeOf(resultIn(finished)).winningChanges(), winner);
        }
    }
}

INSTANTIATE_TEST_SUITE_P(StoredSearch, EarlierSearch,
                         testing::Values("no-candidate", "sampled", "unconfirmed", "winner", "within"));

TEST(StoredSearch, WhatFailedInAnEarlierOneIsNotRunAgain) {
    for (const std::string& beginning : beginningsOf(fileText(searchesFolder + "failed.tscope"))) {
        const Result result = resultIn(beginning);
        const std::vector<StoredRun> stored = mapped(result.runs, [](const turboscope::Run& run) {
            return StoredRun{{run.configuration, run.round}, {run.wallS, missing, run.elapsedS, run.failed()}};
        });
        auto failures = std::ranges::count_if(result.runs, &turboscope::Run::failed);
        const CostOfTurn costOf = [&](ScheduledRun turn, const SearchState& /*state*/) {
            failures += turn.configuration == 1 ? 1 : 0;
            return RunCost{0.01, missing, 0.01, turn.configuration == 1};
        };
        // With a value that it never tried, the stored runs are not those that would be asked for.
        EXPECT_NE(search(ConfigurationGrid({3}), *result.tuning, 1, costOf, stored).candidate, 1);
        EXPECT_EQ(failures, 1) << stored.size();
    }
}

TEST(StoredSearch, StoppingItChangesNoRunThatItAsksFor) {
    const ConfigurationGrid grid({2, 3});
    std::vector<StoredRun> runs;
    const CostOfTurn costOf = [&](ScheduledRun turn, const SearchState& /*state*/) {
        const double time = 1 - 0.02 * static_cast<double>(turn.configuration) + 0.001 * (turn.round % 3);
        return runs.emplace_back(StoredRun{turn, {time, missing, 1}}).cost;
    };
    const auto turnOf = [](const StoredRun& run) { return std::pair(run.turn.configuration, run.turn.round); };
    search(grid, {.budgetS = 60}, 1, costOf);
    const auto unstopped = mapped(runs, turnOf);
    for (std::size_t length = 0; length <= unstopped.size(); ++length) {
        runs.resize(length);
        search(grid, {.budgetS = 60}, 1, costOf, std::vector(runs));
        ASSERT_EQ(mapped(runs, turnOf), unstopped) << length;
    }
}

TEST(StoredSearch, AnEarlierOneThatLeftNoTimeToTestItsChangesLosesNoGain) {
    const CostOfTurn costOf = [](ScheduledRun turn, const SearchState& /*state*/) {
        return RunCost{1 - 0.02 * static_cast<double>(turn.configuration) + 0.001 * (turn.round % 2), missing, 1};
    };
    constexpr std::size_t bothChanges = 3;
    std::vector<StoredRun> stored;
    const auto store = [&](ScheduledRun turn) { stored.push_back({turn, costOf(turn, {})}); };
    for (int round = 0; round < 30; ++round) {
        store({0, round});
        store({bothChanges, round});
    }
    const SearchState end = search(ConfigurationGrid({2, 2}), {.budgetS = 80}, 1, costOf, stored);
    EXPECT_EQ(end.candidate, bothChanges);
    EXPECT_LE(end.spentS, 80);
    store({0, firstConfirmingRound});
    EXPECT_EQ(search(ConfigurationGrid({2, 2}), {.budgetS = 80}, 1, costOf, stored).candidate, bothChanges);
}

TEST(StoredSearch, AnEarlierOneEndsAlthoughItIsStoppedAgainAndAgain) {
    const std::string beginning = beginningsOf(fileText(searchesFolder + "winner.tscope")).at(6);
    std::string file = beginning;
    for (int stops = 0; stops < 30 && !resultIn(file).complete(); ++stops) {
        file = resumedFile(file, 3);
    }
    expectSoundEnd(beginning, file);
    EXPECT_THAT(outcomeOf(resultIn(file)).winningChanges(), ElementsAre(Change{"idle-limit", "C2"}));
}

TEST(StoredSearch, ASpentBudgetStillLeavesRoomToConfirm) {
    const std::string beginning = beginningsOf(fileText(searchesFolder + "winner.tscope")).at(30);
    const TuningOutcome outcome =
        outcomeOf(resultIn(resumedFile(replaceAll(beginning, R"("budget_s":70.0)", R"("budget_s":20.0)"))));
    EXPECT_EQ(outcome.result.runs.size(), 36);
    EXPECT_THAT(outcome.winningChanges(), ElementsAre(Change{"idle-limit", "C2"}));
}

TEST(StoredSearch, ACandidateThatIsBeingConfirmedStaysButItsUnprovenChangeIsNotPraised) {
    Result result = resultIn(beginningsOf(fileText(searchesFolder + "winner.tscope")).at(36));
    constexpr std::size_t withNeedlessChange = 9;
    result.runs.at(34).configuration = withNeedlessChange;
    Rig(result.demo).resume(result);
    EXPECT_EQ(result.tuningDone.value().candidate, withNeedlessChange);
    EXPECT_THAT(jsonOf(outcomeOf(result))["answer"].dump(),
                AllOf(HasSubstr("may be needless: sched.balance=0"), Not(HasSubstr("sched.balance=0 saves"))));
}

} // namespace
} // namespace turboscope
