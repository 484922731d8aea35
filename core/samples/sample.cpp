#include "samples/sample.h"

namespace turboscope {

std::string_view describeSource(ClockSource source) {
    switch (source) {
    case ClockSource::Perf: return "APERF/MPERF through perf, the mean while busy";
    case ClockSource::Msr: return "APERF/MPERF through the MSR device, the mean while busy";
    case ClockSource::Cppc: return "ACPI CPPC counters, the mean while busy";
    case ClockSource::Kernel: return "the kernel's own measurement over its last tick, on busy CPUs";
    case ClockSource::Probe: return "a timed chain of instructions: the clock when awake, at that instant";
    case ClockSource::Turbostat: return "a turbostat log";
    case ClockSource::None: break;
    }
    return "no source";
}

bool coversInterval(ClockSource source) {
    return source != ClockSource::None && source != ClockSource::Kernel && source != ClockSource::Probe;
}

const CpuSample* Sample::find(int cpu) const {
    if (const auto index = static_cast<std::size_t>(cpu); index < cpus.size() && cpus[index].cpu == cpu) {
        return &cpus[index];
    }
    const auto found = std::ranges::lower_bound(cpus, cpu, {}, &CpuSample::cpu);
    return found != cpus.end() && found->cpu == cpu ? &*found : nullptr;
}

bool Sample::nearlyIdle() const {
    return totalOf(cpus, &CpuSample::busyPct) < 100 && maxOf(cpus, &CpuSample::busyPct) < workingFromPct;
}

double Sample::watts() const {
    return packages.empty() ? missing : totalOf(packages, &PackageSample::watts);
}

double Sample::temperatureC() const {
    auto hottest = static_cast<float>(maxOf(packages, &PackageSample::temperatureC));
    if (!known(hottest)) {
        for (const CpuSample& cpu : cpus) {
            hottest = std::fmax(hottest, cpu.temperatureC);
        }
    }
    return hottest;
}

} // namespace turboscope
