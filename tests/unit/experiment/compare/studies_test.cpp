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

Strings baselinesIn(const Comparison& comparison) {
    std::set<std::string> names;
    for (const ComparedSet& set : comparison.sets) {
        if (set.change.baseline) {
            names.insert(comparison.sets[*set.change.baseline].numbers.name);
        }
    }
    return {names.begin(), names.end()};
}

TEST(Studies, BootsAreRowsNamedByWhatDiffersWithOneBaseline) {
    const Comparison comparison = compare(threeBoots());
    const Table table = resultTable(comparison).table;
    EXPECT_THAT(columnOf(table, 0), ElementsAre("1000 Hz", "100 Hz", "100 Hz, nohz=off", "Busy GHz"));
    EXPECT_THAT(columnOf(table, 2)[1], testing::MatchesRegex("4\\.4[0-9]+ \\+3\\.[0-9]% .*\\*"));
    EXPECT_THAT(answerOf(comparison), ElementsAre(AllOf(HasSubstr("with C2 is 3."), HasSubstr("than 1000 Hz with C1")),
                                                  HasSubstr("could add at most 4.0%")));
    EXPECT_THAT(baselinesIn(comparison), ElementsAre("C1, file1"));
}

TEST(Studies, EveryFormatHasTheBaselineOfTheTable) {
    const Comparison comparison = compare(threeBoots());
    const Json sets = jsonOf(comparison)["sets"];
    const Table csv = csvTableOf(comparison);
    const auto csvColumn = [&](const char* name) {
        return columnOf(csv, std::find(csv.header.begin(), csv.header.end(), name) - csv.header.begin());
    };
    ASSERT_EQ(sets.size(), 9);
    EXPECT_TRUE(sets[0]["vs_first"].is_null());
    for (std::size_t i = 1; i < sets.size(); ++i) {
        const double percent = comparison.sets[i].change.difference.percent;
        EXPECT_EQ(sets[i]["vs_first"], sets[i]["vs_baseline"]);
        EXPECT_EQ(sets[i]["vs_first"]["first"], "C1, file1");
        EXPECT_EQ(sets[i]["vs_first"]["percent"], percent);
        EXPECT_NEAR(parseNumber(csvColumn("percent")[i]), percent, 1e-6);
    }
    EXPECT_EQ(csvColumn("percent"), csvColumn("baseline_percent"));
    EXPECT_EQ(csvColumn("significant"), csvColumn("baseline_significant"));
}

TEST(Studies, AGridThatIsTooWideIsTurned) {
    const Plan plan{.runs = 3, .factors = {{"max-mhz", {"1000", "1500", "2000", "2500", "3000", "3500", "4000"}}}};
    const Table table =
        resultTable(compare({{"a", Rig("hybrid").run(plan), "old"}, {"b", Rig("hybrid").run(plan), "new"}})).table;
    EXPECT_THAT(columnOf(table, 0), Contains("Cap 4000 MHz"));
    EXPECT_EQ(trim(table.header[2]), "new");
}

TEST(Studies, TheBaselineIsALabelAValueOrASet) {
    const auto baselines = [](const Strings& names) { return baselinesIn(compare(threeBoots(), {.baseline = names})); };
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
    const Comparison comparison = compareConfigurations(Rig("i5-650").run(presetWith("turbo-or-latency", 10)));
    EXPECT_THAT(answerOf(comparison)[0], AllOf(StartsWith("No cap: C2 is 3."), HasSubstr("and wins")));
    EXPECT_THAT(answerOf(comparison)[1], AllOf(StartsWith("Cap 3067 MHz: C2 is 0."), HasSubstr("than C1, which wins")));
    EXPECT_THAT(comparison.method.text, Not(HasSubstr("idle-limit"))) << "what was varied is no setting";
}

TEST(Studies, AffinityHasARowForEachClassAlsoUnderAFixedSetting) {
    Plan plan = presetWith("affinity", 3);
    plan.vary({"idle-limit", {"C2"}});
    const Result result = Rig("i5-650").run(plan);
    const Comparison comparison = pooledByClass(compareConfigurations(result));
    EXPECT_THAT(resultTable(comparison).table.header,
                ElementsAre("CPUs", "Sets", "GHz", "aes", "each", "loss", "aes-soft", "each", "loss"));
    EXPECT_THAT(columnOf(resultTable(comparison).table, 1), ElementsAre("4", "2", "4", "4", "1"));
    EXPECT_EQ(columnOf(resultTable(comparison).table, 5)[1], "38%");
    EXPECT_THAT(answerOf(comparison), Contains(HasSubstr("Sharing a core costs a thread 38%")));
    EXPECT_THAT(comparison.method.text, HasSubstr("idle-limit C2"));
    EXPECT_THAT(jsonOf(compareConfigurations(result))["sets"][14]["verdict"].get<std::string>(),
                HasSubstr("faster than CPU 0"));
    EXPECT_EQ(resultTable(compareConfigurations(result, {.eachConfiguration = true})).table.rows.size(), 30);
}

TEST(Studies, ClocksourcesComeBestFirstAgainstTheOneInUse) {
    Rig rig("i5-650");
    rig.changer.set(parseChange("clocksource=ACPI-fast"));
    const Comparison comparison = compareConfigurations(rig.run(presetWith("clocksource", 10)));
    EXPECT_THAT(answerOf(comparison)[0],
                testing::MatchesRegex("TSC-low is 4[45]\\.[0-9]+× .* as fast as ACPI-fast, and wins.*"));
    EXPECT_THAT(columnOf(resultTable(comparison).table, 0), ElementsAre("TSC-low", "HPET", "ACPI-fast"));
    EXPECT_EQ(columnOf(resultTable(comparison).table, 3)[2], "baseline");
    EXPECT_THAT(resultTable(comparison).table.header, Contains("ns a call"));
}

TEST(Studies, TheAnswerWeighsEnergy) {
    const Comparison comparison =
        compareConfigurations(Rig("hybrid").run({.factors = {{"power-limit", {"15", "28", "45"}}}}));
    EXPECT_THAT(answerOf(comparison), ElementsAre(StartsWith("45 W is 73."), HasSubstr("On energy, 15 W does 73.")));
    EXPECT_THAT(resultTable(comparison).table.header, Contains("J per run"));
}

TEST(Studies, UnrelatedResultsGetAWarningAndATable) {
    const Plan plan = presetWith("idle-depth", 3);
    const Comparison comparison =
        compare({comparedFileOf(Rig("i5-650").run(plan), "a"), comparedFileOf(Rig("hybrid").run(plan), "b")});
    EXPECT_THAT(comparison.notes, Contains(StartsWith("Warning: no configuration of Hybrid")));
    EXPECT_THAT(documentOf(comparison, {}).title, AllOf(HasSubstr("i5 650"), HasSubstr("Hybrid")));
    EXPECT_THAT(columnOf(environmentTable(comparison.fileNames, comparison.environments).table, 0), Contains("Kernel"));
}

TEST(Studies, NumbersWithoutADirectionTakeThatOfTheResultBesideThem) {
    const Result timed{{.shellCommand = "make it", .runs = 3},
                       std::make_shared<Machine>(),
                       std::make_shared<Settings>(),
                       {{0, 0, 11}, {0, 1, 11.1}, {0, 2, 10.9}}};
    const ComparedFile numbers{"n", std::vector<NumberSet>{{"n", {10, 10.1, 9.9}}}};
    EXPECT_THAT(answerOf(compare({comparedFileOf(timed, "r"), numbers})).front(),
                AllOf(StartsWith("n is 9"), HasSubstr("and leads")));
}

TEST(Studies, ABaselineThatOthersTieWithIsNoWinner) {
    EXPECT_THAT(answerOf(compare(threeBoots(), {.baseline = {"C2", "100 Hz"}})).front(),
                AllOf(HasSubstr("Nothing beats 100 Hz with C2"), Not(HasSubstr("wins"))));
}

TEST(Studies, ASettingThatOneFileDidNotVaryStillMatches) {
    const Comparison comparison = compare({comparedFileOf(Rig("i5-650").run(presetWith("idle-depth", 3)), "a"),
                                           comparedFileOf(Rig("i5-650").run(presetWith("turbo-or-latency", 3)), "b")});
    EXPECT_FALSE(comparison.unrelated);
    EXPECT_THAT(baselinesIn(comparison), ElementsAre("C1, a", "C2, a", "C3, a"));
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
