#include "experiment/run/run_clock.h"

#include "sampling/arithmetic.h"
#include "sampling/probe.h"

#include <algorithm>

namespace turboscope {
namespace {

/// Long enough for a few ticks of the OS's busy time, and no multiple of a period that a program is likely to have.
constexpr double shortestGapS = 0.047;

bool kernelMeasuresEach(Os& os, const Machine& machine, const CpuSet& cpus) {
    CpuSet measured;
    for (const FrequencyPolicy& policy : machine.policies) {
        measured.insert(*policy.cpus.begin());
    }
    return kernelMeasuresClock(os, machine) &&
           without(cpus, without(measured, os.cpuList(cpuFolder + "/nohz_full"))).empty();
}

bool hasClock(const Run& run) {
    return run.source != ClockSource::None;
}

/// perf and the MSR device are two ways to the same counters.
bool sameClockSource(ClockSource first, ClockSource second) {
    const auto readsAperf = [](ClockSource source) {
        return source == ClockSource::Perf || source == ClockSource::Msr;
    };
    return first == second || (readsAperf(first) && readsAperf(second));
}

} // namespace

CommandClock::CommandClock(Os& os, const Machine& machine, CpuSet cpus, ClockSource preferred, CpuSet untouched)
    : os_(os), machine_(machine), cpus_(std::move(cpus)), untouched_(std::move(untouched)),
      load_(machine.platform == Platform::FreeBsd ? openCpTimes(os, machine) : openProcStat(os)) {
    if (preferred == ClockSource::Kernel && kernelMeasuresEach(os, machine, cpus_)) {
        kernel_ = openKernelClock(os, machine);
    }
}

void CommandClock::start() {
    readCounters(before_);
    startS_ = os_.now().steadyS;
    dueS_ = startS_ + shortestGapS;
}

void CommandClock::readCounters(Counters& counters) {
    counters.cpus.assign(machine_.cpus.back().id + 1, {});
    for (CounterReader* reader : {load_.get(), kernel_.get()}) {
        if (reader != nullptr) {
            reader->read(counters);
        }
    }
}

double CommandClock::busyTicksOf(int cpu) const {
    return std::fmax(after_.cpus[cpu].busyTicks - before_.cpus[cpu].busyTicks, 0);
}

std::map<int, double> CommandClock::kernelReadings() const {
    std::map<int, double> readings;
    for (const int cpu : cpus_) {
        const CpuCounters& was = before_.cpus[cpu];
        const CpuCounters& now = after_.cpus[cpu];
        // The kernel's figure goes stale only after two ticks of idle, and here a single one is already a large share.
        const bool fresh = now.idleTicks - was.idleTicks < 2 && now.kernelMhz > 0;
        if (fresh || kernelClockHolds(machine_, was, now)) {
            readings[cpu] = now.kernelMhz;
        }
    }
    return readings;
}

/// Leaves the nearly idle CPUs asleep, since waking them could cost the busy ones their turbo.
std::map<int, double> CommandClock::probeReadings() const {
    const double most = maxOf(
        cpus_, [&](int cpu) { return busyTicksOf(cpu); }, 0);
    std::vector<int> busy;
    std::ranges::copy_if(cpus_, std::back_inserter(busy),
                         [&](int cpu) { return busyTicksOf(cpu) > most / 4 && !untouched_.contains(cpu); });
    std::vector<double> mhz(busy.size(), missing);
    os_.probe(busy, mhz, probeThisCpuMhz);
    std::map<int, double> readings;
    for (std::size_t i = 0; i < busy.size(); ++i) {
        if (known(mhz[i])) {
            readings[busy[i]] = mhz[i];
        }
    }
    return readings;
}

void CommandClock::readIfDue(const std::function<bool()>& stillRuns) {
    if (secondsUntilDue() > 0) {
        return;
    }
    readCounters(after_);
    const std::map<int, double> readings = kernel_ ? kernelReadings() : probeReadings();
    if (stillRuns()) {
        for (const int cpu : cpus_) {
            readings_[cpu].busyTicks += busyTicksOf(cpu);
        }
        for (const auto& [cpu, mhz] : readings) {
            readings_[cpu].mhz.add(mhz, busyTicksOf(cpu));
        }
        ++timesRead_;
    }
    std::swap(before_, after_);
    // A probe takes its time from the command, so it comes less often once a run has had many.
    constexpr double longestGapS = 0.47;
    const double nowS = os_.now().steadyS;
    dueS_ = nowS + (kernel_ ? shortestGapS : std::clamp((nowS - startS_) / 40, shortestGapS, longestGapS));
}

SampledClock CommandClock::meanOn(const CpuSet& cpus) const {
    constexpr int fewestReadings = 4;
    Mean mhz;
    double busyTicks = 0;
    for (const auto& [cpu, readings] : readings_) {
        if (cpus.contains(cpu)) {
            mhz.add(readings.mhz.value(), readings.mhz.weight());
            busyTicks += readings.busyTicks;
        }
    }
    // A probe fails by chance. The kernel misses just the stretches of light work, whose clock may well be another.
    const double leastShare = kernel_ ? 0.8 : 0.5;
    if (timesRead_ < fewestReadings || busyTicks < fewestReadings) {
        return {};
    }
    if (mhz.weight() < leastShare * busyTicks) {
        return {.needsProbe = kernel_ != nullptr};
    }
    return {kernel_ ? ClockSource::Kernel : ClockSource::Probe, mhz.value()};
}

ClockSource ClockChoice::earlierSourceOf(std::size_t configuration) const {
    const auto first = std::ranges::find_if(
        runs_, [&](const Run& run) { return run.configuration == configuration && hasClock(run); });
    return first == runs_.end() ? ClockSource::None : first->source;
}

ClockSource ClockChoice::sourceFor(std::size_t configuration, const CpuSet& cpus, const Machine& machine,
                                   const Settings& settings, ClockSource best) const {
    if (const ClockSource earlier = earlierSourceOf(configuration);
        earlier == ClockSource::Kernel || earlier == ClockSource::Probe) {
        return earlier;
    }
    // Under this driver, each look of powerd's at the clock zeroes the counters of CPU 0.
    const bool zeroed =
        machine.frequencyDriver.starts_with("hwpstate_intel") && cpus.contains(0) && settings.powerd != Powerd::Absent;
    return zeroed || kernelMissedWork_ ? ClockSource::Probe : best;
}

bool ClockChoice::turnToProbe() {
    if (std::ranges::any_of(runs_, hasClock)) {
        return false;
    }
    kernelMissedWork_ = true;
    return true;
}

void ClockChoice::dropClockOfOtherSource(Run& run) const {
    if (const ClockSource earlier = earlierSourceOf(run.configuration);
        earlier != ClockSource::None && !sameClockSource(earlier, run.source)) {
        run.busyMhz = run.turboSteps = missing;
        run.source = ClockSource::None;
    }
}

std::string whyNoClock(ClockSource source, bool ofCommand) {
    if (coversInterval(source)) {
        return "its counters gave none, or are not the source of the configuration's earlier runs";
    }
    return ofCommand && source != ClockSource::None
               ? "without privilege it is sampled while the command runs, so that must keep a CPU busy for at least a "
                 "quarter of a second; give it more work, or use sudo"
               : "no source could measure it";
}

} // namespace turboscope
