#include "sampling/arithmetic.h"

#include "sampling/probe.h"
#include "support/watched_os.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace turboscope {
namespace {

constexpr double tscHz = 2e9;

double drawBetween(std::int64_t low, std::int64_t high) {
    return static_cast<double>(*rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1)));
}

/// Two readings of one CPU that ran at a drawn clock for a drawn share of a drawn interval.
struct DrawnInterval {
    double seconds = drawBetween(50, 60000) / 1000;
    double mhz = drawBetween(400, 6000);
    double busy = drawBetween(1, 1000) / 1000;
    Machine machine{.idleStates = {"C1", "C6"}, .idleBasis = IdleBasis::Requested};
    Counters before = readingAt(drawBetween(100, 10'000'000));
    Counters after = readingAt(before.time.steadyS + seconds);

    [[nodiscard]] Counters readingAt(double timeS) const {
        Counters counters{.time = {timeS, 0, timeS}};
        CpuCounters& cpu = counters.cpus.emplace_back();
        cpu.online = true;
        cpu.busyTicks = 100 * busy * timeS;
        cpu.idleTicks = 100 * (1 - busy) * timeS;
        cpu.stateS[0] = 0.25 * (1 - busy) * timeS;
        cpu.stateS[1] = 0.75 * (1 - busy) * timeS;
        counters.hardware.cpus.push_back({timeS, tscHz * timeS, 1e6 * mhz * busy * timeS, tscHz * busy * timeS});
        return counters;
    }

    [[nodiscard]] Sample sample() const { return computeSample(machine, ClockSource::Perf, before, after); }
    [[nodiscard]] CpuSample cpu() const { return sample().cpus.at(0); }
};

TEST(Arithmetic, GivesTurbostatsFiguresAfterAnyUptime) {
    EXPECT_TRUE(rc::check([] {
        const DrawnInterval drawn;
        const CpuSample cpu = drawn.cpu();
        RC_ASSERT(std::abs(cpu.busyMhz - drawn.mhz) < 0.1);
        RC_ASSERT(std::abs(cpu.avgMhz - drawn.mhz * drawn.busy) < 0.1);
        RC_ASSERT(std::abs(cpu.busyPct - 100 * drawn.busy) < 0.01);
        RC_ASSERT(std::abs(cpu.busyPct + totalStatePct(cpu) - 100) < 0.01);
    }));
}

TEST(Arithmetic, AWrapLosesNothing) {
    EXPECT_TRUE(rc::check([](std::uint32_t start) {
        const auto step = static_cast<std::uint32_t>(drawBetween(0, INT32_MAX));
        RC_ASSERT(wrappedGrowth(start, start + step, 0x1p32) == static_cast<double>(step));
    }));
}

TEST(Arithmetic, AResetOfAnyCounterGivesNoClock) {
    EXPECT_TRUE(rc::check([] {
        DrawnInterval drawn;
        const auto counter =
            *rc::gen::element(&HardwareCpuCounters::tsc, &HardwareCpuCounters::aperf, &HardwareCpuCounters::mperf);
        const double grown = drawn.after.hardware.cpus[0].*counter - drawn.before.hardware.cpus[0].*counter;
        drawn.after.hardware.cpus[0].*counter = grown * drawBetween(0, 100) / 100;
        RC_ASSERT(!known(drawn.cpu().busyMhz) && !known(drawn.cpu().peakMhz) && !known(drawn.cpu().avgMhz));
    }));
}

TEST(Arithmetic, ASuspendOrAHotplugIsAGap) {
    EXPECT_TRUE(rc::check([](bool suspend) {
        DrawnInterval drawn;
        if (suspend) {
            drawn.after.time.suspendedS = drawBetween(1, 100000);
        } else {
            drawn.before.cpus[0].online = false;
        }
        RC_ASSERT(drawn.sample().gap);
        RC_ASSERT(!known(drawn.cpu().busyMhz) && !known(drawn.cpu().busyPct));
    }));
}

TEST(Arithmetic, AHypervisorsZerosGiveNoClockAndLeaveTheLoad) {
    EXPECT_TRUE(rc::check([] {
        DrawnInterval drawn;
        for (Counters* reading : {&drawn.before, &drawn.after}) {
            reading->hardware.cpus[0].aperf = reading->hardware.cpus[0].mperf = 0;
        }
        RC_ASSERT(drawn.cpu().source == ClockSource::None && !known(drawn.cpu().busyMhz));
        RC_ASSERT(std::abs(drawn.cpu().busyPct - 100 * drawn.busy) < 0.01);
    }));
}

TEST(Arithmetic, GarbageStaysWithinWhatIsPossible) {
    EXPECT_TRUE(rc::check([] {
        DrawnInterval drawn;
        HardwareCpuCounters& hardware = drawn.after.hardware.cpus[0];
        CpuCounters& counters = drawn.after.cpus[0];
        for (double* value : {&hardware.tsc, &hardware.aperf, &hardware.mperf, &counters.busyTicks, &counters.idleTicks,
                              counters.stateS.data(), &counters.stateS[1]}) {
            *value *= *rc::gen::element<double>(1, 1, 1, 0, 0.5, 1.0001, 2, 1e9, missing);
        }
        const CpuSample cpu = drawn.cpu();
        const auto within = [](double value, double most) {
            return std::isnan(value) || (value >= 0 && value <= most);
        };
        RC_ASSERT(within(cpu.busyMhz, 10000) && within(cpu.avgMhz, 10000) && within(cpu.busyPct, 100));
        RC_ASSERT(within(cpu.statePct[0], 100.01) && within(cpu.statePct[1], 100.01));
        RC_ASSERT(within(knownOr(cpu.busyPct, 0) + totalStatePct(cpu), 100.01));
    }));
}

TEST(Probe, AveragesTheJitterOfTheTwoShortestTimings) {
    std::array timingsNs{1102.0, 1400.0, 1098.0, 1105.0};
    EXPECT_DOUBLE_EQ(clockFromTimings(timingsNs, 100, 3000), 3000);
}

TEST(Probe, PassesOverPreemptedTimings) {
    std::array oneLate{90000.0, 1100.0, 1125.0, 1400.0};
    EXPECT_DOUBLE_EQ(clockFromTimings(oneLate, 100, 3000), 3000);
    std::array allLate{1500.0, 2400.0, 90000.0, 1900.0};
    EXPECT_FALSE(known(clockFromTimings(allLate, 100, 3000)));
    std::array overheadLate{1100.0, 1100.0};
    EXPECT_FALSE(known(clockFromTimings(overheadLate, 5000, 3000)));
}

} // namespace
} // namespace turboscope
