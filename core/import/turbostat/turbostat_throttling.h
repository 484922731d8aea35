#pragma once

#include "import/turbostat/turbostat_interval.h"

namespace turboscope {

/// Reads the CoreThr column of one run of turbostat. It holds the events since boot up to release 2025.02, and those
/// of the interval after that. Stable kernels took that change without a new version number.
class TurbostatThrottling {
public:
    TurbostatThrottling() = default;
    explicit TurbostatThrottling(std::string_view version)
        : perInterval_(version.starts_with("20") && version >= "2025.04") {}

    /// Sets `throttled` where the count proves it. Until the column is known to be of the interval, only a rise does.
    void mark(const TurbostatInterval& interval, Sample& sample) {
        const auto eventsOf = [&](const CpuSample& cpu) {
            return cpu.cpu < 0 ? interval.summary.value_or(TurbostatRow()).throttleEvents
                               : interval.cpus().at(cpu.cpu).throttleEvents;
        };
        for (const CpuSample& cpu : sample.cpus) {
            const double last = lastEvents_.try_emplace(cpu.cpu, missing).first->second;
            perInterval_ = perInterval_ || eventsOf(cpu) < last; // A total never falls.
        }
        for (CpuSample& cpu : sample.cpus) {
            const double last = std::exchange(lastEvents_[cpu.cpu], eventsOf(cpu));
            cpu.throttled = eventsOf(cpu) > (perInterval_ ? 0 : last);
        }
    }

private:
    bool perInterval_ = false;
    std::map<int, double> lastEvents_;
};

} // namespace turboscope
