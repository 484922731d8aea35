#include "export/metrics.h"
#include "export/metrics_file.h"
#include "support/rig.h"

#include <sys/stat.h>

namespace turboscope {
namespace {

/// Each series' value, by its name without the prefix and with its labels. Fails on a series that comes twice.
std::map<std::string, double> seriesOf(const Metrics& metrics) {
    std::map<std::string, double> series;
    const std::string text = replaceAll(metrics.text(1000), "turboscope_", "");
    for (const std::string_view line : words(text, "\n")) {
        if (const auto blank = line.rfind(' '); !line.starts_with('#')) {
            EXPECT_TRUE(series.emplace(line.substr(0, blank), parseNumber(line.substr(blank))).second) << line;
        }
    }
    return series;
}

double sumOf(const Metrics& metrics, std::string_view start) {
    Mean sum;
    for (const auto& [name, value] : seriesOf(metrics)) {
        sum.add(name.starts_with(start) ? value : missing);
    }
    return sum.sum();
}

Metrics metricsOf(Machine machine, const std::vector<Sample>& samples) {
    machine.cpus = {{.id = 0, .firstSibling = 0}, {.id = 1, .firstSibling = 0}};
    Metrics metrics;
    metrics.apply(std::make_shared<const Machine>(std::move(machine)));
    for (const Sample& sample : samples) {
        metrics.apply(std::make_shared<const Sample>(sample));
    }
    return metrics;
}

Sample clockSample(double seconds, ClockSource source, float mhz, float busyPct) {
    return {.durationS = seconds, .cpus = {{.cpu = 0, .source = source, .busyMhz = mhz, .busyPct = busyPct}}};
}

TEST(PowerSourceMetrics, AreLeftOutUntilTheyAreKnown) {
    Sample sample = clockSample(1, ClockSource::Msr, 3000, 100);
    EXPECT_THAT(metricsOf({}, {sample}).text(0), Not(testing::AnyOf(HasSubstr("battery"), HasSubstr("charger"))));
    sample.batteryW = 12.5;
    Metrics metrics = metricsOf({}, {sample});
    metrics.apply(std::make_shared<const Settings>(Settings{.powerSource = PowerSource::Battery}));
    EXPECT_EQ(sumOf(metrics, "on_battery"), 1);
    EXPECT_EQ(sumOf(metrics, "battery_watts"), 12.5);
    EXPECT_FALSE(known(sumOf(metrics, "charger_watts")));
}

Metrics watched(Rig& rig, double ratedMhz = missing) {
    Metrics metrics(ratedMhz);
    rig.watch(4).replay([&](const Update& update) { metrics.apply(update); });
    return metrics;
}

TEST(Metrics, CyclesOverBusyTimeAreTheMeanByBusyTime) {
    const auto series = seriesOf(
        metricsOf({}, {clockSample(1, ClockSource::Perf, 4000, 100), clockSample(4, ClockSource::Perf, 1000, 50),
                       clockSample(10, ClockSource::None, missing, 100)}));
    EXPECT_EQ(series.at(R"(cpu_cycles_total{cpu="0",source="perf",covers="interval"})"), 6e9);
    EXPECT_EQ(series.at(R"(cpu_busy_seconds_total{cpu="0",source="perf",covers="interval"})"), 3);
    EXPECT_EQ(series.at(R"(cpu_state_seconds_total{cpu="0",state="busy"})"), 13);
    EXPECT_EQ(series.at(R"(cpu_state_seconds_total{cpu="0",state="idle"})"), 2);
    EXPECT_EQ(series.at("sampled_seconds_total"), 15);
}

TEST(Metrics, AnInstantsReadingIsKeptApart) {
    const auto series = seriesOf(
        metricsOf({}, {clockSample(1, ClockSource::Msr, 2000, 100), clockSample(1, ClockSource::Probe, 3000, 100)}));
    EXPECT_EQ(series.at(R"(cpu_cycles_total{cpu="0",source="msr",covers="interval"})"), 2e9);
    EXPECT_EQ(series.at(R"(cpu_cycles_total{cpu="0",source="probe",covers="instant"})"), 3e9);
}

TEST(Metrics, WhatIsUnknownIsLeftOut) {
    Sample sample = clockSample(1, ClockSource::None, missing, 10);
    sample.packages = {{}};
    const std::string text = metricsOf({}, {sample}).text(1);
    for (const char* absent : {"nan", "cycles", "joules", "hertz", "reached", "wakeups", "\"stolen", "cause{"}) {
        EXPECT_THAT(text, Not(HasSubstr(absent)));
    }
}

TEST(Metrics, AGuestOfAnyArchitectureHasStolenTime) {
    const Sample sample{.durationS = 10, .cpus = {{.cpu = 0, .busyPct = 50, .stolenPct = 20}}};
    EXPECT_EQ(seriesOf(metricsOf({.virtualMachine = true}, {sample}))
                  .at(R"(cpu_state_seconds_total{cpu="0",state="stolen"})"),
              2);
}

TEST(Metrics, AGapAdvancesNothing) {
    Sample sample = clockSample(1, ClockSource::Perf, 2000, 10);
    const std::string before = metricsOf({}, {sample}).text(1);
    Sample gap = sample;
    gap.gap = true;
    EXPECT_EQ(metricsOf({}, {sample, gap}).text(1), before);
}

TEST(Metrics, ACoresEnergyCountsOnce) {
    const Metrics metrics = metricsOf({}, {{.durationS = 2,
                                            .cpus = {{.cpu = 0, .coreWatts = 5}, {.cpu = 1, .coreWatts = 5}},
                                            .packages = {{.watts = 30}}}});
    EXPECT_EQ(sumOf(metrics, "core_joules_total"), 10);
    EXPECT_EQ(sumOf(metrics, "package_joules_total"), 60);
}

TEST(Metrics, NamesAreEscapedAndMakeNoSeriesTwice) {
    Sample sample = clockSample(1, ClockSource::Perf, 2000, 50);
    sample.cpus[0].statePct = {12.5, 37.5};
    const Metrics metrics = metricsOf(
        {.identity = {.brand = "a\"b\\c\nd\xff"}, .idleStates = {"C\xfe", "C\xff"}, .idleBasis = IdleBasis::Requested},
        {sample});
    EXPECT_THAT(metrics.text(1), HasSubstr(R"(model="a\"b\\c d?")"));
    EXPECT_EQ(seriesOf(metrics).at(R"(cpu_state_seconds_total{cpu="0",state="C?"})"), 0.5);
}

TEST(Metrics, SharesOfIdleEntriesAreNoTime) {
    Sample sample = clockSample(1, ClockSource::Perf, 2000, 25);
    sample.cpus[0].statePct[0] = 100;
    const Metrics metrics = metricsOf({.idleStates = {"C1"}, .idleBasis = IdleBasis::Entries}, {sample});
    EXPECT_THAT(metrics.text(1), Not(HasSubstr("C1")));
    EXPECT_EQ(seriesOf(metrics).at(R"(cpu_state_seconds_total{cpu="0",state="idle"})"), 0.75);
}

TEST(Metrics, TheCauseAndTheGapAreTheExplainers) {
    Rig rig("i5-650");
    rig.load({0});
    const Explanation explanation = rig.explainNow();
    ASSERT_GT(explanation.gapMhz, 0);
    const Metrics metrics = watched(rig);
    EXPECT_NEAR(sumOf(metrics, R"(cause_seconds_total{cause="idle-limit")"), 4, 1e-6);
    EXPECT_NEAR(sumOf(metrics, "cause_seconds_total"), 4, 1e-6);
    EXPECT_EQ(sumOf(metrics, R"(cause_seconds_total{cause="thermal")"), 0);
    EXPECT_NEAR(sumOf(metrics, R"(gap_cycles_total{cause="idle-limit")"), 4e6 * explanation.gapMhz, 1e3);
    EXPECT_EQ(sumOf(metrics, R"(cause{cause="idle-limit",likely="false",busy="true")"), 1);
    EXPECT_EQ(sumOf(metrics, "gap_hertz"), 1e6 * explanation.gapMhz);
    EXPECT_EQ(sumOf(metrics, "top_hertz"), 1e6 * explanation.top.mhz);
    EXPECT_EQ(sumOf(watched(rig, 4000), "top_hertz"), 4e9);
}

TEST(Metrics, AnIdleMachineMissesNothingButItsSettingIsNamed) {
    Rig rig("i5-650");
    const Metrics metrics = watched(rig);
    EXPECT_EQ(sumOf(metrics, "cause_seconds_total"), 0);
    EXPECT_FALSE(known(sumOf(metrics, "gap_")));
    EXPECT_EQ(sumOf(metrics, R"(cause{cause="idle-limit",likely="false",busy="false")"), 1);
}

TEST(Metrics, IdleTimeIsCountedByThePackagesDepthAndByWhatStopsIt) {
    Rig rig("hybrid");
    const Metrics healthy = watched(rig);
    EXPECT_NEAR(sumOf(healthy, R"(sleep_seconds_total{state="normal")"), 4, 1e-6);
    EXPECT_EQ(sumOf(healthy, "sleep_cause_seconds_total"), 0);
    rig.os.addBlocker(TrialClass::Ask, 2);
    const Metrics stuck = watched(rig);
    EXPECT_NEAR(sumOf(stuck, R"(package_deepest_seconds_total{package="0",state="PC2")"), 4, 1e-6);
    EXPECT_NEAR(sumOf(stuck, "package_deepest_seconds_total"), 4, 1e-6);
    EXPECT_NEAR(sumOf(stuck, R"(sleep_cause_seconds_total{cause="device")"), 4, 1e-6);
    EXPECT_EQ(sumOf(stuck, R"(sleep_cause_seconds_total{cause="package-limit")"), 0);
    EXPECT_EQ(sumOf(stuck, R"(sleep_cause_seconds_total{cause="gpu")"), 0);
    rig.load({0});
    const Metrics atWork = watched(rig);
    EXPECT_NEAR(sumOf(atWork, R"(sleep_seconds_total{state="not-idle")"), 4, 1e-6);
    EXPECT_EQ(sumOf(atWork, "sleep_cause_seconds_total") + sumOf(atWork, "package_deepest_seconds_total"), 0);
}

TEST(Metrics, APackageWithoutCountersHasNoDepth) {
    Rig rig("x3d");
    EXPECT_THAT(watched(rig).text(1), Not(HasSubstr("package_deepest")));
}

TEST(Metrics, ADemoSaysSoInEverySeriesAndItsStatesAddUp) {
    Rig rig("server:8");
    rig.load({1}, 0.5);
    const Metrics metrics = watched(rig);
    EXPECT_NEAR(sumOf(metrics, "cpu_state_seconds_total"), 8 * 4, 0.01);
    const std::string page = fileText(TURBOSCOPE_SOURCE_DIR "/docs/servers.md");
    for (const auto& [name, value] : seriesOf(metrics)) {
        EXPECT_THAT(name, HasSubstr(R"(simulated="true")"));
        EXPECT_TRUE(contains(page, "| `" + name.substr(0, name.find('{')) + "` |")) << name << " is not documented";
    }
}

TEST(MetricsFile, IsReplacedWholeAndReadableByAll) {
    const ScratchFolder folder;
    const std::string path = folder.path("a.prom");
    const std::string bystander = folder.write("bystander", "kept");
    std::filesystem::create_symlink(bystander, path + ".tmp");
    const mode_t mask = umask(077);
    MetricsFile file(path);
    file.replace("first\n");
    std::ifstream reader(path);
    file.replace("second\n");
    umask(mask);
    EXPECT_EQ(reader.get(), 'f');
    EXPECT_EQ(fileText(path), "second\n");
    EXPECT_EQ(std::filesystem::status(path).permissions(), static_cast<std::filesystem::perms>(0644));
    EXPECT_FALSE(std::filesystem::exists(path + ".tmp"));
    EXPECT_EQ(fileText(bystander), "kept");
}

TEST(MetricsFile, RefusesAtOnceWhatCannotWork) {
    const ScratchFolder folder;
    const auto refusal = [&](const std::string& name) { return errorOf([&] { MetricsFile(folder.path(name)); }); };
    EXPECT_THAT(refusal("run.tscope"), HasSubstr("does not end in .prom"));
    EXPECT_THAT(refusal("absent/a.prom"), HasSubstr("No such file"));
    MetricsFile first(folder.path("a.prom"));
    first.replace("\n");
    EXPECT_THAT(refusal("a.prom"), HasSubstr("another Turboscope"));
}

TEST(Metrics, AFigureWithoutANameOfItsOwnGetsOneFromItsUnit) {
    const auto sampleWith = [](float uncoreMhz) {
        return Sample{.durationS = 2, .packages = {{.smisPerS = 3, .powerLimitedPct = 50, .uncoreMhz = uncoreMhz}}};
    };
    const auto series = seriesOf(metricsOf({}, {sampleWith(800), sampleWith(2700)}));
    EXPECT_EQ(series.at(R"(package_uncore_hertz{package="0"})"), 2.7e9);
    EXPECT_EQ(series.at(R"(package_smis_total{package="0"})"), 12);
    EXPECT_EQ(series.at(R"(package_power_limited_seconds_total{package="0"})"), 2);
    EXPECT_FALSE(seriesOf(metricsOf({}, {sampleWith(800), sampleWith(missing)}))
                     .contains(R"(package_uncore_hertz{package="0"})"));
}

} // namespace
} // namespace turboscope
