#pragma once

#include "experiment/plan/plan.h"

namespace turboscope {

/// All that the plan would have run, for the user to read first: its prepare step, its command, and the values that
/// are filled in. Nothing is cut or redacted, and a control character is spelled out. Empty if it runs nothing.
Strings linesToShow(const Plan& plan);

} // namespace turboscope
