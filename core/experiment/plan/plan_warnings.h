#pragma once

#include "experiment/plan/plan.h"

namespace turboscope {

/// Warnings about a plan that can still run. They are shown before the start, and again with the result.
Strings warningsOf(const Plan& plan);

} // namespace turboscope
