#pragma once

#include "experiment/plan.h"

namespace turboscope {

/// What is doubtful about a plan, though it can run: worth knowing before the start, and again beside the result.
Strings warningsOf(const Plan& plan);

} // namespace turboscope
