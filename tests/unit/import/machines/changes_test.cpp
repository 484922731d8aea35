#include "import/benchmarks/number_files.h"
#include "pasted.h"

// One paste that holds both sides of a change.
namespace turboscope {
namespace {

/// "name: 3" for each set, and then the notes after the one that says what was read.
Strings setsAndNotes(const std::string& text) {
    LineReader lines = LineReader::fromText("runs", text);
    const auto sets = readNumberSets(lines);
    Strings described;
    for (const NumberSet& set : sets) {
        described.push_back(fmt::format("{}: {}", set.name, set.values.size()));
    }
    described.insert(described.end(), sets.front().notes.begin() + 1, sets.front().notes.end());
    return described;
}

std::string timesOver(int count, const std::string& text) {
    return join(Strings(count, text), "");
}

const std::string timedRun = "$ time ./job\n\nreal\t0m4.0s\nuser\t0m3.0s\nsys\t0m0.1s\n";

auto splitInto(const char* first, const char* second) {
    return ElementsAre(first, second, HasSubstr("split into sets"));
}

TEST(PastedChanges, HeadingsSplitRunsThatHavePrompts) {
    const std::string runs = timesOver(3, timedRun);
    for (const char* form : {"{}:\n", "## {}\n```\n", "**{}**\n", "=== {} ===\n", "{}\n"}) {
        EXPECT_THAT(setsAndNotes(replaceAll(form + runs, "{}", "gcc 12") + replaceAll(form + runs, "{}", "clang 16")),
                    splitInto("gcc 12: 3", "clang 16: 3"))
            << form;
    }
    EXPECT_THAT(setsAndNotes(timesOver(3, "v1:\n" + timedRun + "v2:\n" + timedRun)), splitInto("v1: 3", "v2: 3"));
}

TEST(PastedChanges, SoDoACommandAndAnotherHost) {
    const std::string runs = timesOver(3, timedRun);
    EXPECT_THAT(setsAndNotes(runs + "$ sudo tlp bat\n" + runs), splitInto("first runs: 3", "tlp bat: 3"));
    EXPECT_THAT(setsAndNotes(replaceAll(runs, "$", "al@ant:~$") + replaceAll(runs + timedRun, "$", "[al@bee src]$")),
                splitInto("ant: 3", "bee: 4"));
}

TEST(PastedChanges, NamedBenchmarksAreSplitToo) {
    const std::string table =
        "CPU Caches:\nBenchmark  Time  CPU  Iterations\n" + timesOver(3, "BM_A  5 us  4 us  100\n");
    EXPECT_THAT(setsAndNotes("Old:\n" + table + "New:\n" + table), splitInto("BM_A, Old: 3", "BM_A, New: 3"));
    const std::string speeds = timesOver(3, "Doing md5 for 3s\ntype  64 bytes\nmd5  9000.00k\n");
    EXPECT_THAT(setsAndNotes("Old:\n" + speeds + "New:\n" + speeds),
                splitInto("md5, 64 bytes, Old: 3", "md5, 64 bytes, New: 3"));
}

TEST(PastedChanges, ShortBlocksAreSplitByHeadingsOrPooledWithAWarning) {
    const std::string two = timesOver(2, timedRun);
    EXPECT_THAT(setsAndNotes("Old:\n" + two + "New:\n" + two), splitInto("Old: 2", "New: 2"));
    EXPECT_THAT(setsAndNotes(two + "$ sudo tlp bat\n" + two), ElementsAre("runs: 4", HasSubstr("are pooled")));
}

TEST(PastedChanges, OneRunASideIsNotPooled) {
    const auto sides = [](const char* first, const char* second) {
        return ElementsAre(first, second, HasSubstr("split into sets"), HasSubstr("a test needs several runs"));
    };
    for (const char* form : {"{}:\n", "## {}\n", "{}\n"}) {
        EXPECT_THAT(setsAndNotes(replaceAll(form + timedRun, "{}", "Boost off") +
                                 replaceAll(form + timedRun, "{}", "Boost on")),
                    sides("Boost off: 1", "Boost on: 1"))
            << form;
    }
    EXPECT_THAT(setsAndNotes(timedRun + "$ sudo tlp bat\n" + timedRun), sides("first runs: 1", "tlp bat: 1"));
    EXPECT_THAT(setsAndNotes(timedRun + timedRun), ElementsAre("runs: 2"));
}

TEST(PastedChanges, WhatPrecedesEveryRunIsNoChange) {
    std::string text = "My results:\n";
    for (int run = 1; run <= 6; ++run) {
        text += fmt::format("Run {}:\n$ make clean\nremoved {} files\n{}", run, 7 * run, timedRun);
    }
    EXPECT_THAT(setsAndNotes(text), ElementsAre("runs: 6"));
}

TEST(PastedChanges, AnInterruptedRunIsLeftOut) {
    for (const char* sign : {"job\n^C\n", "job\nCommand terminated by signal 9\n"}) {
        EXPECT_THAT(setsAndNotes(replaceAll(timedRun, "job\n", sign) + timesOver(3, timedRun)),
                    ElementsAre("runs: 3", HasSubstr("interrupted")));
    }
}

std::string turbostatRun(int noTurbo, int busyPct, int mhz) {
    return fmt::format("$ turbostat -i 1 -n 1\nturbostat version 2023.03.17\ncpufreq intel_pstate no_turbo: {}\n"
                       "CPU Busy% Bzy_MHz\n0 {} {}\n",
                       noTurbo, busyPct, mhz);
}

TEST(PastedChanges, TwoTurbostatRunsAreExplainedAsOneLog) {
    const Pasted later(turbostatRun(1, 99, 2000) + turbostatRun(0, 99, 3400));
    EXPECT_EQ(later.explanation.clockMhz, 2700);
    EXPECT_THAT(later.causes(), Contains("turbo-off"));
    EXPECT_THAT(later.reading.warnings, Contains(testing::EndsWith("2 runs of turbostat, which are taken as one log")));
    EXPECT_THAT(later.reading.warnings, Contains(HasSubstr("turbo switch differs")));
    const Pasted earlier(turbostatRun(0, 99, 2000) + "Idle:\nCPU Busy% Bzy_MHz\n0 1 3400\n");
    EXPECT_EQ(earlier.explanation.clockMhz, 2000);
    EXPECT_THAT(earlier.reading.warnings, Contains(HasSubstr("gets the settings of the run before it")));
    EXPECT_THAT(Pasted(turbostatRun(0, 99, 2000) + "CPU Busy% Bzy_MHz\n0 99 2000\n").reading.warnings,
                testing::Each(testing::Not(HasSubstr("runs of"))));
}

TEST(PastedChanges, EverySettingThatChangesIsNamed) {
    const Pasted pasted("~/intel_pstate/max_perf_pct:50\n~/intel_pstate/no_turbo:1\n"
                        "~/intel_pstate/max_perf_pct:100\n~/intel_pstate/no_turbo:0\n");
    EXPECT_THAT(pasted.reading.warnings, ElementsAre(HasSubstr("'50', then '100'; no_turbo is '1', then '0'")));
}

TEST(PastedChanges, TheWritersOwnValueHoldsOverAQuotedOne) {
    for (const char* text : {"~/intel_pstate/no_turbo:1\n> ~/intel_pstate/no_turbo:0\n",
                             "> ~/intel_pstate/no_turbo:0\n~/intel_pstate/no_turbo:1\n",
                             "$ cat ~/intel_pstate/no_turbo\n1\n\n> Mine is\n> $ cat ~/intel_pstate/no_turbo\n> 0\n"}) {
        const Pasted pasted(text);
        EXPECT_THAT(pasted.causes(), ElementsAre("turbo-off")) << text;
        EXPECT_THAT(pasted.reading.warnings, ElementsAre(HasSubstr("no_turbo is"))) << text;
    }
}

TEST(PastedChanges, ALogAndAListingOfTwoCpusAreRefused) {
    EXPECT_THAT(errorOf([] { Pasted("CPUID(0): GenuineIntel 0xd CPUID levels\nVendor ID: AuthenticAMD\n"); }),
                HasSubstr("two machines"));
}

} // namespace
} // namespace turboscope
