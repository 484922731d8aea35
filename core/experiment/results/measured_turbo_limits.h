#pragma once

#include "experiment/results/result.h"

namespace turboscope {

struct MeasuredTurboLimits {
    std::vector<TurboStep> steps;
    std::string whyNone;
};

/// What a finished turbo-ladder experiment found with the integer workload, on the fastest kind of core in one package.
/// There are no steps for any other result, and for one that was disturbed or held down.
MeasuredTurboLimits measuredTurboLimitsOf(const Result& result);

} // namespace turboscope
