#include "experiment/checkup/run/steps_down.h"

#include <gmock/gmock.h>

#include <random>

namespace turboscope {
namespace {

/// Two minutes at four points a second. Each point is the mean of its interval, with noise.
std::vector<SustainedPoint> traceOf(const std::function<double(double)>& mhzAt, double noiseShare = 0,
                                    unsigned seed = 1) {
    std::mt19937 random(seed);
    std::uniform_real_distribution<double> noise(-1, 1);
    std::vector<SustainedPoint> points;
    for (int i = 1; i <= 480; ++i) {
        Mean mhz;
        for (int slice = 0; slice < 10; ++slice) {
            mhz.add(mhzAt((i - (slice + 0.5) / 10) / 4));
        }
        points.push_back({.atS = i / 4.0, .mhzByGroup = {mhz.value() * (1 + noiseShare * noise(random))}});
    }
    return points;
}

TEST(StepsDown, AStepIsFoundAtItsTimeWhateverTheNoise) {
    for (unsigned seed = 0; seed < 40; ++seed) {
        const double atS = 1.3 + 2.9 * seed;
        const auto steps = findStepsDown(traceOf([&](double s) { return s < atS ? 4900 : 4400; }, 0.015, seed));
        ASSERT_EQ(steps.size(), 1U) << atS;
        EXPECT_NEAR(steps[0].step.atS, atS, 0.3);
        EXPECT_NEAR(steps[0].step.fromMhz, 4900, 75);
        EXPECT_NEAR(steps[0].step.toMhz, 4400, 75);
        EXPECT_FALSE(steps[0].step.gradual);
    }
}

TEST(StepsDown, NoiseADipAndAPeakAreNoSteps) {
    for (unsigned seed = 0; seed < 20; ++seed) {
        EXPECT_THAT(findStepsDown(traceOf([](double) { return 4000; }, 0.03, seed)), testing::IsEmpty()) << seed;
    }
    EXPECT_THAT(findStepsDown(traceOf([](double s) { return s > 40 && s < 60 ? 3000 : 4000; })), testing::IsEmpty());
    EXPECT_THAT(findStepsDown(traceOf([](double s) { return s > 40 && s < 60 ? 4500 : 4000; })), testing::IsEmpty());
}

TEST(StepsDown, TwoStepsAreToldApart) {
    const auto steps =
        findStepsDown(traceOf([](double s) { return 4000 - 600 * (s > 8 ? 1 : 0) - 700 * (s > 70 ? 1 : 0); }, 0.005));
    ASSERT_EQ(steps.size(), 2U);
    EXPECT_NEAR(steps[0].step.atS, 8, 0.3);
    EXPECT_NEAR(steps[1].step.atS, 70, 0.3);
    EXPECT_NEAR(steps[1].step.fromMhz, 3400, 20);
}

TEST(StepsDown, ASlideAfterAStepHasItsOwnStart) {
    const auto steps =
        findStepsDown(traceOf([](double s) { return s < 10 ? 4000 : 3300 - 10 * std::max(s - 60, 0.0); }, 0.002));
    ASSERT_EQ(steps.size(), 2U);
    EXPECT_TRUE(steps[1].step.gradual);
    EXPECT_NEAR(steps[1].step.atS, 61, 2);
    EXPECT_NEAR(steps[1].step.toMhz, 2710, 20);
}

TEST(StepsDown, ASteepSlideIsOneStep) {
    for (unsigned seed = 0; seed < 20; ++seed) {
        const auto heated = [](double s) { return s < 8 ? 3350 : 2000 + 1350 * std::exp((8 - s) / 8); };
        const auto steps = findStepsDown(traceOf(heated, 0.004, seed));
        ASSERT_EQ(steps.size(), 1U) << seed;
        EXPECT_TRUE(steps[0].step.gradual);
        EXPECT_NEAR(steps[0].step.atS, 8, 1);
    }
}

TEST(StepsDown, HolesAndShortTracesAreHarmless) {
    const auto holed = traceOf([](double s) { return (s > 20 && s < 25) ? missing : 4000.0F; });
    EXPECT_THAT(findStepsDown(holed), testing::IsEmpty());
    const auto stepped = traceOf([](double s) { return s < 1 ? 4000 : 3000; });
    for (std::size_t count = 0; count < 12; ++count) {
        EXPECT_LE(findStepsDown(std::span(stepped).first(count)).size(), count < 8 ? 0U : 1U) << count;
    }
}

TEST(StepsDown, TheLongTermLimitBindsSoonerAfterEarlierWork) {
    EXPECT_NEAR(secondsUntilLongTermLimit(15, 28, 44, 2), 10.4, 0.05);
    EXPECT_NEAR(secondsUntilLongTermLimit(15, 28, 44, 12), 2.8, 0.05);
    EXPECT_EQ(secondsUntilLongTermLimit(15, 28, 44, 20), 0);
    EXPECT_FALSE(known(secondsUntilLongTermLimit(15, 28, 15, 2)));
}

} // namespace
} // namespace turboscope
