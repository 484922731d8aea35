#pragma once

#include "knobs/write_plan.h"

// Where other programs' tasks and interrupts may run. Linux rewrites that when CPUs go offline or come online, and does
// not put it back.
namespace turboscope {

/// Saves what can be restored: each IRQ's affinity, and the CPUs of each cpuset of cgroup version 1.
void savePlacements(WritePlan& plan);

/// Describes what cannot, such as "the pinning of jackd (pid 812) to CPU 3". A task's children inherit its lost
/// affinity, and it would run in the wrong place meanwhile. `leaving` is empty if CPUs are to come online first.
Strings placementsInTheWay(const KnobContext& context, const CpuSet& leaving);

} // namespace turboscope
