#include "import/benchmarks/number_files.h"
#include "pasted.h"

namespace turboscope {
namespace {

std::vector<NumberSet> pastedSets(const std::string& text, const std::string& column = "") {
    LineReader lines = LineReader::fromText("runs", text);
    return readNumberSets(lines, {.column = column});
}

/// "name: 4 x 8.44 s" for each set.
Strings describedSets(const std::string& text, const std::string& column = "") {
    Strings described;
    for (const NumberSet& set : pastedSets(text, column)) {
        described.push_back(fmt::format("{}: {} x {:.9g} {}{}", set.name, summarizeSet(set).count,
                                        summarizeSet(set).mean, set.unit, set.better == Better::Lower ? "" : " up"));
    }
    return described;
}

TEST(PastedBenchmarks, EachFormatGivesItsRunsHoweverItWasPassedOn) {
    for (const auto& [file, expected] : std::map<std::string, Strings>{
             {"time-posix.txt", {"runs: 4 x 8.44 s"}},
             {"time-bash.txt", {"runs: 4 x 62.433 s"}},
             {"time-freebsd.txt", {"runs: 4 x 412.19 s"}},
             {"perf-stat-table.txt", {"./pack: 5 x 2.365 s"}},
             {"go-bench.txt", {"BenchmarkEncode-8: 5 x 412.5 ns/op", "BenchmarkDecode-8: 5 x 1882.2 ns/op"}},
             {"google-benchmark.json", {"BM_Sort/4096: 3 x 508.5 µs"}},
             {"sysbench-memory.txt", {"Before: 3 x 8417.93333 MiB/s up", "After: 3 x 9129.89333 MiB/s up"}},
             {"stress-ng-metrics.txt",
              {"cpu, Boost off: 3 x 921 bogo ops/s up", "cpu, Boost on: 3 x 1205 bogo ops/s up"}},
             {"hyperfine-terminal.txt",
              {"taskset -c 2 ./pack big.tar: 10 x 2.418 s", "taskset -c 14 ./pack big.tar: 10 x 3.906 s"}},
             {"time-one-run-each.txt", {"Before: 1 x 56.84 s", "After: 1 x 151.04 s"}},
             {"openssl-speed.txt", {"AES-128-CBC, 8192 bytes: 3 x 1184264.31 kB/s up"}}}) {
        const std::string text = pastedFile(file);
        for (const std::string& variant :
             {text, replaceAll(text, "\n", "\r\n"), replaceAll(text, " ", "\u00A0"),
              "> " + replaceAll(text, "\n", "\n> "), "I get 3 results:\n```\n" + text + "```\nIs 12 too slow?\n"}) {
            EXPECT_EQ(describedSets(variant), expected) << variant;
        }
    }
}

TEST(PastedBenchmarks, ReadsTheRealTools) {
    for (const char* file :
         {"gnu-time.txt", "gnu-time-v.txt", "busybox-time.txt", "perf-stat-single.txt", "perf-stat-table.txt"}) {
        const auto sets = pastedSets(pastedFile(std::string("real/") + file));
        ASSERT_EQ(sets.size(), 1U) << file;
        EXPECT_THAT(sets[0].values, testing::Each(testing::DoubleNear(0.12, 0.03))) << file; // Of sleep 0.1.
        EXPECT_EQ(sets[0].values.size(), contains(file, "table") ? 4U : 3U) << file;
    }
    EXPECT_THAT(describedSets(pastedFile("real/openssl-speed.txt")),
                ElementsAre(testing::StartsWith("md5, 64 bytes: 3 x")));
}

TEST(PastedBenchmarks, ReadsTimeInEachShellsWords) {
    for (const std::string run :
         {"real\t1m 2.50s\nuser\t0m 1.00s\n", "real\t1m2,500s\nuser\t0m1,000s\n",
          "\t1m2.50s real\t\t1.00s user\t\t0.10s sys\n", "make -j4  1.00s user 0.10s system 2% cpu 1:02.50 total\n",
          "1.000u 0.100s 1:02.50 1.7%\t0+0k 0+0io 0pf+0w\n", "Executed in   62.50 secs    fish           external\n"}) {
        EXPECT_THAT(describedSets(fmt::format("{0}{0}{0}", run)), ElementsAre("runs: 3 x 62.5 s")) << run;
    }
    EXPECT_THAT(describedSets(pastedFile("time-freebsd.txt"), "sys"), ElementsAre("runs: 4 x 127.7775 s"));
}

TEST(PastedBenchmarks, DifferentThingsAreNotPooled) {
    const auto runs = [](const char* prompt, int seconds) {
        const std::string run = fmt::format("{}real {}\nuser 1\nsys 0\n", prompt, seconds);
        return run + run + run;
    };
    EXPECT_THAT(describedSets("Before:\n" + runs("", 9) + "After:\n" + runs("", 7)),
                ElementsAre("Before: 3 x 9 s", "After: 3 x 7 s"));
    EXPECT_THAT(describedSets(runs("$ time ./old\n", 9) + runs("$ time ./new\n", 7)),
                ElementsAre("time ./old: 3 x 9 s", "time ./new: 3 x 7 s"));
    EXPECT_THAT(describedSets(runs("done\n", 9)), ElementsAre("runs: 3 x 9 s"));
}

TEST(PastedBenchmarks, AColumnChoosesAnotherFigure) {
    EXPECT_THAT(describedSets(pastedFile("go-bench.txt"), "B/op"), Contains("BenchmarkEncode-8: 5 x 96 B/op"));
    const std::string table =
        "Benchmark  Time  CPU  Iterations\n-----\nBM_A/8  5.0 us  4.0 us  100\nBM_A/8  6.0 us  4.0 us  100\n"
        "BM_A/8  7.0 us  4.0 us  100\nBM_A/8_mean  6.0 us  4.0 us  3\n";
    EXPECT_THAT(describedSets(table), ElementsAre("BM_A/8: 3 x 6 µs"));
    EXPECT_THAT(describedSets(table, "cpu"), ElementsAre("BM_A/8: 3 x 4 µs"));
}

TEST(PastedBenchmarks, SummariesAreRefusedWithTheOptionThatKeepsTheRuns) {
    for (const char* file : {"hyperfine.csv", "real/hyperfine.md"}) {
        for (const char* column : {"", "mean"}) {
            EXPECT_THAT(errorOf([&] { pastedSets(pastedFile(file), column); }), HasSubstr("--export-json")) << file;
        }
    }
    EXPECT_THAT(errorOf([] { pastedSets(pastedFile("real/perf-stat-mean.txt")); }), HasSubstr("--table"));
    EXPECT_THAT(pastedSets("BenchmarkA-8 100 5.0 ns/op\nPASS\n").at(0).notes, Contains(HasSubstr("-count")));
}

std::string sysbenchReport(const std::string& rate, const char* totalTime = "10.0004s") {
    return fmt::format("sysbench 1.0.20 (using system LuaJIT 2.1.0-beta3)\n\nRunning the test with following options:\n"
                       "Number of threads: 1\n\nThreads started!\n\n{}\n\nGeneral statistics:\n    total time:    {}\n"
                       "    total number of events:    10000\n\nLatency (ms):\n    min:  0.79\n    avg:  0.80\n\n"
                       "Threads fairness:\n    events (avg/stddev):  10000.0000/0.00\n"
                       "    execution time (avg/stddev):   9.9981/0.00\n\n",
                       rate, totalTime);
}

TEST(PastedBenchmarks, SysbenchGivesARateAndNeverItsFixedTime) {
    const std::string slow = sysbenchReport("CPU speed:\n    events per second:   999.90");
    const std::string fast = sysbenchReport("CPU speed:\n    events per second:  1250.25");
    EXPECT_THAT(describedSets("Battery:\n" + slow + "Mains:\n" + fast),
                ElementsAre("Battery: 1 x 999.9 events/s up", "Mains: 1 x 1250.25 events/s up"));
    EXPECT_THAT(describedSets(slow + "real 10.01\n" + slow + "real 10.01\n"),
                ElementsAre("runs: 2 x 999.9 events/s up"));
    EXPECT_THAT(describedSets(slow + replaceAll(fast, "threads: 1", "threads: 2")),
                ElementsAre("--threads=1: 1 x 999.9 events/s up", "--threads=2: 1 x 1250.25 events/s up"));
    EXPECT_THAT(describedSets(sysbenchReport("", "25.0000s")), ElementsAre("runs: 1 x 400 events/s up"));
    EXPECT_THAT(describedSets("transactions:  4296   (427.24 per sec.)\nThroughput:\n events/s (eps):  427.2428\n"),
                ElementsAre("runs: 1 x 427.24 events/s up"));
    EXPECT_THAT(
        describedSets("- Before: 64.00 MB transferred (20.50 MB/sec)\n- After: 64.00 MB transferred (30.50 MB/sec)\n"),
        ElementsAre("Before: 1 x 20.5 MiB/s up", "After: 1 x 30.5 MiB/s up"));
    EXPECT_THAT(errorOf([] { pastedSets("total time: 10.0004s\ntotal time: 10.0006s\ntotal time: 10.0002s\n"); }),
                HasSubstr("events per second"));
}

TEST(PastedBenchmarks, StressNgIsReadInEachOfItsForms) {
    for (const char* text :
         {"stress-ng: info:  [7] cpu   18420   20.00   79.97   0.02   921.00   230.28\n",
          "stress-ng: metrc: [7] cpu   18420   20.00   79.97   0.02   921.00   230.28   99.95   5632\n",
          "> stress-ng: metrc: [7] cpu   18420   20.00   79.97\n> 0.02   921.00   230.28\n",
          "stressor   bogo ops real time  usr time  sys time   bogo ops/s   bogo ops/s\n"
          "  (secs)  (secs)  (secs)  (real time) (usr+sys time)\ncpu  18420  20.00  79.97  0.02  921.00  230.28\n"}) {
        EXPECT_THAT(describedSets(text), ElementsAre("cpu: 1 x 921 bogo ops/s up")) << text;
    }
}

TEST(PastedBenchmarks, HyperfinesReportIsReadInEachOfItsForms) {
    const std::string report = pastedFile("real/hyperfine.txt");
    EXPECT_THAT(describedSets(report), ElementsAre("sleep 0.1: 3 x 0.1022 s"));
    EXPECT_THAT(describedSets(replaceAll(replaceAll(report, "±", "+/-"), " 1:", " #1:")),
                ElementsAre("sleep 0.1: 3 x 0.1022 s"));
    EXPECT_THAT(describedSets("Old:\n" + report + "New:\n" + replaceAll(report, " ms", " µs")),
                ElementsAre("sleep 0.1, Old: 3 x 0.1022 s", "sleep 0.1, New: 3 x 0.0001022 s"));
    EXPECT_THAT(describedSets(report + report),
                ElementsAre("sleep 0.1, block 1: 3 x 0.1022 s", "sleep 0.1, block 2: 3 x 0.1022 s"));
    EXPECT_THAT(describedSets("Benchmark 1: make\n  Time (abs ≡):   1.395 s   [User: 1.795 s, System: 0.092 s]\n"),
                ElementsAre("make: 1 x 1.395 s"));
    EXPECT_THAT(pastedSets(replaceAll(report, "3 runs", "")).at(0).notes, Contains(HasSubstr("counts as one run")));
}

TEST(PastedBenchmarks, RunsInAnotherUnitAreConverted) {
    EXPECT_THAT(describedSets("Benchmark  Time  CPU  Iterations\nBM_A  500 us  4 us  100\nBM_A  1.5 ms  4 ms  100\n"),
                ElementsAre("BM_A: 2 x 1000 µs"));
}

TEST(PastedBenchmarks, APlainColumnIsFoundInAMailOrAFence) {
    for (const char* text :
         {"I measured 3 runs:\n```\n$ ./bench\n1\n2\n6\n```\nWhy 6?\n", "You wrote 4 lines:\n> 1\n> 2\n> 6\n"}) {
        EXPECT_THAT(pastedSets(text).at(0).values, ElementsAre(1, 2, 6)) << text;
    }
}

TEST(PastedBenchmarks, HeadingsSplitAPlainColumn) {
    for (const char* text :
         {"Before:\n1 s\n2 s\n6 s\n\nAfter:\n4 s\n", "### Before\n1 s\n2 s\n6 s\n### After\n4 s\n",
          "**Before**\n```\n1s\n2s\n6s\n```\n**After**\n```\n4 s\n```\n",
          "> Before:\n> 1 s\n> 2 s\n> 6 s\n> After:\n> 4 s\n", "seconds\nBefore:\n1\n2\n6\nAfter:\n4\n"}) {
        const auto sets = pastedSets(text);
        ASSERT_THAT(mapped(sets, &NumberSet::name), ElementsAre("Before", "After")) << text;
        EXPECT_THAT(sets[0].values, ElementsAre(1, 2, 6)) << text;
        EXPECT_THAT(sets[1].values, ElementsAre(4)) << text;
        EXPECT_EQ(sets[1].unit, "s") << text;
    }
    EXPECT_THAT(pastedSets("## Run 1\n1\n## Run 2\n2\n## Run 3\n6\n").at(0).values, ElementsAre(1, 2, 6));
    EXPECT_THAT(errorOf([] { pastedSets("Before:\n1\n2\n3\nAfter:\n4\noops\n5\n"); }), HasSubstr("runs:7: 'oops'"));
}

TEST(PastedBenchmarks, ACipherIsTheSameInEachReleasesSpelling) {
    EXPECT_THAT(
        describedSets("Before:\ntype 16 bytes\naes-256-gcm 100.00k\nAfter:\ntype 16 bytes\nAES-256-GCM 90.00k\n"),
        ElementsAre("aes-256-gcm, 16 bytes, Before: 1 x 100 kB/s up", "aes-256-gcm, 16 bytes, After: 1 x 90 kB/s up"));
}

} // namespace
} // namespace turboscope
