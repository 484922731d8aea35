#pragma once

#include "experiment/plan/plan.h"
#include "machine/settings.h"

namespace turboscope {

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
