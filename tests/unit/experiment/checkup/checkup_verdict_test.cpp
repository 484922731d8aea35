#include "checkup_rig.h"

namespace turboscope {
namespace {

/// A check-up that has measured nothing, of a machine that a test can then change.
Checkup emptyCheckup(const std::function<void(Machine&)>& change = [](Machine&) {}) {
    CheckupRig rig("x3d");
    Checkup checkup = beginCheckup({rig.os, {}}, {});
    auto machine = std::make_shared<Machine>(*checkup.machine);
    change(*machine);
    checkup.machine = machine;
    return checkup;
}

LoadReading turnsBetween(double lowMhz, double highMhz) {
    return {.cpus = {16}, .mhz = (lowMhz + highMhz) / 2, .lowMhz = lowMhz, .highMhz = highMhz};
}

SustainedPart loadFalling(double fromMhz, double toMhz, int seconds = 120) {
    SustainedPart part;
    for (int i = 1; i <= 4 * seconds; ++i) {
        part.points.push_back({.atS = i / 4.0, .mhzByGroup = {i < 2 * seconds ? fromMhz : toMhz}});
    }
    return part;
}

TEST(CheckupVerdict, PartsThatDidNotRunStillHaveTheirKeys) {
    const CheckupVerdict verdict = judgeCheckup(emptyCheckup());
    EXPECT_EQ(verdict.headline, "Nothing was measured.");
    for (const PartVerdict& part : verdict.parts) {
        EXPECT_EQ(part.state(), PartState::NotRun);
        ASSERT_FALSE(part.figures.empty());
        EXPECT_TRUE(std::ranges::none_of(part.figures, known, &PartFigure::value)) << part.title;
    }
    EXPECT_EQ(verdict.find(Part::Sustained)->figures.front().key, "mhz");
    EXPECT_EQ(verdict.find(Part::Latency)->figures.front().key, "median_ns");
}

TEST(CheckupVerdict, TheRatingIsReachedWithinOneAndAHalfPercent) {
    Checkup checkup = emptyCheckup();
    checkup.oneCore = OneCorePart{.best = turnsBetween(5500, 5620), .ratedMhz = 5700};
    EXPECT_EQ(verdictOn(checkup, Part::OneCore).grade, Grade::AsExpected);
    checkup.oneCore = OneCorePart{.best = turnsBetween(5500, 5600), .ratedMhz = 5700};
    EXPECT_EQ(verdictOn(checkup, Part::OneCore).grade, Grade::CouldBeBetter);
    EXPECT_EQ(judgeCheckup(checkup).headline, "It stays 100 MHz below its rated clock.");
    checkup.oneCore = OneCorePart{.best = turnsBetween(5500, 5600)};
    EXPECT_EQ(verdictOn(checkup, Part::OneCore).grade, Grade::Measured);
}

TEST(CheckupVerdict, ADropUnderVectorsIsClaimedOnlyIfEveryTurnShowsIt) {
    Checkup checkup = emptyCheckup();
    checkup.vector =
        VectorPart{{{0, turnsBetween(3000, 3400)}, {256, turnsBetween(2900, 3100)}}, "this CPU has no AVX-512"};
    EXPECT_EQ(verdictOn(checkup, Part::Vector).figure, "no drop");
    EXPECT_THAT(verdictOn(checkup, Part::Vector).summary,
                testing::HasSubstr("512-bit work was not run: this CPU has no AVX-512."));
    checkup.vector = VectorPart{{{0, turnsBetween(3690, 3710)}, {512, turnsBetween(3590, 3610)}}};
    EXPECT_EQ(verdictOn(checkup, Part::Vector).figure, "100 MHz lower");
    EXPECT_EQ(verdictOn(checkup, Part::Vector).state(), PartState::Ok);
}

TEST(CheckupVerdict, AClockThatStaysLowForAWholeTrialIsASlowRamp) {
    Checkup checkup = emptyCheckup();
    checkup.ramp = RampPart{{{0, 16, {.firstMhz = 1400, .finalMhz = 1400}}}};
    checkup.oneCore = OneCorePart{.best = turnsBetween(1400, 1410)};
    EXPECT_EQ(verdictOn(checkup, Part::Ramp).figure, "no ramp seen");
    checkup.oneCore = OneCorePart{.best = turnsBetween(5600, 5700)};
    EXPECT_EQ(verdictOn(checkup, Part::Ramp).figure, "over 100 ms");
    EXPECT_EQ(verdictOn(checkup, Part::Ramp).state(), PartState::Attention);
}

TEST(CheckupVerdict, AGuestIsNotBlamedForItsHostsClock) {
    for (const bool guest : {false, true}) {
        Checkup checkup = emptyCheckup([&](Machine& machine) { machine.virtualMachine = guest; });
        checkup.sustained = loadFalling(3200, 2800);
        EXPECT_EQ(verdictOn(checkup, Part::Sustained).grade, guest ? Grade::Measured : Grade::CouldBeBetter);
        EXPECT_EQ(figureIn(verdictOn(checkup, Part::Sustained), "mhz"), 2800);
        EXPECT_EQ(figureIn(verdictOn(checkup, Part::Sustained), "peak_mhz"), 3200);
    }
}

TEST(CheckupVerdict, AClockThatIsLowFromTheStartGetsNoAllClear) {
    const auto gradeAt = [](double mhz, const Diagnosis& found) {
        Checkup checkup = emptyCheckup(); // Its base clock is 4200 MHz, and it has no table.
        checkup.sustained.emplace(loadFalling(mhz, mhz)).diagnosis = found;
        return verdictOn(checkup, Part::Sustained).grade;
    };
    const Diagnosis hot{.cause = "thermal", .fault = true};
    EXPECT_EQ(gradeAt(4600, hot), Grade::AsExpected);
    EXPECT_EQ(gradeAt(3500, hot), Grade::CouldBeBetter);
    EXPECT_EQ(gradeAt(3500, {}), Grade::Measured);
    EXPECT_EQ(gradeAt(1200, {}), Grade::CouldBeBetter);
}

TEST(CheckupVerdict, UnevenTurnsOnAllCoresAreNoAllClear) {
    Checkup checkup = emptyCheckup();
    const LoadReading steady = turnsBetween(5390, 5400);
    checkup.vector = VectorPart{{{0, steady, turnsBetween(3500, 5100)}, {256, steady, turnsBetween(2500, 4700)}}};
    EXPECT_EQ(verdictOn(checkup, Part::Vector).figure, "no drop on one core");
    EXPECT_EQ(verdictOn(checkup, Part::Vector).grade, Grade::Measured);
}

TEST(CheckupVerdict, AShortLoadGivesNoAllClear) {
    Checkup checkup = emptyCheckup();
    checkup.sustained = loadFalling(5000, 5000);
    EXPECT_EQ(verdictOn(checkup, Part::Sustained).grade, Grade::AsExpected);
    checkup.sustained = loadFalling(5000, 5000, 10);
    EXPECT_EQ(verdictOn(checkup, Part::Sustained).grade, Grade::Measured);
}

TEST(CheckupVerdict, AClockThatStillFallsHasNotSettled) {
    for (const double mhzPerS : {0.5, 2.5}) { // 0.3% and 1.6% of the clock in the last quarter.
        Checkup checkup = emptyCheckup();
        SustainedPart& part = checkup.sustained.emplace(loadFalling(5000, 5000));
        for (SustainedPoint& point : part.points) {
            point.mhzByGroup.front() -= mhzPerS * point.atS;
        }
        EXPECT_EQ(contains(verdictOn(checkup, Part::Sustained).summary, "has not settled"), mhzPerS > 1);
    }
}

TEST(CheckupVerdict, OnlyAZen5WithSlowDiesIsToldOfOldFirmware) {
    const auto stateOf = [](int family, const char* brand, double betweenDiesNs) {
        Checkup checkup = emptyCheckup([&](Machine& machine) {
            machine.identity.family = family;
            machine.identity.brand = brand;
        });
        checkup.latency = LatencyPart{{{0, 2, 20}, {0, 16, betweenDiesNs}}};
        return verdictOn(checkup, Part::Latency).state();
    };
    EXPECT_EQ(stateOf(0x1A, "AMD Ryzen 9 9950X 16-Core Processor", 180), PartState::Attention);
    EXPECT_EQ(stateOf(0x1A, "AMD Ryzen 9 9950X 16-Core Processor", 75), PartState::Ok);
    EXPECT_EQ(stateOf(0x1A, "AMD Ryzen AI 9 HX 370", 180), PartState::Ok);
}

TEST(CheckupVerdict, TheCommandRepeatsTheRequest) {
    Checkup checkup = emptyCheckup();
    checkup.demo = "x3d";
    checkup.request = {.parts = parseParts("Sustained, one-core"), .sustainS = 600, .ratedMhz = 5750};
    EXPECT_EQ(join(judgeCheckup(checkup).command, " "),
              "turboscope-cli checkup --demo x3d --only one-core,sustained --sustain 600 --rated-mhz 5750");
    EXPECT_THROW(parseParts("one-core,warp"), UsageError);
    EXPECT_THROW(checkRequest({.sustainS = missing}), UsageError);
}

} // namespace
} // namespace turboscope
