#pragma once

#include "experiment/plan/configurations.h"

namespace turboscope {

struct SettingsTried {
    std::string name;
    std::vector<Change> changes; ///< With the plan's held ones.
};

/// Each combination of changes that the resolved plan compares, once. Empty if it varies no setting.
std::vector<SettingsTried> settingsTriedBy(const Plan& plan);

} // namespace turboscope
