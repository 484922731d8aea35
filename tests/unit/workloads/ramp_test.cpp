#include "os/native.h"
#include "simulator/noise.h"
#include "support/rig.h"
#include "workloads/ramp_analysis.h"

namespace turboscope {
namespace {

constexpr double madeUpCycles = 30000;
const double oneRampBin = std::pow(10, 1.0 / rampBinsPerDecade);

struct MadeUpRamp {
    std::function<double(double ms, int trial)> mhzAt;
    double lengthenedShare = 0;
    double mostLostNs = 20000; ///< By a slice that is lengthened.
    double scatter = 0.005;

    [[nodiscard]] std::vector<RampTrial> trials() const {
        std::vector<RampTrial> all(rampTrials, {.overheadNs = 35});
        for (int trial = 0; trial < rampTrials; ++trial) {
            std::vector<double>& slicesNs = all[trial].slicesNs;
            double atNs = 0;
            while (atNs < 1e6 * rampLengthMs) {
                const Noise noise = Noise(1).of(trial).of(slicesNs.size());
                const double mhz = mhzAt(atNs / 1e6, trial) * noise.between(1 - scatter, 1 + scatter);
                const double lostNs = noise.of(1).share() < lengthenedShare ? noise.of(2).between(0, mostLostNs) : 0;
                atNs += slicesNs.emplace_back(1000 * madeUpCycles / mhz + all[trial].overheadNs + lostNs);
            }
        }
        return all;
    }
    [[nodiscard]] Ramp analysed() const { return analyseRamp(trials(), madeUpCycles); }
};

auto stepAt(double stepMs) {
    return [stepMs](double ms, int /*trial*/) { return ms < stepMs ? 1000.0 : 4000.0; };
}

TEST(RampAnalysis, FindsAStepWithinOneBinThoughATenthOfTheSlicesAreLengthened) {
    for (const double stepMs : {0.5, 1.2, 5.0, 17.0}) {
        const Ramp ramp = MadeUpRamp{stepAt(stepMs), 0.1}.analysed();
        EXPECT_GT(ramp.reachMs, stepMs / oneRampBin);
        EXPECT_LT(ramp.reachMs, stepMs * oneRampBin);
        EXPECT_NEAR(ramp.firstMhz, 1000, 10);
        EXPECT_NEAR(ramp.finalMhz, 4000, 8);
        EXPECT_NEAR(ramp.lostMs, 0.75 * stepMs, 0.06 * stepMs);
        EXPECT_FALSE(ramp.stillRising);
        EXPECT_EQ(ramp.trials, rampTrials);
    }
}

TEST(RampAnalysis, AFlatNoisyTraceHasNoRampAndSpansTheWholeAxis) {
    const Ramp ramp = MadeUpRamp{.mhzAt = stepAt(0), .lengthenedShare = 0.1, .scatter = 0.03}.analysed();
    EXPECT_FALSE(known(ramp.reachMs));
    EXPECT_FALSE(known(ramp.lostMs));
    EXPECT_FALSE(ramp.stillRising);
    EXPECT_LT(ramp.points.front().atMs, 0.012);
    EXPECT_GT(ramp.points.back().atMs, 90);
    EXPECT_TRUE(std::ranges::is_sorted(ramp.points, {}, &RampPoint::atMs));
    EXPECT_THAT(mapped(ramp.points, &RampPoint::mhz), Each(testing::DoubleNear(4000, 120)));
}

TEST(RampAnalysis, AClockThatWandersByAFewPercentHasNoRamp) {
    for (const double phaseByTrial : {0.0, 1.0}) {
        for (const double periodMs : {3.0, 40.0, 200.0}) {
            const Ramp ramp = MadeUpRamp{[&](double ms, int trial) {
                                  return 3000 * (1 - 0.04 * std::cos(6.283 * ms / periodMs + phaseByTrial * trial));
                              }}.analysed();
            EXPECT_FALSE(known(ramp.reachMs) || ramp.stillRising) << periodMs;
        }
    }
}

TEST(RampAnalysis, WanderAfterARampDoesNotPutItsEndLater) {
    const Ramp ramp = MadeUpRamp{[](double ms, int trial) {
                          return stepAt(2)(ms, trial) * (ms > 20 && ms < 50 ? 0.94 : 1);
                      }}.analysed();
    EXPECT_NEAR(ramp.reachMs, 2, 0.25);
    EXPECT_NEAR(ramp.lostMs, 1.5, 0.12);
}

TEST(RampAnalysis, ADipAfterTheClockIsUpIsNoRamp) {
    const auto dip = [](double ms) { return ms > 10 && ms < 20 ? 0.85 : 1; };
    EXPECT_FALSE(known(MadeUpRamp{[&](double ms, int) { return 4200 * dip(ms); }}.analysed().reachMs));
    EXPECT_NEAR(MadeUpRamp{[&](double ms, int trial) { return stepAt(2)(ms, trial) * dip(ms); }}.analysed().reachMs, 2,
                0.25);
}

TEST(RampAnalysis, AnotherProgramsTimeSlicesAreNoRamp) {
    std::vector<RampTrial> trials = MadeUpRamp{stepAt(0)}.trials();
    for (RampTrial& trial : trials) {
        trial.slicesNs[100] += 3e6;
    }
    const Ramp ramp = analyseRamp(trials, madeUpCycles);
    EXPECT_FALSE(known(ramp.reachMs));
    EXPECT_THAT(mapped(ramp.points, &RampPoint::mhz), Each(testing::DoubleNear(4000, 40)));
}

TEST(RampAnalysis, DropsTheFirstSlice) {
    const Ramp ramp = MadeUpRamp{[](double ms, int /*trial*/) { return ms == 0 ? 1440.0 : 1500.0; }}.analysed();
    EXPECT_NEAR(ramp.points.front().mhz, 1500, 8);
    EXPECT_NEAR(ramp.firstMhz, 1500, 8);
}

TEST(RampAnalysis, SaysWhenTheClockIsStillRising) {
    const Ramp ramp = MadeUpRamp{[](double ms, int /*trial*/) { return 1000 + 15 * ms; }}.analysed();
    EXPECT_TRUE(ramp.stillRising);
    EXPECT_NEAR(ramp.finalMhz, 1000 + 15 * ramp.points.back().atMs, 20);
    EXPECT_FALSE(MadeUpRamp{stepAt(55)}.analysed().stillRising);
}

TEST(RampAnalysis, GivesNoFigureFromTooLittle) {
    EXPECT_THAT(errorOf([] { analyseRamp({}, madeUpCycles); }), HasSubstr("interrupted"));
    const std::vector<RampTrial> starved(rampTrials, {.slicesNs = {1e4, 1e4, 1e4, 1e4, 1e8}});
    EXPECT_THAT(errorOf([&] { analyseRamp(starved, madeUpCycles); }), HasSubstr("interrupted"));
}

/// Whether there is a ramp, and at which clock, is up to the host.
TEST(RealRamp, GivesACurve) {
    Ramp ramp;
    for (int tries = 0; tries < 10 && ramp.points.empty(); ++tries) {
        try {
            ramp = measureRamp(*nativeOs(), *affinityOf(0).rbegin(), [] { return false; }).value();
        } catch (const Error& error) {
            ASSERT_THAT(error.what(), HasSubstr("interrupted"));
        }
    }
    EXPECT_EQ(ramp.trials, rampTrials);
    EXPECT_THAT(mapped(ramp.points, &RampPoint::mhz), Each(testing::Gt(0)));
    EXPECT_GT(ramp.finalMhz, 0);
    EXPECT_EQ(known(ramp.reachMs), known(ramp.lostMs));
}

TEST(RealRamp, StopsWhenCancelledAndRefusesACpuThatIsNotThere) {
    int asked = 0;
    EXPECT_FALSE(measureRamp(*nativeOs(), *affinityOf(0).begin(), [&] { return ++asked > 1; }));
    EXPECT_THAT(errorOf([] { measureRamp(*nativeOs(), 8191, [] { return false; }); }), HasSubstr("would not pin"));
}

Ramp simulatedRampOf(Rig& rig, int cpu) {
    return measureRamp(rig.os, cpu, [] { return false; }).value();
}

TEST(SimulatedRamp, EachModelHasItsOwnAndEndsAtWhatOneCoreGets) {
    for (const auto& [model, cpu, reachMs, firstMhz, finalMhz] : {std::tuple("desktop", 4, 4.8, 800, 5400),
                                                                  {"desktop", 16, 3.4, 800, 4200},
                                                                  {"x3d", 18, 1.9, 545, 5700},
                                                                  {"laptop", 0, 12, 400, 5000}}) {
        Rig rig(model);
        const double startS = rig.os.steadyS();
        const Ramp ramp = simulatedRampOf(rig, cpu);
        EXPECT_NEAR(ramp.reachMs, reachMs, 0.06 * reachMs) << model;
        EXPECT_NEAR(ramp.firstMhz, firstMhz, 1) << model;
        EXPECT_NEAR(ramp.finalMhz, finalMhz, 0.006 * finalMhz) << model;
        EXPECT_NEAR(rig.os.steadyS() - startS, rampTakesS, 0.3);
    }
}

TEST(SimulatedRamp, FollowsTheSettings) {
    const auto under = [](const Strings& changes) {
        Rig rig("desktop");
        for (const std::string& change : changes) {
            rig.changer.set(parseChange(change));
        }
        return simulatedRampOf(rig, 4);
    };
    EXPECT_FALSE(known(under({"governor=performance"}).reachMs));
    const Ramp fixed = under({"max-mhz=3000", "min-mhz=3000"});
    EXPECT_FALSE(known(fixed.reachMs));
    EXPECT_NEAR(fixed.finalMhz, 3000, 20);
    EXPECT_NEAR(under({"turbo=off"}).finalMhz, 3400, 20);
    EXPECT_GT(under({"epp=balance_power"}).reachMs, 2 * under({}).reachMs);
}

} // namespace
} // namespace turboscope
