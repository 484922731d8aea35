#pragma once

#include "machine/machine.h"

// An AMD CPU does not report the boost clock on its box, so that comes from resources/amd-rated-clocks.tsv.
namespace turboscope {

/// The rated boost clock of the model in a brand string; `missing` unless the table has that very model.
double ratedBoostMhz(std::string_view brand);

/// Makes the rating the max turbo of the fastest kind, or takes it away from a machine that turned out to be virtual.
/// Call it again whenever more is learnt of a machine's name or clocks.
void settleRatedClock(Machine& machine);

} // namespace turboscope
