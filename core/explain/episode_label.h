#pragma once

#include "explain/explain.h"

namespace turboscope {

/// What decided its clock, such as "power limit, 125 W" or "likely heat". Empty at max turbo, and where there is
/// neither a fault nor a cause.
std::string episodeLabel(const Machine& machine, const Settings& settings, const Episode& episode);

} // namespace turboscope
