#include "sampling/arithmetic.h"

namespace turboscope {
namespace {

float plausibleMhz(double mhz) {
    return mhz >= 20 && mhz <= 10000 ? static_cast<float>(mhz) : missing;
}

/// Counters are read a moment apart, so a share may overshoot a little. By more, it is no share at all.
float percentOf(double part, double whole) {
    const double pct = 100 * part / whole;
    return pct >= 0 && pct <= 105 ? static_cast<float>(std::min(pct, 100.0)) : missing;
}

double tickGrowth(double before, double after) {
    return std::max(after - before, 0.0);
}

double allTicks(const CpuCounters& before, const CpuCounters& after) {
    return tickGrowth(before.busyTicks, after.busyTicks) + tickGrowth(before.idleTicks, after.idleTicks) +
           knownOr(tickGrowth(before.stolenTicks, after.stolenTicks), 0);
}

/// The ticks that MPERF or a residency counter would count in the whole interval, and their rate.
struct ReferenceTicks {
    double count;
    double mhz;
};

ReferenceTicks referenceTicks(const HardwareCounters& rates, const HardwareCpuCounters& before,
                              const HardwareCpuCounters& after) {
    const double tsc = growth(before.tsc, after.tsc);
    const double tscMhz = plausibleMhz(tsc / (after.timeS - before.timeS) / 1e6);
    const double statedTscMhz = knownOr(rates.tscMhz, tscMhz);
    // A TSC that is far from its stated rate was reset.
    if (known(rates.mperfMhz) && std::abs(tscMhz / statedTscMhz - 1) < 0.25) {
        return {tsc * rates.mperfMhz / statedTscMhz, rates.mperfMhz};
    }
    return {tsc, tscMhz};
}

/// An E-core's C6 counter runs on in C7. See `is_atom` in turbostat.c.
bool countsC7AsC6(const Machine& machine, int id) {
    constexpr int alderLakeN = 0xBE; // It has only E-cores.
    const Cpu* cpu = machine.identity.vendor == Vendor::Intel ? machine.find(id) : nullptr;
    return cpu != nullptr && (cpu->kind > 0 || (machine.identity.family == 6 && machine.identity.model == alderLakeN));
}

void applyResidency(const Machine& machine, const HardwareCpuCounters& before, const HardwareCpuCounters& after,
                    double ticks, CpuSample& cpu) {
    static_assert(reachedCoreStates == std::array{1, 3, 6, 7});
    for (std::size_t i = 0; i < cpu.reachedPct.size(); ++i) {
        cpu.reachedPct[i] = percentOf(growth(before.reachedTicks[i], after.reachedTicks[i]), ticks);
    }
    auto& [c1, c3, c6, c7] = cpu.reachedPct;
    if (c7 > 0 && countsC7AsC6(machine, cpu.cpu)) {
        c6 = std::max(c6 - c7, 0.0F);
    }
    if (!known(c1) && (known(c3) || known(c6) || known(c7))) {
        c1 = static_cast<float>(std::max(100 - cpu.busyPct - knownOr(c3, 0) - knownOr(c6, 0) - knownOr(c7, 0), 0.0));
    }
}

/// turbostat's formulas. False if the counters were reset or do not run.
bool applyAperf(const Machine& machine, const Counters& earlier, const Counters& later, CpuSample& cpu) {
    const auto index = static_cast<std::size_t>(cpu.cpu);
    if (index >= std::min(earlier.hardware.cpus.size(), later.hardware.cpus.size())) {
        return false;
    }
    const HardwareCpuCounters& before = earlier.hardware.cpus[index];
    const HardwareCpuCounters& after = later.hardware.cpus[index];
    const double seconds = after.timeS - before.timeS;
    const ReferenceTicks reference = referenceTicks(later.hardware, before, after);
    const double aperf = growth(before.aperf, after.aperf);
    const double mperf = growth(before.mperf, after.mperf);
    const float busyPct = percentOf(mperf, reference.count);
    const float busyMhz = plausibleMhz(reference.mhz * aperf / mperf);
    // A reset need not show as a fall, but it leaves less busy time than the OS counted.
    const bool lostTime = allTicks(earlier.cpus[index], later.cpus[index]) >= 20 && cpu.busyPct > busyPct + 25;
    if (!known(busyPct) || !known(busyMhz) || lostTime) {
        return false;
    }
    cpu.busyMhz = busyMhz;
    cpu.busyPct = busyPct;
    cpu.avgMhz = std::min(static_cast<float>(aperf / seconds / 1e6), busyMhz);
    cpu.stolenPct = std::min(cpu.stolenPct, 100 - busyPct);
    cpu.coreWatts =
        static_cast<float>(growth(before.coreJoules, after.coreJoules) / (after.coreTimeS - before.coreTimeS));
    applyResidency(machine, before, after, reference.count, cpu);
    if (earlier.idleLoopSpins || later.idleLoopSpins) {
        // Only the OS can tell that loop from work.
        cpu.busyPct = static_cast<float>(busyPercent(earlier.cpus[index], later.cpus[index]));
        cpu.avgMhz = busyMhz * cpu.busyPct / 100;
    }
    return true;
}

/// Linux's cppc_get_perf_ctrs reads the two counters one after the other, each by waking the CPU. On a nearly idle
/// CPU those wake-ups are much of the busy time, and the ratio is noise. On a busier one it stands even far above the
/// listed top, which may be what is wrong.
float cppcMhz(const Machine& machine, int id, const CpuCounters& before, const CpuCounters& after) {
    constexpr double leastBusyS = 0.005;
    constexpr double noiselessFromS = 0.025;
    constexpr double mostOverTop = 1.15; // Max turbo is only the kernel's estimate on AMD.
    const double reference = growth(before.cppcReference, after.cppcReference);
    const double mhz = after.cppcReferenceMhz * growth(before.cppcDelivered, after.cppcDelivered) / reference;
    const double busyS = reference / (1e6 * after.cppcReferenceMhz);
    const bool noise =
        busyS < leastBusyS || (busyS < noiselessFromS && mhz > mostOverTop * machine.kindOf(id).turboMhz);
    return noise ? missing : plausibleMhz(mhz);
}

void applyOtherClock(const Machine& machine, ClockSource source, const CpuCounters& before, const CpuCounters& after,
                     CpuSample& cpu) {
    if (source == ClockSource::Cppc) {
        cpu.busyMhz = cppcMhz(machine, cpu.cpu, before, after);
    } else if (source == ClockSource::Kernel && kernelClockHolds(machine, before, after)) {
        cpu.busyMhz = plausibleMhz(after.kernelMhz);
    }
    if (!known(cpu.busyMhz)) {
        cpu.busyMhz = plausibleMhz(after.probeMhz);
        source = ClockSource::Probe;
    }
    cpu.source = known(cpu.busyMhz) ? source : ClockSource::None;
    cpu.avgMhz = cpu.busyMhz * cpu.busyPct / 100;
}

double sumOfKnown(std::span<const double> values) {
    const double sum = totalOf(values, [](double value) { return knownOr(value, 0); });
    return sum;
}

/// cpuidle adds to a state's time only when the CPU wakes, so a long sleep is missing until then. The total idle time
/// therefore comes from the busy share, and the states' counters only divide it.
void shareIdleTime(const CpuCounters& before, const CpuCounters& after, double seconds, bool skipFirst,
                   CpuSample& cpu) {
    std::array<double, maxIdleStates> pct{};
    std::size_t largest = after.restingState;
    for (std::size_t i = 0; i < maxIdleStates; ++i) {
        pct[i] = i == 0 && skipFirst ? missing : 100 * growth(before.stateS[i], after.stateS[i]) / seconds;
    }
    double booked = sumOfKnown(pct);
    for (std::size_t i = 0; i < maxIdleStates; ++i) {
        largest = pct[i] > knownOr(pct[largest], -1) ? i : largest;
    }
    const double idle = knownOr(cpu.idlePct(), std::min(booked, 100.0));
    constexpr double slackPct = 5;
    if (booked > idle + slackPct) {
        // The excess belongs to earlier intervals. Summing anew keeps a huge one from drowning the other states.
        pct[largest] = 0;
        booked = sumOfKnown(pct);
        pct[largest] = std::max(idle - booked, 0.0);
        booked += pct[largest];
    } else if (booked < idle - slackPct || booked == 0) {
        pct[after.restingState] += idle - booked;
        booked = idle;
    }
    for (std::size_t i = 0; i < maxIdleStates; ++i) {
        cpu.statePct[i] = static_cast<float>(booked > 0 ? pct[i] * idle / booked : pct[i]);
    }
}

void countIdleEntries(const Machine& machine, const CpuCounters& before, const CpuCounters& after, double seconds,
                      CpuSample& cpu) {
    // The poll loop gives up after a time limit and is entered again, so its entries are no wake-ups from sleep.
    const bool pollsFirst = !machine.idleStates.empty() && machine.idleStates.front() == "POLL";
    double entries = missing;
    for (std::size_t i = 0; i < maxIdleStates; ++i) {
        if (known(after.stateEntries[i])) {
            const double more = growth(before.stateEntries[i], after.stateEntries[i]);
            if (!known(more)) {
                return; // Every write to cx_lowest zeroes them.
            }
            entries = knownOr(entries, 0) + (i == 0 && pollsFirst ? 0 : more);
        }
    }
    cpu.wakeUpsPerS = static_cast<float>(entries / seconds);
    // A CPU can go idle between the reads of two of its files, so the misses can outnumber the entries by a few.
    const auto shareOfEntries = [&](double CpuCounters::*misses) {
        return percentOf(std::min(growth(before.*misses, after.*misses), entries), entries);
    };
    cpu.idleTooDeepPct = shareOfEntries(&CpuCounters::tooDeepEntries);
    cpu.idleTooShallowPct = shareOfEntries(&CpuCounters::tooShallowEntries);
    for (std::size_t i = 0; cpu.statesShareEntries && i < maxIdleStates; ++i) {
        cpu.statePct[i] = percentOf(growth(before.stateEntries[i], after.stateEntries[i]), entries);
    }
}

CpuSample computeCpu(const Machine& machine, ClockSource source, int id, const Counters& earlier,
                     const Counters& later) {
    const auto index = static_cast<std::size_t>(id);
    const CpuCounters& before = earlier.cpus[index];
    const CpuCounters& after = later.cpus[index];
    const double seconds = later.time.steadyS - earlier.time.steadyS;
    const auto rate = [&](double CpuCounters::*counter) {
        return static_cast<float>(wrappedGrowth(before.*counter, after.*counter, range32) / seconds);
    };
    CpuSample cpu;
    cpu.cpu = id;
    cpu.statesShareEntries = machine.idleBasis == IdleBasis::Entries;
    cpu.busyPct = static_cast<float>(busyPercent(before, after));
    cpu.stolenPct = percentOf(tickGrowth(before.stolenTicks, after.stolenTicks), allTicks(before, after));
    const bool hasAperf =
        (source == ClockSource::Perf || source == ClockSource::Msr) && applyAperf(machine, earlier, later, cpu);
    if (hasAperf) {
        // The helper chooses for itself between the two ways to the same counters.
        cpu.source = later.hardware.source == ClockSource::None ? source : later.hardware.source;
    } else {
        applyOtherClock(machine, source, before, after, cpu);
    }
    cpu.peakMhz = cpu.busyMhz;
    cpu.requestedMhz = plausibleMhz(after.requestedMhz);
    cpu.interruptsPerS = rate(&CpuCounters::interrupts);
    cpu.timerPerS = rate(&CpuCounters::timerInterrupts);
    cpu.ipisPerS = rate(&CpuCounters::ipis);
    cpu.temperatureC = static_cast<float>(after.temperatureC);
    cpu.throttled =
        after.throttleEvents > before.throttleEvents || after.packageThrottleEvents > before.packageThrottleEvents;
    countIdleEntries(machine, before, after, seconds, cpu);
    if (machine.idleBasis == IdleBasis::Requested) {
        // POLL spins, so MPERF has already counted it as busy.
        shareIdleTime(before, after, seconds, hasAperf && machine.idleStates.front() == "POLL", cpu);
    }
    return cpu;
}

PackageSample computePackage(std::size_t index, const Counters& earlier, const Counters& later) {
    constexpr double mostWatts = 3000;
    const HardwarePackageCounters& before = earlier.hardware.packages[index];
    const HardwarePackageCounters& after = later.hardware.packages[index];
    const double seconds = knownOr(after.timeS - before.timeS, later.time.steadyS - earlier.time.steadyS);
    PackageSample package = after.instant;
    package.package = after.package;
    const double watts = growth(before.joules, after.joules) / seconds;
    package.watts = watts > 0 && watts < mostWatts ? static_cast<float>(watts) : missing;
    package.temperatureC = static_cast<float>(after.temperatureC);
    package.limits = after.limits;
    package.uncoreMhz = plausibleMhz(package.uncoreMhz);
    package.powerLimitedPct = percentOf(growth(before.powerLimitedS, after.powerLimitedS), seconds);
    if (const auto cpu = static_cast<std::size_t>(after.firstCpu);
        cpu < std::min(earlier.hardware.cpus.size(), later.hardware.cpus.size())) {
        const HardwareCpuCounters& first = earlier.hardware.cpus[cpu];
        const HardwareCpuCounters& last = later.hardware.cpus[cpu];
        package.smisPerS = static_cast<float>(growth(first.smis, last.smis) / (last.timeS - first.timeS));
        for (std::size_t i = 0; i < package.reachedPct.size(); ++i) {
            package.reachedPct[i] = percentOf(growth(before.reachedTicks[i], after.reachedTicks[i]),
                                              referenceTicks(later.hardware, first, last).count);
        }
    }
    return package;
}

/// The limit reasons are of one instant, at which the reader itself is awake, and so may be its own doing. They stand
/// only if a working CPU fell short of its max turbo. On an idle package, the others are still news, but not that one
/// more core is active.
void dropOwnLimits(const Machine& machine, const Sample& sample, PackageSample& package) {
    bool anyWorks = false;
    for (const CpuSample& cpu : sample.cpus) {
        const Cpu* place = cpu.busyPct >= workingFromPct ? machine.find(cpu.cpu) : nullptr;
        if (place != nullptr && std::max(place->package, 0) == package.package) {
            if (!(cpu.busyMhz >= machine.kinds[place->kind].turboMhz - knownOr(machine.busMhz, 100) / 2)) {
                return;
            }
            anyWorks = true;
        }
    }
    package.limits = anyWorks ? 0 : package.limits.value_or(0) & ~limitBit(Limit::ActiveCores);
}

} // namespace

double wrappedGrowth(double before, double after, double range) {
    const double step = std::fmod(std::fmod(after - before, range) + range, range);
    return step <= range / 2 ? step : missing;
}

double busyPercent(const CpuCounters& before, const CpuCounters& after) {
    return percentOf(tickGrowth(before.busyTicks, after.busyTicks), allTicks(before, after));
}

bool kernelClockHolds(const Machine& machine, const CpuCounters& before, const CpuCounters& after) {
    if (!(after.kernelMhz > 0 && busyPercent(before, after) >= fullyBusyFromPct)) {
        return false;
    }
    constexpr double staleTicks = 2; // 20 ms.
    if (tickGrowth(before.idleTicks, after.idleTicks) < staleTicks) {
        return true;
    }
    // A request is a whole number of MHz or the policy's floor; but in amd-pstate's passive mode it can be anything.
    return after.kernelMhz != std::round(after.kernelMhz) && after.kernelMhz != after.floorMhz &&
           machine.frequencyDriver != "amd-pstate";
}

bool aperfHolds(const Machine& machine, int cpu, const Counters& before, const Counters& after) {
    CpuSample sample{.cpu = cpu, .busyPct = static_cast<float>(busyPercent(before.cpus[cpu], after.cpus[cpu]))};
    return applyAperf(machine, before, after, sample);
}

bool wasSuspended(const Instant& before, const Instant& after) {
    return after.suspendedS - before.suspendedS > 0.5;
}

Sample computeSample(const Machine& machine, ClockSource source, const Counters& before, const Counters& after) {
    Sample sample;
    sample.timeS = after.time.unixS;
    sample.durationS = after.time.steadyS - before.time.steadyS;
    sample.gap = !(sample.durationS > 0) || wasSuspended(before.time, after.time) ||
                 !std::ranges::equal(before.cpus, after.cpus, {}, &CpuCounters::online, &CpuCounters::online);
    sample.cpus.reserve(machine.cpus.size());
    for (int id = 0; static_cast<std::size_t>(id) < after.cpus.size(); ++id) {
        if (after.cpus[id].online) {
            sample.cpus.push_back(sample.gap ? CpuSample{.cpu = id} : computeCpu(machine, source, id, before, after));
        }
    }
    if (sample.gap) {
        return sample;
    }
    for (std::size_t i = 0; i < std::min(before.hardware.packages.size(), after.hardware.packages.size()); ++i) {
        PackageSample& package = sample.packages.emplace_back(computePackage(i, before, after));
        if (package.limits.value_or(0) != 0) {
            dropOwnLimits(machine, sample, package);
        }
    }
    for (const auto& [id, celsius] : after.packageTemperatureC) {
        const auto found = std::ranges::find(sample.packages, id, &PackageSample::package);
        PackageSample& package = found == sample.packages.end() ? sample.packages.emplace_back() : *found;
        package.package = id;
        package.temperatureC = static_cast<float>(knownOr(celsius, package.temperatureC));
    }
    sample.busiestInterrupt = after.busiestInterrupt;
    return sample;
}

} // namespace turboscope
