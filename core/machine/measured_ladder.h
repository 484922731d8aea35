#pragma once

#include "machine/machine.h"

// Turbo limits that were measured show what a CPU did, faults included. They never say what it is rated for.
namespace turboscope {

/// Why these steps of the fastest kind are no yardstick for it. Empty if they are one.
std::string faultOfMeasuredLadder(const CoreKind& kind, const std::vector<TurboStep>& steps);

/// Sound steps stand in where the CPU's own were not read. The top stays as it is.
void adoptMeasuredLadder(Machine& machine, const std::vector<TurboStep>& steps);

/// Some stored machines have their measured one-core step as the top. This gives them back the one that their CPUs
/// list, and judges the steps against it.
void restoreListedTop(Machine& machine);

} // namespace turboscope
