#include "experiment/compare/answer.h"
#include "support/rig.h"

// Other programs' figures, from their text to the answer.
namespace turboscope {
namespace {

Comparison comparedTexts(const Strings& texts) {
    const ScratchFolder folder;
    Strings paths;
    for (const std::string& text : texts) {
        paths.push_back(folder.write(std::to_string(paths.size()), text));
    }
    return compare(readComparedFiles(paths, texts.size() == 2 ? Strings{"old", "new"} : Strings()));
}

Comparison comparedPaste(const std::string& name) {
    return compareFiles({TURBOSCOPE_SOURCE_DIR "/tests/data/pasted/" + name});
}

TEST(PastedNumbers, OneRunASideGivesBothFiguresAndTheirRatioInEachFormat) {
    const Comparison comparison = comparedPaste("time-one-run-each.txt");
    EXPECT_EQ(answerOf(comparison).front(),
              "After takes 2.66× as long as Before (+165.7%): 151.04 s against 56.84 s, untested.");
    Strings outputs{toText(comparisonDocument(comparison, {.forPage = true}), postingWidth)};
    for (const auto format : {ComparisonFormat::Text, ComparisonFormat::JsonObject, ComparisonFormat::Csv,
                              ComparisonFormat::Ministat, ComparisonFormat::Markdown, ComparisonFormat::GridCsv}) {
        outputs.push_back(formatComparison(comparison, format));
    }
    EXPECT_THAT(outputs, Each(AllOf(HasSubstr("56.84"), HasSubstr("151.04"), testing::ContainsRegex("2\\.6(6|57)"),
                                    HasSubstr("untested"), Not(HasSubstr("% confidence")), Not(HasSubstr("nan")))));
    EXPECT_EQ(jsonOf(comparison)["sets"][1]["vs_first"]["tested"], false);
    EXPECT_THAT(answerOf(comparedTexts({"0\n", "2.5\n"})).front(), StartsWith("new against old: 2.500 against 0.000"));
}

TEST(PastedNumbers, EachBenchmarkIsComparedWithItself) {
    const Comparison comparison = comparedPaste("openssl-one-run-each.txt");
    ASSERT_EQ(comparison.sets.size(), 10U);
    for (const ComparedSet& set : comparison.sets) {
        EXPECT_NEAR(knownOr(set.change.difference.percent, 0), set.numbers.part == "After" ? 86 : 0, 0.6);
    }
    EXPECT_EQ(answerOf(comparison).front(),
              "Over 5 rows, After is 1.86× as fast as Before (+86.1% to +86.5%), untested.");
    const Comparison stressors = comparedTexts({"stress-ng: metrc: [7] cpu 200 20.00 19.97 0.02 10.00 10.01\n"
                                                "stress-ng: metrc: [7] vm 400 20.00 19.97 0.02 20.00 20.01\n"});
    EXPECT_FALSE(stressors.sets.at(1).change.baseline);
}

TEST(PastedNumbers, AMeanWithItsDeviationAndCountIsTested) {
    const Comparison comparison = comparedPaste("hyperfine-terminal.txt");
    const Difference& change = comparison.sets.at(1).change.difference;
    EXPECT_NEAR(change.percent, 61.5, 0.05);
    EXPECT_NEAR(change.percentMargin, 1.6, 0.05);
    EXPECT_TRUE(change.significant);
    EXPECT_THAT(formatComparison(comparison, ComparisonFormat::Ministat), HasSubstr("3.906 s, 10 runs"));
}

TEST(PastedNumbers, TheSameFiguresInTwoUnitsDoNotDiffer) {
    for (const auto& [first, second, factor] : {std::tuple("seconds", "ms", 1000.0),
                                                {"time\ns", "time\nms", 1000},
                                                {"TIME (S)", "TIME (MS)", 1000},
                                                {"minutes", "wall_s", 60},
                                                {"GiB/s", "MiB/sec", 1024},
                                                {"MB/s", "Mbps", 8},
                                                {"ops/s", "ops per minute", 60},
                                                {"size_mb", "size_kb", 1000},
                                                {"KiB", "bytes", 1024},
                                                {"GHz", "mhz", 1000}}) {
        const Comparison comparison =
            comparedTexts({fmt::format("{}\n12\n13\n15\n", first),
                           fmt::format("{}\n{}\n{}\n{}\n", second, 12 * factor, 13 * factor, 15 * factor)});
        EXPECT_NEAR(comparison.sets.at(1).change.difference.percent, 0, 1e-9) << first;
    }
}

TEST(PastedNumbers, UnlikeKindsOfUnitAreNotCompared) {
    for (const char* other : {"MB", "MB/s", "ops/s", "ms/op", "watts", "MHz"}) {
        const Comparison comparison = comparedTexts({"ms\n12\n13\n15\n", std::string(other) + "\n12\n13\n15\n"});
        EXPECT_FALSE(comparison.sets.at(1).change.baseline) << other;
    }
}

TEST(PastedNumbers, AStepOfTheLastDigitIsNoVerdict) {
    const auto timed = [](const char* seconds) {
        return fmt::format("real {0}\nuser 0.00\nreal {0}\nuser 0.00\nreal {0}\nuser 0.00\n", seconds);
    };
    const Comparison oneStep = comparedTexts({timed("0.10"), timed("0.11")});
    EXPECT_FALSE(oneStep.sets.at(1).change.difference.significant);
    EXPECT_THAT(answerOf(oneStep).front(), AllOf(HasSubstr("no difference found"), HasSubstr("last digit")));
    EXPECT_THAT(formatComparison(oneStep, ComparisonFormat::Ministat), HasSubstr("No difference proven"));
    EXPECT_FALSE(comparedTexts({"s\n0.07\n0.07\n0.07\n", "ms\n74\n74\n74\n"}).sets.at(1).change.difference.significant);
    const Difference tenSteps = comparedTexts({timed("0.100"), timed("0.110")}).sets.at(1).change.difference;
    EXPECT_TRUE(tenSteps.significant);
    EXPECT_NEAR(tenSteps.percentMargin, 1, 1e-9);
}

TEST(PastedNumbers, OneRunASideThatDiffersByTheLastDigitMayBeRounding) {
    EXPECT_THAT(answerOf(comparedTexts({"real 0.01\n", "real 0.02\n"})).front(), HasSubstr("may be rounding"));
    EXPECT_THAT(answerOf(comparedTexts({"real 0.010\n", "real 0.020\n"})).front(), Not(HasSubstr("rounding")));
}

TEST(PastedNumbers, SettingsAloneAreSentToExplain) {
    EXPECT_THAT(errorOf([] { comparedPaste("cpupower-cap-exceeded.txt"); }),
                HasSubstr("no samples to compare: give it to explain"));
}

const std::string loggedRun = "$ turbostat\nCPU\tBusy%\tBzy_MHz\n0\t99.50\t2000\n";

TEST(PastedNumbers, ALogCountsForMoreThanOneTimeBesideIt) {
    const ScratchFolder folder;
    const std::string path = folder.write("log", loggedRun + "real 5.01\nuser 5.00\n");
    EXPECT_NE(readComparedFiles({path, path}).front().recording(), nullptr);
}

TEST(PastedNumbers, TheLimitOnFilesCountsTheRunsInThem) {
    const ScratchFolder folder;
    const std::string path = folder.write("log", join(Strings(maxComparedFiles / 2 + 1, loggedRun), ""));
    EXPECT_THAT(errorOf([&] { readComparedFiles({path, path}); }), HasSubstr("limit of 256 files and runs"));
}

} // namespace
} // namespace turboscope
