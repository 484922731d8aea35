#include "base/json.h"
#include "explain/span_figures.h"
#include "samples/format/figure_text.h"
#include "samples/recording/sample_record.h"
#include "samples/sample_mean.h"
#include "samples/throttling.h"
#include "support/logs.h"

// Each test loops over the tables of figures, so a new row is tested as soon as it is written.
namespace turboscope {
namespace {

using testing::Contains;

Machine oneCoreOfTwoThreads() {
    return {.virtualMachine = true,
            .cpus = {{.id = 0, .package = 0, .core = 0, .firstSibling = 0},
                     {.id = 1, .package = 0, .core = 0, .firstSibling = 0}}};
}

/// Every figure has a value of its own, from 11 up.
Sample sampleWithEveryFigure() {
    Sample sample{.timeS = 1, .durationS = 1, .cpus = {{}}, .packages = {{}}};
    float next = 10;
    for (const CpuFigure& figure : cpuFigures) {
        sample.cpus[0].*figure.value = ++next;
    }
    for (const PackageFigure& figure : packageFigures) {
        sample.packages[0].*figure.value = ++next;
    }
    return sample;
}

std::string printedAs(SampleFormat format) {
    return SamplePrinter(format).print(oneCoreOfTwoThreads(), sampleWithEveryFigure());
}

Strings csvCells(std::string_view line) {
    Strings cells;
    while (!line.empty()) {
        cells.emplace_back(takeUntil(line, ','));
    }
    return cells;
}

std::string cellUnder(const Strings& header, const Strings& row, std::string_view title) {
    const auto found = std::find(header.begin(), header.end(), title);
    return found == header.end() ? "(no such column)" : row.at(static_cast<std::size_t>(found - header.begin()));
}

void expectEveryFigureIn(const Sample& sample) {
    const Sample expected = sampleWithEveryFigure();
    for (const CpuFigure& figure : cpuFigures) {
        EXPECT_FLOAT_EQ(sample.cpus.at(0).*figure.value, expected.cpus[0].*figure.value) << figure.name;
    }
    for (const PackageFigure& figure : packageFigures) {
        EXPECT_FLOAT_EQ(sample.packages.at(0).*figure.value, expected.packages[0].*figure.value) << figure.name;
    }
}

TEST(EveryFigure, IsInJsonAndCsv) {
    const Sample sample = sampleWithEveryFigure();
    const Json json = parseJson(printedAs(SampleFormat::JsonLines));
    const std::string csv = printedAs(SampleFormat::Csv);
    const Strings header = csvCells(words(csv, "\r\n").at(0));
    const Strings row = csvCells(words(csv, "\r\n").at(1));
    for (const CpuFigure& figure : cpuFigures) {
        EXPECT_EQ(numberAt(json["cpus"][0], figure.name), sample.cpus[0].*figure.value) << figure.name;
        EXPECT_EQ(cellUnder(header, row, figure.name), formatFixed(sample.cpus[0].*figure.value, 0));
    }
    for (const PackageFigure& figure : packageFigures) {
        EXPECT_EQ(numberAt(json["packages"][0], figure.name), sample.packages[0].*figure.value) << figure.name;
        EXPECT_EQ(cellUnder(header, row, "package_" + std::string(figure.name)),
                  formatFixed(sample.packages[0].*figure.value, 0));
    }
}

TEST(EveryFigure, LeavesTheEarlierCsvColumnsWhereTheyWere) {
    EXPECT_THAT(printedAs(SampleFormat::Csv),
                testing::StartsWith(
                    "time,interval,cpu,package,core,busy_mhz,avg_mhz,requested_mhz,peak_mhz,busy_pct,stolen_pct,"
                    "wake_ups_per_s,interrupts_per_s,timer_per_s,ipis_per_s,temperature_c,turbo_steps,frequency_source,"
                    "thin_evidence,throttled,idle_pct,other_states,reached_pct_C1,reached_pct_C3,reached_pct_C6,"
                    "reached_pct_C7,package_watts,package_temperature_c,package_smis_per_s,reached_pct_PC2,"
                    "reached_pct_PC3,reached_pct_PC6,reached_pct_PC7,reached_pct_PC8,reached_pct_PC9,reached_pct_PC10,"
                    "package_limits,gap,idle_basis,origin,package_power_limited_pct,package_uncore_mhz,core_watts,"
                    "idle_too_deep_pct,idle_too_shallow_pct,package_gpu_sleep_pct,package_firmware_watts,"
                    "package_graphics_watts,package_ceiling_mhz,package_firmware_limits"));
}

TEST(EveryFigure, SurvivesARecordingAndAMerge) {
    const auto sample = std::make_shared<const Sample>(sampleWithEveryFigure());
    expectEveryFigureIn(SampleParser().parse(sampleRecordLine(*sample)).value_or(Sample()));
    expectEveryFigureIn(mergeSamples(std::array{sample, sample}));
    expectEveryFigureIn(
        {.cpus = {totalOfCpus(oneCoreOfTwoThreads(), *sample)}, .packages = {totalOfPackages(*sample)}});
}

TEST(EveryFigure, IsInTheTablesThatItsRowNames) {
    const auto sample = std::make_shared<const Sample>(sampleWithEveryFigure());
    const std::string text = printedAs(SampleFormat::Text);
    const auto lines = words(text, "\n");
    const auto header = std::find_if(lines.begin(), lines.end(), [](auto line) { return contains(line, "Bzy_MHz"); });
    ASSERT_NE(header, lines.end());
    for (const CpuFigure& figure : cpuFigures) {
        const float value = sample->cpus[0].*figure.value;
        if (!figure.text.title.empty()) {
            EXPECT_EQ(cellUnder(wordList(header[0]), wordList(header[1]), figure.text.title),
                      formatFixed(value, figure.text.decimals));
        }
        if (!figure.report.title.empty()) {
            const auto tableOf = figure.report.place > idleStatesPlace ? furtherCpuTable : perCpuTable;
            const Table report = tableOf(oneCoreOfTwoThreads(), std::array{sample}, CpuScope::all(), 8);
            EXPECT_EQ(cellUnder(report.header, report.rows.at(0), figure.report.title),
                      formatFixed(value, figure.report.decimals));
        }
    }
    for (const PackageFigure& figure : packageFigures) {
        const std::string value = formatFixed(sample->packages[0].*figure.value, figure.text.decimals);
        EXPECT_THAT(std::string(lines.back()), HasSubstr(fmt::format(fmt::runtime(figure.text.title), value)));
    }
}

TEST(EveryFigure, IsInTooltipsAndReports) {
    const Sample sample = sampleWithEveryFigure();
    for (const CpuFigure& figure : cpuFigures) {
        EXPECT_THAT(
            describeCpuFigures(sample.cpus),
            Contains(fmt::format("{}: {}", figure.title, formatFigure(figure.unit, sample.cpus[0].*figure.value))));
    }
    for (const PackageFigure& figure : packageFigures) {
        const std::string value = formatFigure(figure.unit, sample.packages[0].*figure.value);
        EXPECT_THAT(describePackageFigures(sample.packages[0]), Contains(fmt::format("{} {}", figure.title, value)));
    }
    EXPECT_THAT(describeCpuFigures(std::array{CpuSample()}), IsEmpty());
    EXPECT_THAT(describePackageFigures({}), IsEmpty());
}

TEST(EveryFigure, IsReadFromTurbostatUnderEachOfItsNames) {
    const auto sampleWith = [](std::string_view column) {
        return logOf(fmt::format("CPUID(0): AuthenticAMD\n2.000000 sec\nCPU\tCPU%c1\t{}\tPkg%pc2\n0\t1.00\t42\t1.00\n",
                                 column))
            .sample();
    };
    for (const CpuFigure& figure : cpuFigures) {
        for (const std::string_view name : words(figure.turbostat)) {
            EXPECT_EQ(sampleWith(name).cpus.at(0).*figure.value, figure.unit == Unit::PerSecond ? 21 : 42) << name;
        }
    }
    for (const PackageFigure& figure : packageFigures) {
        for (const std::string_view name : words(figure.turbostat)) {
            EXPECT_EQ(sampleWith(name).packages.at(0).*figure.value, figure.unit == Unit::PerSecond ? 21 : 42) << name;
        }
    }
}

TEST(EveryFigure, IsInTheDocs) {
    const std::string page = fileText(TURBOSCOPE_SOURCE_DIR "/docs/file-formats.md");
    const std::size_t cpuTable = page.find("| CPU key |");
    const std::size_t packageTable = page.find("| Package key |");
    ASSERT_LT(cpuTable, packageTable);
    for (const CpuFigure& figure : cpuFigures) {
        EXPECT_LT(page.find(fmt::format("`{}`", figure.name), cpuTable), packageTable) << figure.name;
    }
    for (const PackageFigure& figure : packageFigures) {
        EXPECT_LT(page.find(fmt::format("`{}`", figure.name), packageTable), page.find("\n#", packageTable))
            << figure.name;
    }
}

TEST(Throttling, IsWhatAnyPackageReportsWithHeatFirst) {
    const auto of = [](const PackageSample& package, bool counted = false) {
        return throttlingOf({.throttled = counted}, std::array{PackageSample(), package});
    };
    EXPECT_EQ(of({.limits = limitBit(Limit::ActiveCores), .powerLimitedPct = 9}), Throttling::None);
    EXPECT_EQ(of({.powerLimitedPct = 10}), Throttling::Power);
    EXPECT_EQ(of({.limits = limitBit(Limit::Current)}), Throttling::Power);
    EXPECT_EQ(of({.limits = limitBit(Limit::Power) | limitBit(Limit::Prochot)}), Throttling::Prochot);
    EXPECT_EQ(of({.limits = limitBit(Limit::Prochot)}, true), Throttling::Heat);
}

TEST(Totals, CountACoresWattsOnce) {
    const Sample sample{
        .cpus = {{.cpu = 0, .wakeUpsPerS = 5, .coreWatts = 7}, {.cpu = 1, .wakeUpsPerS = 5, .coreWatts = 7}}};
    EXPECT_EQ(totalOfCpus(oneCoreOfTwoThreads(), sample).coreWatts, 7);
    EXPECT_EQ(totalOfCpus(oneCoreOfTwoThreads(), sample).wakeUpsPerS, 10);
}

TEST(Totals, WeighIdleMissesByTheNumberOfEntries) {
    const Sample sample{.cpus = {{.cpu = 0, .wakeUpsPerS = 1, .idleTooDeepPct = 100},
                                 {.cpu = 1, .wakeUpsPerS = 99, .idleTooDeepPct = 0}}};
    EXPECT_FLOAT_EQ(meanOverAll(sample).idleTooDeepPct, 1);
}

TEST(Totals, TheAverageClockCountsIdleTimeThatHasNoClock) {
    for (const auto& [otherBusyPct, expected] : {std::pair<float, std::string>(0, "1125"), {1, "1159"}, {30, "-"}}) {
        Sample sample{.durationS = 1, .cpus = {{.cpu = 0, .busyMhz = 4500, .avgMhz = 4500, .busyPct = 100}}};
        std::vector<SamplePtr> overTime{std::make_shared<const Sample>(sample)};
        for (int cpu = 1; cpu < 4; ++cpu) {
            sample.cpus.push_back({.cpu = cpu, .busyPct = otherBusyPct});
            overTime.push_back(
                std::make_shared<const Sample>(Sample{.durationS = 1, .cpus = {{.busyPct = otherBusyPct}}}));
        }

        EXPECT_EQ(formatFixed(mergeSamples(overTime).cpus.at(0).avgMhz, 0), expected);
        EXPECT_THAT(SamplePrinter(SampleFormat::Text).print({}, sample),
                    testing::ContainsRegex("all +" + expected + " "));
    }
}

TEST(TextHeading, NamesEverySourceOfTheRows) {
    const Sample sample{.durationS = 1, .cpus = {{0, ClockSource::Probe}, {1, ClockSource::Kernel}}};
    EXPECT_THAT(
        SamplePrinter(SampleFormat::Text).print({}, sample),
        testing::AllOf(HasSubstr(describeSource(ClockSource::Probe)), HasSubstr(describeSource(ClockSource::Kernel))));
}

} // namespace
} // namespace turboscope
