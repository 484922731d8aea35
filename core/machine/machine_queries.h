#pragma once

#include "machine/machine.h"

namespace turboscope {

/// "native", "simulated", "turbostat" or "cpupower". A capture prints as the machine that it was taken of.
std::string_view originName(const Machine& machine);

/// The first usable CPU of each core.
CpuSet onePerCore(const Machine& machine);

/// Throws a UsageError that names the CPUs which are absent, offline or not ours.
void requireUsable(const Machine& machine, const CpuSet& cpus);

} // namespace turboscope
