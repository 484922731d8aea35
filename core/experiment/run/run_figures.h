#pragma once

#include "experiment/results/result.h"
#include "experiment/run/run_clock.h"
#include "machine/devices/power_supply.h"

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
    std::string sourceChange; ///< From SupplyGuard.
};

/// The CPU time in a sample that was not ours.
double foreignCpuS(const Sample& sample, double ownCpuS);
/// Whether that is more than a quiet machine's.
bool isForeignLoad(const Sample& sample, double ownCpuS);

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

/// Notices runs that are not, from start to end, on the power source that their experiment began on.
class SupplyGuard {
public:
    /// Where `recorded` is unknown, the first source that is read stands in for it.
    SupplyGuard(Os& os, PowerSource recorded) : os_(os), reader_(os), recorded_(recorded) {}

    /// Returns the source as it is now.
    PowerSource beginRun();
    void lookIfDue();
    /// "mains -> battery" if another source was seen since beginRun(); else empty.
    std::string endRun();

private:
    PowerSource look();

    Os& os_;
    PowerSupplyReader reader_;
    PowerSource recorded_;
    PowerSource other_ = PowerSource::Unknown;
    double lookedS_ = 0;
};

} // namespace turboscope
