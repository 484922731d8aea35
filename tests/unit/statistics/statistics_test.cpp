#include "statistics/statistics.h"

#include "support/files.h"

#include <random>

namespace turboscope {
namespace {

using Values = std::vector<double>;

std::string verdictOf(const NumberSet& baseline, const NumberSet& other) {
    return verdict(baseline, other, welchDifference(baseline.values, other.values));
}

TEST(Summarize, GivesTheTrueMedianAndStudentsInterval) {
    const Summary summary = summarize(Values{4, 1, missing, 3, 2});
    EXPECT_EQ(summary.count, 4U);
    EXPECT_EQ(summary.min, 1);
    EXPECT_EQ(summary.max, 4);
    EXPECT_EQ(summary.median, 2.5);
    EXPECT_EQ(summary.mean, 2.5);
    EXPECT_NEAR(summary.stddev, 1.290994, 1e-6);
    EXPECT_NEAR(summary.margin, 3.182446 * 1.290994 / 2, 1e-5);
}

TEST(Summarize, LeavesMissingWhatTooFewValuesCannotGive) {
    EXPECT_FALSE(known(summarize({}).mean));
    EXPECT_EQ(summarize(Values{7}).median, 7);
    EXPECT_FALSE(known(summarize(Values{7}).stddev));
    EXPECT_THROW(summarize(Values{1, 2}, 100), UsageError);
}

TEST(Summarize, KeepsItsDigitsFarFromZero) {
    EXPECT_EQ(summarize(Values(7, 0.1)).stddev, 0);
    EXPECT_DOUBLE_EQ(summarize(Values{1e12 + 1, 1e12 + 2, 1e12 + 3}).stddev, 1);
}

TEST(Welch, AgreesWithRsTestOfStudentsSleepData) {
    const Values first{0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0};
    const Values second{1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4};
    const Difference result = welchDifference(first, second);
    EXPECT_NEAR(result.difference - result.margin, -0.2054832, 1e-7);
    EXPECT_NEAR(result.difference + result.margin, 3.3654832, 1e-7);
    EXPECT_FALSE(result.significant);
}

TEST(Welch, HandlesNoVarianceAndSingleRuns) {
    EXPECT_TRUE(welchDifference(Values{1, 1}, Values{2, 2}).significant);
    EXPECT_FALSE(welchDifference(Values{1, 1}, Values{1, 1}).significant);
    EXPECT_NEAR(welchDifference(Values{1, 1}, Values{1, 2, 3}).margin, summarize(Values{1, 2, 3}).margin, 1e-9);
    const Difference single = welchDifference(Values{1}, Values{2, 4});
    EXPECT_EQ(single.percent, 200);
    EXPECT_FALSE(known(single.margin));
    EXPECT_FALSE(single.significant);
}

TEST(Welch, ManyEqualArmsTogetherRaiseFewFalseAlarms) {
    constexpr int trials = 1000;
    constexpr std::size_t comparisons = 8;
    std::mt19937 random(1);
    const auto arm = [&] {
        Values values(10);
        std::generate(values.begin(), values.end(), [&] { return std::normal_distribution(10.0, 1.0)(random); });
        return values;
    };
    int corrected = 0;
    int uncorrected = 0;
    for (int trial = 0; trial < trials; ++trial) {
        const Values baseline = arm();
        std::vector<Values> others(comparisons);
        std::generate(others.begin(), others.end(), arm);
        const auto alarms = [&](std::size_t count) {
            return static_cast<int>(std::any_of(others.begin(), others.end(), [&](const Values& other) {
                return welchDifference(baseline, other, 95, count).significant;
            }));
        };
        corrected += alarms(comparisons);
        uncorrected += alarms(1);
    }
    EXPECT_LT(corrected, 0.06 * trials);
    EXPECT_GT(uncorrected, 0.15 * trials);
}

TEST(Welch, GivesThePublishedChangesOfTheScalingStudy) {
    for (const auto& [before, after, percent] : {std::tuple(4242.33, 4239.69, "-0.06"),
                                                 {2376.4433, 2340.47, "-1.51"},
                                                 {1581.3033, 1430.1733, "-9.56"},
                                                 {1394.8033, 1348.0533, "-3.35"},
                                                 {1365.8067, 1315.87, "-3.66"},
                                                 {1350.23, 1313.2667, "-2.74"},
                                                 {1346.2267, 1306.0733, "-2.98"}}) {
        EXPECT_EQ(formatFixed(welchDifference(Values{before}, Values{after}).percent, 2), percent);
    }
}

TEST(Verdict, SaysFasterOnlyOfTimesAndRatesWithADirection) {
    const Difference fall{-0.347, 0.0218, -2.735, 0.172, true};
    const auto words = [&](const char* unit, Better better) {
        return verdict({"C1", {}, unit, better}, {"C2", {}, unit, better}, fall);
    };
    EXPECT_EQ(words("s", Better::Lower), "C2 is 2.7% ± 0.2% faster than C1");
    EXPECT_EQ(words("ns/call", Better::Lower), "C2 is 2.7% ± 0.2% faster than C1");
    EXPECT_EQ(words("ops/s", Better::Higher), "C2 is 2.7% ± 0.2% slower than C1");
    EXPECT_EQ(words("J", Better::Lower), "C2 is 2.7% ± 0.2% lower than C1");
    EXPECT_EQ(words("s", Better::Unknown), "C2 is 2.7% ± 0.2% lower than C1");
}

TEST(Verdict, SaysWhatCouldNotHaveShown) {
    EXPECT_EQ(verdict({}, {}, {0.1, 0.14, 1, 1.42, false}), "no difference found (within ±1.4%)");
    EXPECT_EQ(verdictOf({"a", {1}}, {"b", {2}}), "too few runs to compare");
    EXPECT_EQ(verdictOf({"a", {1, 1}}, {"b", {1, 1}}), "no difference: every run gave the same value");
}

TEST(Verdict, ShowsAMarginAsZeroOnlyIfItIs) {
    EXPECT_EQ(sizeOf({1, 1e-13, 12.34, 1e-12, true}, ""), "12.340% ± 0.001%");
    EXPECT_EQ(sizeOf({1, 0, 12.34, 0, true}, ""), "12.3% ± 0%");
    EXPECT_EQ(sizeOf({.difference = 123456, .margin = 0.2}, "W"), "123456 W ± 1 W");
    EXPECT_EQ(verdict({}, {}, {0, 1e-13, 0, 1e-12, false}), "no difference found (within ±0.000000001%)");
}

TEST(Verdict, UsesTheUnitWhereTheBaselineIsZero) {
    EXPECT_EQ(verdictOf({"a", {0, 0, 0}, "W"}, {"b", {4.9, 5, 5.1}, "W"}), "b is 5.0 W ± 0.2 W higher than a");
}

} // namespace
} // namespace turboscope
