#include "experiment/tune/tuning_text.h"
#include "support/rig.h"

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

TEST(StoredSearch, TheRecordOfItsEndGivesTheAnswerWhateverTheBudgetAndTheAlgorithm) {
    const std::string file = fileOfSearch(threeCaps);
    EXPECT_THAT(file, testing::EndsWith(R"({"type":"tuned","stage":"done","candidate":1,"ranking":[1,0,2,3]})"
                                        "\n"));
    Result result = resultIn(replaceAll(file, "[1,0,2,3]", "[1,3,0,2]"));
    result.tuning->budgetS = 1;
    result.tuning->algorithm = searchAlgorithm + 1;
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

TEST(StoredSearch, OnlyTheSameAlgorithmAndPlanResumeIt) {
    const std::string file = fileOfSearch(threeCaps);
    const std::string unfinished = file.substr(0, file.rfind(R"({"type":"run")"));
    Rig rig("hybrid");
    rig.onRun = [](const turboscope::Run&) { FAIL(); };
    Result other =
        resultIn(replaceAll(unfinished, fmt::format("\"algorithm\":{}", searchAlgorithm), "\"algorithm\":0"));
    EXPECT_THAT(errorOf([&] { rig.resume(other); }), HasSubstr("searches in another way"));
    Result edited = resultIn(unfinished);
    edited.tuning->withinPct = 30;
    EXPECT_THAT(errorOf([&] { rig.resume(edited); }), HasSubstr("do not follow"));
}

TEST(StoredSearch, TheAlgorithmAsksForTheRunsThatItsNumberStandsFor) {
    for (const std::string name : {"current/within", "current/sampled"}) {
        Result result = resultIn(fileText(fmt::format("{}{}.tscope", searchesFolder, name)));
        const std::size_t candidate = std::exchange(result.tuningDone, std::nullopt).value().candidate;
        Rig rig(result.demo);
        rig.onRun = [](const turboscope::Run&) { throw Error("the search has changed, so raise searchAlgorithm"); };
        rig.resume(result);
        EXPECT_EQ(result.tuningDone.value().candidate, candidate) << name;
    }
}

} // namespace
} // namespace turboscope
