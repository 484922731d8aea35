#pragma once

#include "machine/machine.h"

namespace turboscope {

/// "l3-8", after its lowest CPU.
std::string l3DomainName(const L3Domain& domain);

/// Whether it is the die of a Ryzen X3D that has the stacked cache. Nothing where the sizes cannot tell.
std::optional<bool> hasVCache(const Machine& machine, const L3Domain& domain);

/// The die with V-Cache, in a CPU whose other die has none and so reaches a higher clock.
struct CacheDie {
    CpuSet cpus;          ///< Empty on all other CPUs.
    bool assumed = false; ///< The caches were not read, and only the CPU's name tells.
};
CacheDie findCacheDie(const Machine& machine);

} // namespace turboscope
