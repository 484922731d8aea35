#include "experiment/results/clock_choice.h"

#include <algorithm>

namespace turboscope {
namespace {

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

ClockSource ClockChoice::earlierSourceOf(std::size_t configuration) const {
    const auto first = std::find_if(runs_.begin(), runs_.end(), [&](const Run& run) {
        return run.configuration == configuration && hasClock(run);
    });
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
    if (std::any_of(runs_.begin(), runs_.end(), hasClock)) {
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
