#include "sampling/probe.h"

#include "base/missing.h"

#ifdef __x86_64__
#include <x86intrin.h>
#endif

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <thread>

namespace turboscope {

double clockFromTimings(std::span<double> timingsNs, double overheadNs, double cycles) {
    constexpr double agreement = 1.03;
    constexpr double jitter = 1.01;
    std::ranges::sort(timingsNs);
    if (timingsNs.size() < 2 || timingsNs[1] > timingsNs[0] * agreement || timingsNs[0] <= overheadNs) {
        return missing;
    }
    // Undisturbed timings scatter to both sides, so the shortest alone would give too high a clock.
    const double timingNs = timingsNs[1] <= timingsNs[0] * jitter ? (timingsNs[0] + timingsNs[1]) / 2 : timingsNs[0];
    return 1000 * cycles / (timingNs - overheadNs);
}

#if defined(__x86_64__) || defined(__aarch64__)
namespace {

/// Additions take one cycle on every core, but fall behind by some percent beside a busy sibling thread.
/// Multiplications hardly do, but take longer than assumed on some cores. Neither can run ahead of the clock, so the
/// faster chain is the truer one.
enum class Chain { Additions, Multiplications };

#ifdef __x86_64__
// The CPU's own counter, because the kernel's clock may be a slow one such as the HPET.
std::uint64_t readTicks() {
    _mm_lfence();
    const std::uint64_t ticks = __rdtsc();
    _mm_lfence();
    return ticks;
}

// Adds of a register: recent Intel cores fold a chain that adds a constant. The operand comes from the counter, so
// that the core cannot know it when it renames the chain.
void runChain(Chain chain, std::uint64_t laps, std::uint64_t operand) {
    std::uint64_t value = operand;
    if (chain == Chain::Additions) {
        asm volatile(".p2align 5\n1:\n.rept 132\nadd %2, %0\n.endr\ndec %1\njnz 1b"
                     : "+&r"(value), "+&r"(laps)
                     : "r"(operand)
                     : "cc");
    } else {
        // No x86-64 core multiplies in fewer than 3 cycles.
        asm volatile(".p2align 5\n1:\n.rept 44\nimul %2, %0\n.endr\ndec %1\njnz 1b"
                     : "+&r"(value), "+&r"(laps)
                     : "r"(operand | 1U)
                     : "cc");
    }
}
#else
std::uint64_t readTicks() {
    std::uint64_t ticks = 0;
    asm volatile("isb\nmrs %0, cntvct_el0\nisb" : "=r"(ticks));
    return ticks;
}

// Always additions, since the time of a multiplication differs too much between Arm cores.
void runChain(Chain /*chain*/, std::uint64_t laps, std::uint64_t addend) {
    std::uint64_t sum = addend;
    asm volatile("1:\n.rept 132\nadd %0, %0, %2\n.endr\nsubs %1, %1, #1\nb.ne 1b"
                 : "+&r"(sum), "+&r"(laps)
                 : "r"(addend)
                 : "cc");
}
#endif

/// The counter and the kernel's clock at one moment: of several tries, the one that took least.
std::pair<std::uint64_t, std::chrono::steady_clock::time_point> readBothClocks() {
    std::pair<std::uint64_t, std::chrono::steady_clock::time_point> best;
    std::uint64_t shortest = UINT64_MAX;
    for (int i = 0; i < 8; ++i) {
        const std::uint64_t before = readTicks();
        const auto time = std::chrono::steady_clock::now();
        if (const std::uint64_t taken = readTicks() - before; taken < shortest) {
            shortest = taken;
            best = {before + taken / 2, time};
        }
    }
    return best;
}

double calibrateNsPerTick() {
    const auto start = readBothClocks();
    std::this_thread::sleep_for(std::chrono::milliseconds(4));
    const auto end = readBothClocks();
    return std::chrono::duration<double, std::nano>(end.second - start.second).count() /
           static_cast<double>(end.first - start.first);
}

double calibratedNsPerTick() {
    static const double nsPerTick = calibrateNsPerTick();
    return nsPerTick;
}

/// Even rounds add, and odd ones multiply.
double timeChainNs(std::size_t round, std::uint64_t laps) {
    const double nsPerTick = calibratedNsPerTick();
    const std::uint64_t start = readTicks();
    runChain(round % 2 == 0 ? Chain::Additions : Chain::Multiplications, laps, start);
    return static_cast<double>(readTicks() - start) * nsPerTick;
}

} // namespace

double probeThisCpuMhz() {
    constexpr std::uint64_t shortLaps = 8;
    constexpr double targetNs = 7500;
    constexpr std::size_t mostRounds = 6;
    double shortNs = std::min(
        {timeChainNs(0, shortLaps), timeChainNs(1, shortLaps), timeChainNs(2, shortLaps), timeChainNs(3, shortLaps)});
    // The long chain is sized in time, so that a slow core costs no more than a fast one.
    const auto laps = static_cast<std::uint64_t>(std::clamp(shortLaps * targetNs / shortNs, 2.0 * shortLaps, 512.0));
    std::array<double, mostRounds> timingsNs{};
    double mhz = missing;
    for (std::size_t round = 0; round < mostRounds && !known(mhz); ++round) {
        timingsNs.at(round) = timeChainNs(round, laps);
        shortNs = std::min(shortNs, timeChainNs(round, shortLaps)); // The first ones ran with cold caches.
        if (round >= 3) {
            mhz = clockFromTimings(std::span(timingsNs).first(round + 1), shortNs,
                                   static_cast<double>(laps - shortLaps) * cyclesPerLap);
        }
    }
    return mhz;
}

std::size_t timeChainsBackToBack(std::span<double> timingsNs, std::uint64_t laps, double forNs) {
    const double nsPerTick = calibratedNsPerTick();
    std::size_t count = 0;
    std::uint64_t last = readTicks();
    for (double spentNs = 0; spentNs < forNs && count < timingsNs.size(); ++count) {
        runChain(Chain::Additions, laps, last);
        const std::uint64_t now = readTicks();
        timingsNs[count] = static_cast<double>(now - last) * nsPerTick;
        spentNs += timingsNs[count];
        last = now;
    }
    return count;
}

double counterNs() {
    static const std::uint64_t origin = readTicks(); // A double could not hold every tick since boot.
    const double nsPerTick = calibratedNsPerTick();
    return static_cast<double>(static_cast<std::int64_t>(readTicks() - origin)) * nsPerTick;
}
#else
double probeThisCpuMhz() {
    return missing;
}

std::size_t timeChainsBackToBack(std::span<double> /*timingsNs*/, std::uint64_t /*laps*/, double /*forNs*/) {
    return 0;
}

double counterNs() {
    static const auto origin = std::chrono::steady_clock::now();
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - origin).count();
}
#endif

} // namespace turboscope
