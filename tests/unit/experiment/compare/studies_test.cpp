#include "experiment/compare/answer.h"
#include "support/rig.h"

namespace turboscope {
namespace {

/// idle-depth on the simulator, as if it had been booted so.
ComparedFile bootedWith(double tickHz, const std::string& arguments, int seed) {
    Plan plan = presetWith("idle-depth", 10);
    plan.seed = seed;
    Result result = Rig("i5-650").run(plan);
    Machine machine = *result.machine;
    machine.tickHz = tickHz;
    machine.bootArguments = arguments;
    result.machine = std::make_shared<const Machine>(machine);
    return comparedFileOf(result, fmt::format("file{}", seed));
}

ComparedFiles threeBoots() {
    return {bootedWith(1000, "psi=1", 1), bootedWith(100, "psi=1", 2), bootedWith(100, "psi=1 nohz=off", 3)};
}

Strings columnOf(const Table& table, std::size_t column) {
    Strings cells;
    for (const Strings& row : table.rows) {
        cells.emplace_back(trim(row.at(column)));
    }
    return cells;
}

Strings baselinesIn(const Comparison& comparison, Contrast ComparedSet::*contrast) {
    std::set<std::string> names;
    for (const ComparedSet& set : comparison.sets) {
        if ((set.*contrast).baseline) {
            names.insert(comparison.sets[*(set.*contrast).baseline].numbers.name);
        }
    }
    return {names.begin(), names.end()};
}

TEST(Studies, BootsAreRowsNamedByWhatDiffersWithOneBaseline) {
    const Comparison comparison = compare(threeBoots());
    const Writeup writeup = writeupOf(comparison);
    EXPECT_THAT(columnOf(writeup.result.table, 0), ElementsAre("1000 Hz", "100 Hz", "100 Hz, nohz=off", "Busy GHz"));
    EXPECT_THAT(columnOf(writeup.result.table, 2)[1], testing::MatchesRegex("4\\.4[0-9]+ \\+3\\.[0-9]% .*\\*"));
    EXPECT_THAT(writeup.answer, ElementsAre(AllOf(HasSubstr("with C2 is 3."), HasSubstr("than 1000 Hz with C1")),
                                            HasSubstr("could add at most 4.0%")));
    EXPECT_THAT(baselinesIn(comparison, &ComparedSet::change), ElementsAre("C1, file1"));
    EXPECT_THAT(baselinesIn(comparison, &ComparedSet::vsFirst), ElementsAre("C1, file1", "C2, file1", "C3, file1"));
}

TEST(Studies, AGridThatIsTooWideIsTurned) {
    const Plan plan{.runs = 3, .factors = {{"max-mhz", {"1000", "1500", "2000", "2500", "3000", "3500", "4000"}}}};
    const Table table =
        resultTable(compare({{"a", Rig("hybrid").run(plan), "old"}, {"b", Rig("hybrid").run(plan), "new"}})).table;
    EXPECT_THAT(columnOf(table, 0), Contains("Cap 4000 MHz"));
    EXPECT_EQ(trim(table.header[2]), "new");
}

TEST(Studies, TheBaselineIsALabelAValueOrASet) {
    const auto baselines = [](const Strings& names) {
        return baselinesIn(compare(threeBoots(), {.baseline = names}), &ComparedSet::vsFirst);
    };
    EXPECT_THAT(baselines({"100 Hz"}), ElementsAre("C1, file2", "C2, file2", "C3, file2"));
    EXPECT_THAT(baselines({"file2"}), ElementsAre("C1, file2", "C2, file2", "C3, file2"));
    EXPECT_THAT(baselines({"idle-limit=C3"}), ElementsAre("C3, file1", "C3, file2", "C3, file3"));
    EXPECT_THAT(baselines({"C2, file3"}), ElementsAre("C2, file3"));
    EXPECT_THAT(baselines({"C2", "1000 Hz"}), ElementsAre("C2, file1"));
    EXPECT_THAT(errorOf([&] { baselines({"C9"}); }), AllOf(HasSubstr("C9"), HasSubstr("1000 Hz")));
    EXPECT_THAT(errorOf([&] { baselines({"C1", "C2"}); }), HasSubstr("two baselines"));
}

TEST(Studies, RowsAndColumnsAreChosenAfterTheRuns) {
    const Table table = resultTable(compare(threeBoots(), {.rows = {"idle-limit"}})).table;
    EXPECT_THAT(columnOf(table, 0), ElementsAre("C1", "C2", "C3"));
    EXPECT_THAT(table.header[1], HasSubstr("1000 Hz"));
    EXPECT_THAT(errorOf([] { compare(threeBoots(), {.columns = "turbo"}); }), HasSubstr("idle-limit, file"));
}

TEST(Studies, EachCapHasItsOwnWinner) {
    const Writeup writeup = writeupOf(compareConfigurations(Rig("i5-650").run(presetWith("turbo-or-latency", 10))));
    EXPECT_THAT(writeup.answer[0], AllOf(StartsWith("No cap: C2 is 3."), HasSubstr("and wins")));
    EXPECT_THAT(writeup.answer[1], AllOf(StartsWith("Cap 3067 MHz: C2 is 0."), HasSubstr("than C1, which wins")));
    EXPECT_THAT(writeup.method.text, Not(HasSubstr("idle-limit"))) << "what was varied is no setting";
}

TEST(Studies, AffinityHasARowForEachClassAlsoUnderAFixedSetting) {
    Plan plan = presetWith("affinity", 3);
    plan.vary({"idle-limit", {"C2"}});
    const Result result = Rig("i5-650").run(plan);
    const Writeup writeup = writeupOf(compareConfigurations(result));
    EXPECT_THAT(writeup.result.table.header,
                ElementsAre("CPUs", "Sets", "GHz", "aes", "each", "loss", "aes-soft", "each", "loss"));
    EXPECT_THAT(columnOf(writeup.result.table, 1), ElementsAre("4", "2", "4", "4", "1"));
    EXPECT_EQ(columnOf(writeup.result.table, 5)[1], "38%");
    EXPECT_THAT(writeup.answer, Contains(HasSubstr("Sharing a core costs a thread 38%")));
    EXPECT_THAT(writeup.method.text, HasSubstr("idle-limit C2"));
    EXPECT_THAT(compareConfigurations(result).sets[14].verdict, HasSubstr("faster than CPU 0"));
    EXPECT_EQ(resultTable(compareConfigurations(result, {.eachConfiguration = true})).table.rows.size(), 30);
}

TEST(Studies, ClocksourcesComeBestFirstAgainstTheOneInUse) {
    Rig rig("i5-650");
    rig.changer.set(parseChange("clocksource=ACPI-fast"));
    const Writeup writeup = writeupOf(compareConfigurations(rig.run(presetWith("clocksource", 10))));
    EXPECT_THAT(writeup.answer[0],
                testing::MatchesRegex("TSC-low is 4[45]\\.[0-9]+× .* as fast as ACPI-fast, and wins.*"));
    EXPECT_THAT(columnOf(writeup.result.table, 0), ElementsAre("TSC-low", "HPET", "ACPI-fast"));
    EXPECT_EQ(columnOf(writeup.result.table, 3)[2], "baseline");
    EXPECT_THAT(writeup.result.table.header, Contains("ns a call"));
}

TEST(Studies, TheAnswerWeighsEnergy) {
    const Writeup writeup =
        writeupOf(compareConfigurations(Rig("hybrid").run({.factors = {{"power-limit", {"15", "28", "45"}}}})));
    EXPECT_THAT(writeup.answer, ElementsAre(StartsWith("45 W is 73."), HasSubstr("On energy, 15 W does 73.")));
    EXPECT_THAT(writeup.result.table.header, Contains("J a run"));
}

TEST(Studies, UnrelatedResultsGetAWarningAndATable) {
    const Plan plan = presetWith("idle-depth", 3);
    const Writeup writeup = writeupOf(
        compare({comparedFileOf(Rig("i5-650").run(plan), "a"), comparedFileOf(Rig("hybrid").run(plan), "b")}));
    EXPECT_THAT(writeup.notes, Contains(StartsWith("Warning: no configuration of Hybrid")));
    EXPECT_THAT(writeup.heading, AllOf(HasSubstr("i5 650"), HasSubstr("Hybrid")));
    EXPECT_THAT(columnOf(writeup.environments.table, 0), Contains("Kernel"));
}

TEST(Studies, NumbersWithoutADirectionTakeThatOfTheResultBesideThem) {
    const Result timed{{.shellCommand = "make it", .runs = 3},
                       std::make_shared<Machine>(),
                       std::make_shared<Settings>(),
                       {{0, 0, 11}, {0, 1, 11.1}, {0, 2, 10.9}}};
    const ComparedFile numbers{"n", std::vector<NumberSet>{{"n", {10, 10.1, 9.9}}}};
    EXPECT_THAT(answerOf(compare({comparedFileOf(timed, "r"), numbers})).front(),
                AllOf(StartsWith("n is 9"), HasSubstr("and wins")));
}

TEST(Studies, ABaselineThatOthersTieWithIsNoWinner) {
    EXPECT_THAT(answerOf(compare(threeBoots(), {.baseline = {"C2", "100 Hz"}})).front(),
                AllOf(HasSubstr("Nothing beats 100 Hz with C2"), Not(HasSubstr("wins"))));
}

TEST(Studies, ASettingThatOneFileDidNotVaryStillMatches) {
    const Comparison comparison = compare({comparedFileOf(Rig("i5-650").run(presetWith("idle-depth", 3)), "a"),
                                           comparedFileOf(Rig("i5-650").run(presetWith("turbo-or-latency", 3)), "b")});
    EXPECT_FALSE(comparison.unrelated);
    EXPECT_THAT(baselinesIn(comparison, &ComparedSet::vsFirst), ElementsAre("C1, a", "C2, a", "C3, a"));
}

TEST(Studies, EveryPresetPrintsInTheWidthOfAMail) {
    for (const std::string& name : presetNames()) {
        const Comparison comparison = compareConfigurations(Rig("i5-650").run(presetWith(name, 3)));
        const std::string text = formatComparison(comparison, ComparisonFormat::Text);
        for (const std::string_view line : words(text, "\n")) {
            EXPECT_LE(textWidth(line), postingWidth) << line;
        }
    }
}

TEST(Studies, AHoleIsEmptyInTheGridsCsv) {
    ComparedFiles files = threeBoots();
    std::erase_if(std::get<Result>(files[1].content).runs,
                  [](const turboscope::Run& run) { return run.configuration == 2; });
    const std::string csv = formatComparison(compare(files), ComparisonFormat::GridCsv);
    EXPECT_THAT(std::string(words(csv, "\n").at(2)),
                AllOf(StartsWith("100 Hz,"), testing::EndsWith("true,,,,,,simulated provisional")));
}

TEST(Figures, AColumnHasOnePrefixAndOneCountOfDecimals) {
    const FigureScale scale("B/s", {{.mean = 731e6}, {.mean = 1.46e9}});
    EXPECT_EQ(scale.unit(), "MB/s");
    EXPECT_EQ(scale.format(1.46e9), "1460.0");
    EXPECT_EQ(FigureScale("s", {{.mean = 4244.92}}).format(4244.92), "4244.92");
}

TEST(Figures, AMultipleTakesInTheErrorOfItsBaseline) {
    const std::vector<double> slow{0.9, 1, 1.1};
    const std::vector<double> fast{40, 40, 40};
    // The baseline's own margin is 25%, and so is the multiple's.
    EXPECT_EQ(formatChange(welchDifference(slow, fast), 1), "40.0× ±9.9 *");
}

} // namespace
} // namespace turboscope
