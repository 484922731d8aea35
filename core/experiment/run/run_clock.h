#pragma once

#include "experiment/results/result.h"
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

/// Chooses where each run's clock comes from. Two sources give slightly different figures for one clock, so a
/// configuration keeps to the source that it began with, also where it is resumed with more privilege.
class ClockChoice {
public:
    /// `runs` grows as the experiment goes on.
    explicit ClockChoice(const std::vector<Run>& runs) : runs_(runs) {}

    /// `best` is the source that the sampler uses.
    [[nodiscard]] ClockSource sourceFor(std::size_t configuration, const CpuSet& cpus, const Machine& machine,
                                        const Settings& settings, ClockSource best) const;
    /// For work that is too light for the kernel to measure. It takes effect, and returns true, only before any run has
    /// a clock, so that the probe's small cost falls on all configurations alike.
    bool turnToProbe();
    /// Makes the run's clock unknown if the earlier runs of its configuration had another source.
    void dropClockOfOtherSource(Run& run) const;

private:
    [[nodiscard]] ClockSource earlierSourceOf(std::size_t configuration) const;

    const std::vector<Run>& runs_;
    bool kernelMissedWork_ = false;
};

/// The end of a sentence that tells the user why a run with this source has no clock.
std::string whyNoClock(ClockSource source, bool ofCommand);

} // namespace turboscope
