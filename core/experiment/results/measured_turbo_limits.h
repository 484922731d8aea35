#pragma once

#include "experiment/results/result.h"

namespace turboscope {

/// What a finished turbo-ladder experiment found with the integer workload. Empty for any other result, and for one
/// that a cap or turbo being off held down.
std::vector<TurboStep> measuredTurboLimitsOf(const Result& result);

} // namespace turboscope
