#pragma once

#include "experiment/checkup/checkup.h"
#include "explain/explain.h"
#include "os/own_cost.h"
#include "sampling/monitor.h"
#include "workloads/workloads.h"

namespace turboscope {

/// Thrown to leave a part half done.
struct CheckupCancelled {};

/// One sample, and what the check-up itself did during it.
struct Interval {
    SamplePtr sample;
    double workPerS = missing;
    double ownCpuS = 0;
    std::string spoiltBy; ///< As in an Interference, but never for other programs' load.
};
using Intervals = std::vector<Interval>;

/// The machine's side of a check-up: it runs one load at a time, waits, and samples.
class CheckupBench {
public:
    /// `heartbeat` is called at least once a second while the bench waits. It may throw.
    CheckupBench(Os& os, const SamplerOptions& sampling, const Checkup& checkup, std::function<void()> heartbeat);

    [[nodiscard]] Os& os() const { return os_; }
    [[nodiscard]] const Machine& machine() const { return *monitor_.sampler().machine(); }
    [[nodiscard]] const SettingsPtr& settings() const { return settings_; }
    /// Where the clocks of loaded CPUs come from.
    [[nodiscard]] ClockSource source() const;
    /// The package's watts, averaged as its long-term limit averages them.
    [[nodiscard]] double meanWatts() const { return meanW_; }

    /// The lowest temperature that was seen.
    [[nodiscard]] double coolestC() const { return coolestC_; }

    void pause(double seconds);
    /// Replaces any other load, and lets it run for `warmUpS` unmeasured.
    void load(LoadSpec spec, double warmUpS);
    void unload();
    /// The time since the last interval, or since the warm-up.
    Interval takeInterval();
    Intervals measure(int count, double eachS);
    /// After a change of the check-up's own.
    void rereadSettings();

    /// The mean of intervals in which these CPUs were loaded.
    [[nodiscard]] LoadReading readingOf(const CpuSet& cpus, std::span<const Interval> intervals) const;
    [[nodiscard]] Explanation explanationOf(std::span<const Interval> intervals) const;
    [[nodiscard]] Interference interferenceIn(const CpuSet& loaded, std::span<const Interval> intervals) const;
    [[nodiscard]] std::vector<double> mhzByGroup(const CpuSet& loaded, const Sample& sample) const;

private:
    void take(const Update& update);
    void useWorkersProbes(const Tally& done, Sample& sample) const;
    std::string findSpoiler(const Sample& sample);
    void followWatts(const Sample& sample);
    [[nodiscard]] double expectedMhz(const CpuSet& cpus) const;

    Os& os_;
    const Checkup& checkup_;
    std::function<void()> heartbeat_;
    SettingsPtr settings_;
    SamplePtr latest_;
    Monitor monitor_;
    LoadSpec spec_;
    std::unique_ptr<Load> load_;
    Tally tally_;
    Cost cost_ = processCost();
    PowerSource powerSource_;
    int timesContinued_;
    double meanW_ = missing;
    double coolestC_ = missing;
};

/// From the energy counters, else as a Ryzen's firmware reports them.
double packageWattsOf(const Sample& sample);

/// What an explanation holds against the clock.
Diagnosis diagnosisOf(const Explanation& explanation);
Diagnosis diagnosisOf(const Finding& finding, bool fault);

} // namespace turboscope
