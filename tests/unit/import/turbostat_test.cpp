#include "support/logs.h"

namespace turboscope {
namespace {

Log postedLog(const std::string& name) {
    return logOf(fileText(machinesFolder + "turbostat/" + name + ".txt"));
}

const std::string raggedTable = "Core\tCPU\tBusy%\tBzy_MHz\tIRQ\tCPU%c1\tCPU%c6\tCoreTmp\tPkg_J\n"
                                "-\t-\t25.00\t3000\t2010\t25.00\t50.00\t60\t100.00\n"
                                "0\t0\t50.00\t3000\t2000\t10.00\t40.00\t60\t100.00\n"
                                "0\t1\t0.00\t0\t10\t60.00\n";

TEST(Turbostat, OpensEveryPostedLog) {
    SKIP_WITHOUT_MACHINES();
    const std::map<std::string, std::array<std::size_t, 3>> intervalsCpusAndPackages{
        {"westmere-2s-e5649-2011", {1, 24, 2}},
        {"haswell-2s-ec2-stress-output", {1, 10, 2}},
        {"sandybridge-i7-2600k-v4.7-idle", {1, 8, 1}},
        {"sandybridge-i7-2600k-v17-one-core-busy", {1, 8, 1}},
        {"sandybridge-i7-2600k-v18-summary-steps", {23, 0, 0}},
        {"arrandale-t410-v20", {1, 4, 1}},
        {"alderlake-i7-1260p-120s", {23, 16, 1}},
        {"sierraforest-2s-224cpu", {1, 224, 2}},
        {"zen3-2s-epyc-7543", {1, 128, 2}},
        {"hybrid-20cpu-no-header", {1, 20, 1}}};
    for (const auto& [name, expected] : intervalsCpusAndPackages) {
        const Log log = postedLog(name);
        EXPECT_EQ((std::array{log.size(), log.machine().cpus.size(), log.machine().packageCount()}), expected) << name;
        EXPECT_THAT(log.warnings, testing::Each(testing::AnyOf(
                                      HasSubstr("is assumed"),
                                      HasSubstr(name.starts_with("haswell") ? "have no row" : "is assumed"))))
            << name;
    }
}

TEST(Turbostat, PostedCpusAddUpToThePostedSummary) {
    SKIP_WITHOUT_MACHINES();
    const std::map<std::string, std::pair<double, double>> busyPctAndMhz{
        {"westmere-2s-e5649-2011", {56.12, 2670}},
        {"sandybridge-i7-2600k-v4.7-idle", {0.03, 1616}},
        {"arrandale-t410-v20", {26.14, 1493}},
        {"sierraforest-2s-224cpu", {0.21, 800}},
        {"hybrid-20cpu-no-header", {6.57, 1902}}};
    for (const auto& [name, expected] : busyPctAndMhz) {
        const Log log = postedLog(name);
        Mean busyPct;
        Mean mhz;
        for (const CpuSample& cpu : log.sample().cpus) {
            busyPct.add(cpu.busyPct);
            mhz.add(cpu.busyMhz, cpu.busyPct);
        }
        EXPECT_NEAR(busyPct.value(), expected.first, 0.02) << name;
        EXPECT_NEAR(mhz.value(), expected.second, 2) << name;
    }
}

TEST(Turbostat, SummaryLogShowsFourTurboSteps) {
    SKIP_WITHOUT_MACHINES();
    const Log log = postedLog("sandybridge-i7-2600k-v18-summary-steps");
    EXPECT_THAT(log.firstCpuMhz(), testing::IsSupersetOf({3799, 3697, 3597, 3500}));
    EXPECT_EQ(log.machine().turboSteps(-1, 3799), 4);
    EXPECT_EQ(log.sample(22).timeS, 23 * 15);
    EXPECT_THAT(log.machine().remark, HasSubstr("15 s is assumed"));
    EXPECT_THAT(log.printed(), HasSubstr(R"({"cpu":null,"busy_mhz":3597,)"));
}

TEST(Turbostat, ReadsClocksFromThePreamble) {
    SKIP_WITHOUT_MACHINES();
    const Machine hybrid = postedLog("alderlake-i7-1260p-120s").machine();
    EXPECT_EQ(hybrid.kindOf(7).baseMhz, 2100); // The log's "base frequency" of 2500 is the TSC's rate.
    EXPECT_EQ(hybrid.kindOf(7).maxMhz, 4700);
    EXPECT_EQ(hybrid.kindOf(8).maxMhz, 3400);
    EXPECT_FALSE(known(hybrid.kindOf(8).baseMhz));
    const Machine arrandale = postedLog("arrandale-t410-v20").machine();
    EXPECT_EQ(arrandale.kinds[0].baseMhz, 2400);
    EXPECT_EQ(arrandale.turboSteps(0, 2933), 4);
    EXPECT_NE(postedLog("zen3-2s-epyc-7543").machine().turbo, TurboSupport::Absent);
    EXPECT_FALSE(known(postedLog("haswell-2s-ec2-stress-output").sample().watts())); // One package's row is elided.
}

TEST(Turbostat, ThreadsInheritCoreColumnsAndCountsBecomeRates) {
    const Log log = logOf("$ turbostat -i 2 --Joules\n" + raggedTable);
    const CpuSample& second = log.sample().cpus.at(1);
    EXPECT_EQ(log.machine().idleBasis, IdleBasis::Reached);
    EXPECT_THAT(log.machine().idleStates, ElementsAre("C1", "C6"));
    EXPECT_EQ(second.statePct[0], 60);
    EXPECT_EQ(second.statePct[1], 40);
    EXPECT_EQ(second.temperatureC, 60);
    EXPECT_EQ(second.interruptsPerS, 5);
    EXPECT_FALSE(known(second.busyMhz));
    EXPECT_EQ(log.sample().watts(), 50);
}

TEST(Turbostat, ReadsTheSameThroughMailAndSpreadsheets) {
    const std::string expected = logOf(raggedTable).printed();
    const std::string decimalCommas = replaceAll(raggedTable, ".", ",");
    for (const std::string& variant :
         {replaceAll(raggedTable, "\n", "\r\n"), replaceAll(raggedTable, "\t", "   "),
          replaceAll(raggedTable, "\t", "\xC2\xA0 "), replaceAll(raggedTable, "\t", ","),
          "> > " + replaceAll(raggedTable, "\n", "\n> > "), replaceAll(raggedTable, "\n", "  <-- 1 core\n"),
          replaceAll(raggedTable, "\n", "\n2 cores have a Busy% of 0\n"), replaceAll(decimalCommas, "\t", ";"),
          replaceAll(decimalCommas, "2000", "2.000"), replaceAll(decimalCommas, "3000", "3 000"),
          replaceAll(raggedTable, "\tCoreTmp", "\nCoreTmp"), replaceAll(raggedTable, "0.00\t0\t", "0.00\t-nan\t")}) {
        EXPECT_EQ(logOf(variant).printed(), expected) << variant;
    }
}

TEST(Turbostat, TellsIntervalsFromCpusWithoutIdColumns) {
    EXPECT_THAT(logOf("Busy%\tBzy_MHz\n20.00\t3000\n99.00\t3010\n1.00\t2000\n").firstCpuMhz(),
                ElementsAre(3000, 3010, 2000));
    // Here the first row is the mean of the others.
    const std::string table = "Busy%\tBzy_MHz\n50.00\t3000\n99.00\t3010\n1.00\t2000\n";
    EXPECT_THAT(logOf(table).firstCpuMhz(), ElementsAre(3010));
    EXPECT_THAT(logOf("$ turbostat -S\n" + table).firstCpuMhz(), ElementsAre(3000, 3010, 2000));
    const Log twice = logOf(table + table);
    EXPECT_THAT(twice.firstCpuMhz(), ElementsAre(3010, 3010));
    EXPECT_EQ(twice.sample(1).cpus.at(1).busyMhz, 2000);
    EXPECT_THAT(twice.warnings, testing::Contains(HasSubstr("numbered in the order of their rows")));
}

TEST(Turbostat, RowsWithACoreButNoCpuColumnAreCpus) {
    const Log log = logOf("Core\tBusy%\tBzy_MHz\n-\t34.00\t3000\n0\t1.00\t900\n0\t2.00\t950\n1\t99.00\t3040\n");
    EXPECT_EQ(log.machine().coreCount(), 2U);
    EXPECT_EQ(log.sample().cpus.at(2).busyMhz, 3040);
}

TEST(Turbostat, PartsNamesAndFiguresWhoseTabWasLost) {
    const Log log = logOf("CPU\tAvg_MHzBusy%\tBzy_MHzTotl%C0Any%C0\tPkg%pc2Pkg%pc3PkgWattCorWatt\n"
                          "0\t4092\t99.80\t4100\t188.35100.21\t1.00\t2.00\t131.58128.90\n");
    EXPECT_EQ(log.sample().cpus.at(0).busyMhz, 4100);
    EXPECT_EQ(log.sample().packages.at(0).reachedPct[1], 2);
    EXPECT_FLOAT_EQ(log.sample().watts(), 131.58F);
}

TEST(Turbostat, TakesIntervalsFromTimestampsAndElapsedTimes) {
    const Log stamped = logOf("Time_Of_Day_Seconds\tBzy_MHz\n1700000000.500\t1000\n1700000002.500\t2000\n");
    EXPECT_EQ(stamped.sample().timeS, 1700000000.5);
    EXPECT_EQ(stamped.sample().durationS, 2);
    EXPECT_THAT(stamped.warnings, IsEmpty());
    const std::string timeFirst = "2.0 sec\n" + raggedTable + "3.0 sec\n" + raggedTable;
    const std::string timeLast = raggedTable + "2.0 sec\n" + raggedTable + "3.0 sec\n";
    for (const std::string& runs : {timeFirst, timeLast}) {
        const Log log = logOf(runs);
        EXPECT_EQ(log.sample(0).durationS, 2);
        EXPECT_EQ(log.sample(1).durationS, 3);
    }
}

TEST(Turbostat, SaysWhatItCannotRead) {
    EXPECT_THAT(logOf(raggedTable + "1\t2\t3.00\n").warnings, testing::Contains(HasSubstr("log:5: the row has 3")));
    EXPECT_THAT(logOf(raggedTable + "1\t2\t3.00\t900\tn/a\t5.00\n").warnings,
                testing::Contains(HasSubstr("log:5: 'n/a' is not a number")));
    EXPECT_THAT(refusalOf(raggedTable + "1\t8192\t3.00\t900\n"), HasSubstr("limit of 8192"));
    EXPECT_THAT(refusalOf("CPU\tBusy%\n"), HasSubstr("no rows"));
}

/// A letter for each interval: T where the core's second thread was throttled.
std::string throttlingIn(const std::string& banner, std::initializer_list<int> counts) {
    std::string text = banner;
    for (const int count : counts) {
        text += fmt::format("Core\tCPU\tBusy%\tCoreThr\n-\t-\t99.00\t{0}\n0\t0\t99.00\t{0}\n0\t1\t99.00\n", count);
    }
    std::string letters;
    const Log log = logOf(text);
    for (const SamplePtr& sample : log.timeline.history.all()) {
        letters += sample->cpus.at(1).throttled ? 'T' : '-';
    }
    return letters;
}

TEST(Turbostat, CoreThrIsATotalInOlderReleases) {
    EXPECT_EQ(throttlingIn("turbostat version 2022.10.04 - Len Brown\n", {37, 37, 40, 40}), "--T-");
    EXPECT_EQ(throttlingIn("turbostat version 2025.06.08 - Len Brown\n", {37, 37, 0, 2}), "TT-T");
    EXPECT_EQ(throttlingIn("", {37, 40, 12, 12, 0}), "-TTT-");
}

TEST(Turbostat, CorWattIsACoresOnlyOnAmd) {
    const Log amd =
        logOf("Core\tCPU\tBusy%\tCorWatt\tPkgWatt\n0\t0\t9.00\t3.50\t40.00\n0\t1\t9.00\n1\t2\t9.00\t1.25\n");
    EXPECT_EQ(amd.sample().cpus.at(1).coreWatts, 3.5);
    EXPECT_EQ(amd.sample().cpus.at(2).coreWatts, 1.25);
    for (const char* notOneCores :
         {"Core\tCPU\tBusy%\tPkgWatt\tCorWatt\n0\t0\t9.00\t40.00\t30.00\n",
          "Core\tCPU\tBusy%\tCorWatt\n0\t0\t9.00\t30.00\n", "Busy%\tCorWatt\tPkgWatt\n9.00\t30.00\t40.00\n"}) {
        EXPECT_FALSE(known(logOf(notOneCores).sample().cpus.at(0).coreWatts)) << notOneCores;
    }
}

TEST(Turbostat, TheGovernorsMissesAreSharesOfTheIdleEntries) {
    const Log log = logOf("CPU\tBusy%\tPOLL\tPOLL+\tC1E-\tC1E\tC1E+\tC6-\tC6\n0\t9.00\t10\t10\t5\t90\t20\t45\t100\n");
    EXPECT_EQ(log.sample().cpus.at(0).idleTooDeepPct, 25);
    EXPECT_EQ(log.sample().cpus.at(0).idleTooShallowPct, 15);
}

TEST(Turbostat, TheBannerGivesThePowerLimitsAndTjMax) {
    const Log log = logOf("cpu0: MSR_PKG_POWER_INFO: 0x00000208 (65 W TDP, RAPL 0 - 0 W, 0.000000 sec.)\n"
                          "cpu0: MSR_PKG_POWER_LIMIT: 0x800102d000158078 (locked)\n"
                          "cpu0: PKG Limit #1: ENabled (15.000 Watts, 1.000000 sec, clamp ENabled)\n"
                          "cpu0: PKG Limit #2: DISabled (90.000 Watts, 0.000977* sec, clamp ENabled)\n"
                          "cpu0: MSR_IA32_TEMPERATURE_TARGET: 0x05690000 (100 C) (105 default - 5 offset)\n" +
                          raggedTable);
    const Settings& settings = *log.timeline.settings;
    ASSERT_EQ(settings.powerLimits.size(), 1U);
    EXPECT_EQ(settings.powerLimitW, 15);
    EXPECT_EQ(settings.powerLimits[0].longTermW, 15);
    EXPECT_FALSE(known(settings.powerLimits[0].shortTermW));
    EXPECT_EQ(settings.powerLimits[0].ratedW, 65);
    EXPECT_TRUE(settings.powerLimitLocked);
    EXPECT_EQ(log.machine().criticalC, 105);
    EXPECT_EQ(log.machine().throttleOffsetC, 5);
}

TEST(Turbostat, TheBannerTellsWhoTurnedTurboOff) {
    const auto turboWith = [](int topRatio, const char* osSwitch) {
        return logOf(fmt::format("cpu0: MSR_IA32_MISC_ENABLE: 0x4000850089 (TCC EIST MWAIT PREFETCH No-TURBO)\n"
                                 "30 * 100.0 = 3000.0 MHz base frequency\n"
                                 "{0} * 100.0 = {0}00.0 MHz max turbo 1 active cores\n{1}\n{2}",
                                 topRatio, osSwitch, raggedTable))
            .timeline.settings->turbo;
    };
    EXPECT_EQ(turboWith(40, "cpufreq intel_pstate no_turbo: 1"), TurboState::FirmwareOff);
    EXPECT_EQ(turboWith(40, "cpufreq boost: 0"), TurboState::Off);
    EXPECT_EQ(turboWith(30, "cpufreq intel_pstate no_turbo: 1"), TurboState::Absent);
}

} // namespace
} // namespace turboscope
