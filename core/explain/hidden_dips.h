#pragma once

#include "explain/stretch.h"

namespace turboscope {

/// Where max turbo or a cause's cost is unknown, one sample cannot show that its clock is too low. The stretch beside
/// it can, if as many cores ran much faster there. This gives each such dip the verdict of an unknown fault.
void revealHiddenDips(std::vector<Stretch>& stretches);

} // namespace turboscope
