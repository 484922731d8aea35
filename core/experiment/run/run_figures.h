#pragma once

#include "experiment/results/result.h"
#include "experiment/run/command_clock.h"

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

} // namespace turboscope
