#pragma once

#include "machine/machine.h"

// The CPU sets that experiments sweep. They hold only usable CPUs.
namespace turboscope {

/// The first CPU of each core of the fastest kind, in the first package.
std::vector<int> fastestCores(const Machine& machine);

/// Up to 4 CPUs, every subset; past that, one set of each topological class.
std::vector<CpuSet> affinityClasses(const Machine& machine);

/// What goes on from fastestCores() to the whole machine: each further kind, all packages, and then every thread. Empty
/// where those cores are all that there are.
std::vector<CpuSet> setsBeyondFastestCores(const Machine& machine);

/// 1, 2, ... `most`, thinned to about a dozen counts that are dense at the low end.
std::vector<int> sampledCounts(int most);

/// "one thread", "2 threads of one core", "2 cores, 3 threads"; with kinds and packages where they differ.
std::string describeClass(const Machine& machine, const CpuSet& cpus);

} // namespace turboscope
