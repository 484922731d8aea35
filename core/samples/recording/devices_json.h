#pragma once

#include "base/json.h"
#include "machine/devices/devices.h"

namespace turboscope {

/// Stands for the survey in a record of settings, where it is that of the record before.
inline constexpr std::string_view unchangedDevices = "unchanged";

/// Keeps only the gates that are shut.
Json devicesToJson(const DeviceSurvey& survey);
/// Null unless `json` is an object. A kind of gate that is not known is left out, and makes the survey incomplete.
DevicesPtr devicesFromJson(const Json& json);

} // namespace turboscope
