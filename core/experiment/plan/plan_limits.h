#pragma once

#include "experiment/plan/plan.h"

namespace turboscope {

/// Throws a UsageError if the plan's configurations would be too many or too large, or if a value cannot be filled into
/// its shell lines. Makes no configuration, so it is quick for a plan of any size.
void checkPlanLimits(const Plan& plan);

} // namespace turboscope
