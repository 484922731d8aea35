#include "experiment/plan/metric.h"
#include "experiment/results/result.h"
#include "support/files.h"

#include <map>

namespace turboscope {
namespace {

struct MetricCase {
    std::string pattern;
    std::string output;
    double value;
};

double valueOf(const std::string& pattern, const std::string& output) {
    return findMetric(pattern, output).value;
}

void expectMetrics(const std::vector<MetricCase>& cases) {
    for (const auto& [pattern, output, value] : cases) {
        EXPECT_DOUBLE_EQ(valueOf(pattern, output), value) << pattern << " on " << output;
    }
}

std::string metricError(const std::string& pattern, const std::string& output) {
    return errorOf([&] { findMetric(pattern, output); });
}

/// The values of runs that print these rates in turn.
std::vector<double> ratesIn(const std::string& unit, const Strings& rates, const std::string& pattern = "rate (.*)") {
    Result result{{.metric = pattern, .unit = unit}};
    std::vector<double> values;
    for (const std::string& rate : rates) {
        Run run;
        takeMetric(result, "rate " + rate, run);
        values.push_back(run.value);
        result.runs.push_back(run);
    }
    return values;
}

auto areClose(const std::vector<double>& values) {
    return testing::Pointwise(testing::DoubleNear(1e-6), values);
}

TEST(Metric, PicksTheFirstGroupOnTheLastMatchingLine) {
    EXPECT_EQ(valueOf(R"(pass \d: (\S+))", "pass 1: 5\r\npass 2: 7.5k\r\ndone\n"), 7.5);
    EXPECT_EQ(valueOf(R"(\d+ fps)", "1 of 3\r60 fps"), 60);
    EXPECT_EQ(valueOf(R"(a1=(\d)|b1=(\d))", "b1=4"), 4);
    EXPECT_FALSE(known(valueOf("score (.*)", "score unknown")));
    EXPECT_EQ(valueOf(R"(^\w*\d)", std::string(300000, 'x') + '1'), 1);
    EXPECT_THAT(errorOf([] { valueOf("(", ""); }), testing::HasSubstr("not a regular expression"));
}

TEST(Metric, ReadsNumbersAsProgramsPrintThem) {
    for (const auto& [text, value] : std::map<std::string, double>{{"1,234,567.5", 1234567.5},
                                                                   {"1.234.567,5", 1234567.5},
                                                                   {"1.234.567", 1234567},
                                                                   {"1,234.5", 1234.5},
                                                                   {"1234,567", 1234.567},
                                                                   {"0,125", 0.125},
                                                                   {"2,5 s", 2.5},
                                                                   {"1.250", 1.25},
                                                                   {"-3e-2", -0.03},
                                                                   {".5", 0.5},
                                                                   {"12.", 12},
                                                                   {"10-20", 10},
                                                                   {"1:02.50", 62.5},
                                                                   {"1:00:05", 3605}}) {
        EXPECT_DOUBLE_EQ(valueOf("= (.*)", "x = " + text), value) << text;
    }
    EXPECT_FALSE(known(valueOf(".*", "1,2,3")));
    EXPECT_THAT(errorOf([] { valueOf(".*", "1,234"); }), testing::HasSubstr("LC_ALL=C"));
    EXPECT_THAT(errorOf([] { valueOf(".*", "-123,456"); }), testing::HasSubstr("LC_ALL=C"));
}

TEST(Metric, ReadsEverySpellingThatCompareReads) {
    expectMetrics({{R"(real\s+(.*))", "real\t0m0.202s", 0.202},
                   {R"(real\s+(.*))", "real\t0m0,202s", 0.202},
                   {"=(.*)", "=1m2.500s", 62.5},
                   {"=(.*)", "=1h 2min 3s", 3723},
                   {"=(.*)", "=1'234.5", 1234.5},
                   {"=(.*)", "=1 234 567", 1234567},
                   {"=(.*)", "=1\u202F234,5", 1234.5},
                   {"=(.*)", "=1_234_567", 1234567},
                   {"=(.*)", "=−3.5", -3.5},
                   {"=(.*)", "=１２．５", 12.5},
                   {"=(.*)", "=5 ms (3 runs)", 5}});
}

TEST(Metric, ReadsAllOfANumberThatThePatternCuts) {
    expectMetrics({{"([0-9.]+) ops", "1,234,567 ops", 1234567},
                   {"([0-9.]+) ops", "1.5e+06 ops", 1.5e6},
                   {"([0-9.]+) ops", "12,75 ops", 12.75},
                   {"([0-9.]+) ops", "-5.5 ops", -5.5},
                   {"([0-9.]+) ops", "−5.5 ops", -5.5},
                   {R"(.*(\d+) ops)", "1234 ops", 1234},
                   {R"(rate (\d+))", "rate 12.5", 12.5},
                   {"([0-9.]+)s$", "real 1m2.5s", 62.5},
                   {"([0-9.]+)elapsed", "0.1system 1:02.50elapsed", 62.5},
                   {R"(rate (\d+))", std::string(1992, ' ') + "rate 1234567", 1234567}});
}

TEST(Metric, KeepsApartFieldsThatThePatternSeparates) {
    expectMetrics({{R"(^\d+,(\d+))", "7,125,3", 125},
                   {R"((\d+)$)", "1,2,3", 3},
                   {R"(^(\d+) \d+)", "100 200", 100},
                   {R"(threads \d+ (\d+))", "threads 4 567", 567},
                   {R"((\d+)$)", "p99 125", 125},
                   {R"((\d+)$)", "aes-128", 128},
                   {R"(cpu \d:(\d+))", "cpu 1:25", 25},
                   {"([0-9.]+)k$", "AES-128-CBC  1234.56k", 1234.56}});
}

TEST(Metric, StopsWhereTheNumberIsUnclear) {
    EXPECT_THAT(metricError("p99=[0-9.]+", "p99=12.5"), testing::HasSubstr("'p99=12.5', which holds several numbers"));
    EXPECT_THAT(metricError("latency (.*)", "latency p99 12.5"), testing::HasSubstr("several numbers"));
    EXPECT_THAT(metricError("rate (.*)", "rate 10 20"), testing::HasSubstr("several numbers"));
    EXPECT_THAT(metricError(R"((\d+) ops)", "1 234 567 ops"), testing::HasSubstr("only '567' of '1 234 567'"));
    EXPECT_THAT(metricError(R"((\d+) ops)", "1,234 ops"), testing::HasSubstr("LC_ALL=C"));
}

TEST(Metric, SearchesTheOutputAsATerminalShowsIt) {
    const std::string green = "rate \x1b[1;32m1500\x1b(B\x1b[0m\n\x1b]0;title 7\a\x1b[2K\n";
    expectMetrics({{"rate (.*)", green, 1500},
                   {"rate ([0-9.]+)", green, 1500},
                   {R"(\d+)", green, 1500},
                   {R"(\x1b\[1;32m(\d+))", green, 1500}});
    EXPECT_FALSE(known(findMetric(R"(\d+)", "\x1b[32mdone\x1b[0m").value));
    EXPECT_FALSE(known(findMetric("rate (.*)", "rate \x1b[32mnone\x1b[0m").value));
}

TEST(Metric, BringsAllRunsToOneScale) {
    EXPECT_THAT(ratesIn("ms", {"1.2s", "900ms", "1m0.5s"}), areClose({1200, 900, 60500}));
    EXPECT_THAT(ratesIn("seconds", {"900 ms", "1.2 s"}, "([0-9.]+)"), areClose({0.9, 1.2}));
    EXPECT_THAT(ratesIn("ops/s", {"950k", "1.2M", "900"}), areClose({950e3, 1.2e6, 900}));
    EXPECT_THAT(ratesIn("MB/s", {"1.1 GB/s", "950 MB/s"}), areClose({1100, 950}));
    EXPECT_THAT(ratesIn("kB/s", {"1234.5k", "1.5M"}), areClose({1234.5, 1500}));
    EXPECT_THAT(ratesIn("", {"900ms", "1.2s"}), areClose({900, 1200}));
    EXPECT_THAT(ratesIn("ms", {"900", "950"}), areClose({900, 950}));
    EXPECT_THAT(ratesIn("", {"1 error", "2 errors", "3 keys"}), areClose({1, 2, 3}));
    EXPECT_THAT(errorOf([] {
                    ratesIn("", {"5 ms", "7 MB"});
                }),
                testing::HasSubstr("'ms' in the first run and with 'MB'"));
    EXPECT_THAT(errorOf([] { ratesIn("", {"5", "7 ms"}); }), testing::HasSubstr("no unit in the first run"));
}

TEST(Metric, MatchingIsBounded) {
    std::string longLines = "rate 5\n";
    for (int line = 0; line < 400; ++line) {
        longLines += std::string(1999, 'x') + '\n';
    }
    expectMetrics({{R"(.*rate (\d+))", longLines, 5}});
    EXPECT_THAT(metricError(R"(((\d+,?)+) ops)", std::string(40, '0') + "! ops"), testing::HasSubstr("takes too long"));
    EXPECT_THAT(metricError(R"((\w+\s*)+: ([0-9]+))", "compiling the whole project with optimisations enabled: yes"),
                testing::HasSubstr("takes too long"));
}

} // namespace
} // namespace turboscope
