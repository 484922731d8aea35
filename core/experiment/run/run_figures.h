#pragma once

#include "experiment/results/result.h"
#include "experiment/run/run_clock.h"

namespace turboscope {

/// What was seen while one run was timed.
struct RunObservation {
    Sample sample;
    bool hadGap = false;
    CpuSet cpus;
    double ownCpuS = 0; ///< The work's and ours.
    /// Stands in for the sample's clock, where no counter covers the run.
    std::optional<SampledClock> sampledClock;
    bool leftItsCpus = false;
    bool wasStopped = false;
    bool pollsWhenIdle = false;
    Strings settingChanges;
};

/// Those that were at least a quarter as busy as the busiest; all, for a run too short to tell.
CpuSet cpusRunOn(const RunObservation& seen);

/// Fills in a run's clock, residency, energy and disturbances. Pure.
void describeRun(const Machine& machine, const RunObservation& seen, Run& run);

/// Notices settings that something else changes between the runs of an experiment.
class SettingsGuard {
public:
    /// `recorded` are the settings before the first configuration's changes.
    SettingsGuard(const Plan& plan, Settings recorded);

    /// "clocksource: tsc -> hpet" for each setting that is not what this configuration should run under.
    Strings changesSeenBy(std::size_t configuration, const Settings& now);

private:
    Settings recorded_;
    Strings movedByPlan_; ///< The knobs that are varied, and the settings that the kernel moves along with them.
    std::map<std::size_t, NamedValues> firstSeen_; ///< Those settings, as each configuration's first run found them.
};

} // namespace turboscope
