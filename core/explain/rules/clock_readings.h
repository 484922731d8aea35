#pragma once

#include "explain/rules/situation.h"

// What is said of a paste that has no samples under load, but single readings of the clock or a word on the driver.
namespace turboscope {

/// "8 readings of the clock, 607 to 614 MHz". There must be one.
std::string describeReadings(const Settings& settings);

/// Adds what the readings and the driver's absence show, which no rule names as a cause. Returns whether it added any.
bool addRemarksOnPaste(const Situation& now, std::vector<Finding>& findings);

} // namespace turboscope
