#pragma once

#include "explain/rules/situation.h"

// What is said in place of a cause.
namespace turboscope {

/// For busy cores that run as fast as they can.
Finding atHighestClock(const Situation& now, double ratedMhz);
/// For when no finding in `explanation` explains the clock. It names the step that is most likely to find one.
Finding nothingFound(const Situation& now, const Explanation& explanation);

} // namespace turboscope
