#include "experiment/compare/answer.h"
#include "support/all_turns.h"
#include "support/rig.h"

namespace turboscope {
namespace {

/// Three runs around each mean, by number of jobs.
Result buildTimes(const std::string& kernel, const std::map<int, double>& meansS) {
    Machine machine = *Rig("server:8").machine();
    machine.kernel = kernel;
    Result result{{.command = {"make", "-j{threads}"}, .view = View::Curve, .runs = 3, .factors = {{"threads", {}}}},
                  std::make_shared<const Machine>(machine),
                  std::make_shared<Settings>(),
                  {}};
    Strings& jobs = result.plan.factors[0].values;
    for (const auto& [count, meanS] : meansS) {
        for (int round = 0; round < 3; ++round) {
            result.runs.push_back({jobs.size(), round, meanS + 3 * (round - 1), meanS});
        }
        jobs.push_back(std::to_string(count));
    }
    return result;
}

TEST(Comparison, ThePublishedScalingTableComesOutWithItsHoles) {
    const Result before = buildTimes("old scheduler", {{1, 4242.33},
                                                       {2, 2376.4433},
                                                       {4, 1581.3033},
                                                       {6, 1394.8033},
                                                       {8, 1365.8067},
                                                       {12, 1350.23},
                                                       {16, 1346.2267},
                                                       {20, 1350}});
    const Result after = buildTimes("new scheduler", {{1, 4239.69},
                                                      {2, 2340.47},
                                                      {4, 1430.1733},
                                                      {6, 1348.0533},
                                                      {8, 1315.87},
                                                      {10, 1315},
                                                      {12, 1313.2667},
                                                      {16, 1306.0733}});
    const Comparison comparison = compare({{"a", before, "old"}, {"b", after, "new"}});
    Strings changes;
    Strings holes;
    for (const ComparedSet& set : comparison.sets) {
        if (set.change.baseline) {
            changes.push_back(formatFixed(set.change.difference.percent, 2));
        } else if (set.workers == 10 || set.workers == 20) {
            holes.push_back(set.numbers.name);
        }
    }
    EXPECT_THAT(changes, ElementsAre("-0.06", "-1.51", "-9.56", "-3.35", "-3.66", "-2.74", "-2.98"));
    EXPECT_THAT(holes, ElementsAre("10 threads, new", "20 threads, old"));
    EXPECT_THAT(notesOf(comparison), Contains(AllOf(HasSubstr("old scheduler"), HasSubstr("new scheduler"))));
    EXPECT_THAT(comparison.notes, Contains(HasSubstr("not interleaved")));
    EXPECT_THAT(formatComparison(comparison, ComparisonFormat::Ministat), HasSubstr("# 10 threads"));
    EXPECT_THAT(answerOf(comparison).front(),
                StartsWith("new is faster than old from 2 threads on, most with 4 threads (9.6% ±"));
    const Table table = resultTable(comparison).table;
    EXPECT_THAT(table.rows[0], ElementsAre("1 thread", "4242.33", StartsWith("4239.69 -0.1% ±"), "1.00×"));
    EXPECT_THAT(table.rows[5], ElementsAre("10 threads", "      -", "1315.00", "3.22×"));
    EXPECT_THAT(table.rows[8], ElementsAre("20 threads", "1350.00", "      -", "-"));
}

TEST(Comparison, SetsInDifferentUnitsAreNotCompared) {
    const Comparison comparison =
        compareConfigurations(Rig("hybrid").run({.runs = 8, .factors = {{"workload", {"integer", "aes"}}}}));
    EXPECT_FALSE(comparison.sets[1].change.baseline);
    EXPECT_THAT(comparison.notes, ElementsAre(HasSubstr("not compared")));
}

TEST(Comparison, AVerdictWithoutADifferenceStillNamesItsConfigurations) {
    Result result{{.shellCommand = "x {copy}", .runs = 2, .factors = {{"copy", {"yes", "no"}}}},
                  std::make_shared<Machine>(),
                  std::make_shared<Settings>(),
                  {{0, 0, 1000}, {0, 1, 1100}, {1, 0, 1000}, {1, 1, 1099.9}}};
    const Comparison comparison = compareConfigurations(result);
    EXPECT_THAT(verdictAgainstBaseline(comparison, comparison.sets[1]),
                StartsWith("no against yes: no difference found"));
    EXPECT_THAT(toText(resultTable(comparison).table), HasSubstr(" 0.0% ±"));
}

TEST(Comparison, TheClockIsOfferedAsTheReasonOnlyIfItReallyDiffered) {
    for (const double scatterMhz : {1, 300}) {
        Result result = buildTimes("any", {{1, 200}, {2, 100}});
        for (turboscope::Run& run : result.runs) {
            run.busyMhz = (run.configuration == 0 ? 3000 : 3100) + scatterMhz * run.round;
        }
        const std::string verdict = jsonOf(compareConfigurations(result))["sets"][1]["verdict"];
        EXPECT_EQ(contains(verdict, "GHz"), scatterMhz == 1);
    }
}

TEST(Comparison, AResultWithoutRunsPrints) {
    const Comparison comparison = compareConfigurations(Rig("i5-650").begin(presetWith("affinity", 2)));
    for (const auto format :
         {ComparisonFormat::Text, ComparisonFormat::JsonObject, ComparisonFormat::Csv, ComparisonFormat::Markdown}) {
        EXPECT_THAT(lowerCase(formatComparison(comparison, format)),
                    AllOf(HasSubstr("provisional"), Not(HasSubstr("nan"))));
    }
}

TEST(Comparison, RecordingsLeaveOutAStateThatNoneUsed) {
    const auto constant = [](const char* title, const char* unit, double value) {
        return RecordedFigure{title, title, unit, 1, [value](const Machine&, const Sample&) { return value; }};
    };
    Timeline timeline;
    timeline.machine = Rig("i5-650").machine();
    const RecordingComparison comparison{
        .recordings = {{"a", timeline}, {"b", timeline}},
        .figures = {constant("C1", "%", 0.04), constant("C2", "%", 0.1), constant("Power", "W", 0)}};
    const Document document = comparisonDocument(comparison);
    Strings rows;
    for (const Strings& row : document.sections.at(1).table.rows) {
        rows.push_back(row.front());
    }
    EXPECT_THAT(rows, ElementsAre("Length", "C2, %", "Power, W", "First cause"));
}

TEST(ResultFile, VersionOneAlwaysOpens) {
    const Comparison comparison = compareFiles({TURBOSCOPE_SOURCE_DIR "/tests/data/result-v1.tscope"});
    EXPECT_EQ(comparison.title, "idle-depth");
    EXPECT_FALSE(comparison.provisional);
    EXPECT_TRUE(comparison.simulated());
    const ComparedSet& deeper = setNamed(comparison, "C2");
    EXPECT_EQ(deeper.summary.count, 3);
    EXPECT_TRUE(deeper.change.difference.significant);
    EXPECT_EQ(deeper.runs[0].turboSteps, 2);
    EXPECT_EQ(deeper.runs[0].ranOn, CpuSet{0});
}

TEST(ResultFile, ItsSeedStillGivesTheOrderOfItsRuns) {
    LineReader lines = LineReader::open(TURBOSCOPE_SOURCE_DIR "/tests/data/result-v1.tscope");
    const Result result = readResult(lines);
    const auto turns = scheduleOf(3, 3, result.plan.seed.value_or(0));
    for (std::size_t i = 0; i < turns.size(); ++i) {
        EXPECT_EQ(turns[i].configuration, result.runs.at(i + 1).configuration);
    }
}

TEST(ResultFile, ARunOfNoConfigurationIsRefusedWithItsLine) {
    LineReader lines = LineReader::fromText("result", fileText(TURBOSCOPE_SOURCE_DIR "/tests/data/result-v1.tscope") +
                                                          R"({"type":"run","arm":3,"round":0,"value":1})" + '\n');
    EXPECT_THAT(errorOf([&] { readResult(lines); }), AllOf(StartsWith("result:"), HasSubstr("no configuration")));
}

} // namespace
} // namespace turboscope
