#pragma once

#include "machine/machine.h"
#include "machine/registers.h"

namespace turboscope {

/// Finds out what the machine is. `registers` stands in for the MSRs where only the helper can read them.
Machine detectMachine(Os& os, const std::optional<ModelRegisters>& registers = std::nullopt);

/// Turbo being off lowers the highest clocks that the OS lists. This raises them if the machine was described at such a
/// time.
Machine withPresentTops(Os& os, Machine machine);

/// The machine with AMD's ranking of its cores as it is now, which x3d-mode turns. Nothing if that is unchanged.
std::optional<Machine> withNewRanking(Os& os, const Machine& machine);

/// Corrects the machine of a recording that lacks `groups`, and so took the OS's word on its clocks and kinds of core.
void reviseRecordedMachine(Machine& machine);

/// The sysfs folders of a CPU's caches, each with the separator.
Strings cacheFolders(Os& os, int cpu);

} // namespace turboscope
