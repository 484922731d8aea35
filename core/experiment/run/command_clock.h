#pragma once

#include "sampling/readers.h"

#include <functional>
#include <map>

namespace turboscope {

/// A mean of readings of the clock at single instants.
struct SampledClock {
    ClockSource source = ClockSource::None;
    double mhz = missing;
    bool needsProbe = false; ///< It is unknown because the work was too light for the kernel to measure.
};

/// Reads the clock of a command's busy CPUs again and again while it runs, where no counter covers the whole run. All
/// readings are from one source. They are far cheaper than samples, which would wake every CPU.
class CommandClock {
public:
    /// Reads the kernel's measurement if that is `preferred` and there is one for each of the CPUs, since it takes no
    /// time from the command. Otherwise it probes those that are not `untouched`.
    CommandClock(Os& os, const Machine& machine, CpuSet cpus, ClockSource preferred, CpuSet untouched);

    void start();
    [[nodiscard]] double secondsUntilDue() const { return dueS_ - os_.now().steadyS; }
    /// Takes a reading if one is due. It counts only if `stillRuns` afterwards.
    void readIfDue(const std::function<bool()>& stillRuns);
    /// The mean by busy time. It is unknown if the readings are too few, or stand for too little of that time.
    [[nodiscard]] SampledClock meanOn(const CpuSet& cpus) const;

private:
    struct Readings {
        Mean mhz; ///< By busy ticks.
        double busyTicks = 0;
    };

    void readCounters(Counters& counters);
    [[nodiscard]] double busyTicksOf(int cpu) const;
    [[nodiscard]] std::map<int, double> kernelReadings() const;
    [[nodiscard]] std::map<int, double> probeReadings() const;

    Os& os_;
    const Machine& machine_;
    CpuSet cpus_;
    CpuSet untouched_;
    ReaderPtr load_;
    ReaderPtr kernel_; ///< Null where the probe is the source.
    Counters before_;
    Counters after_;
    double startS_ = 0;
    double dueS_ = 0;
    int timesRead_ = 0;
    std::map<int, Readings> readings_;
};

} // namespace turboscope
