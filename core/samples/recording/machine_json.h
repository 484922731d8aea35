#pragma once

#include "base/json.h"
#include "machine/settings.h"

namespace turboscope {

/// What `info` prints, and what a recording keeps of a machine. The settings give each CPU's `idle_limit`.
Json machineToJson(const Machine& machine, const Settings& settings);
/// What is absent or of another type reads as unknown. Throws an Error past a limit, as for CPU 8192.
Machine machineFromJson(const Json& json);

Json turboStepToJson(const TurboStep& step);
TurboStep turboStepFromJson(const Json& json);

Json settingsToJson(const Settings& settings);
/// The part of that which is about the charger and the batteries.
Json powerSupplyToJson(const Settings& settings);
Settings settingsFromJson(const Json& json);

} // namespace turboscope
