#pragma once

#include "machine/machine.h"

// One name for each core, wherever it is shown.
namespace turboscope {

struct NamedCore {
    CpuSet cpus;
    std::size_t number = 0; ///< Counted across the machine, in the order of the cores' first CPUs.
    std::size_t kind = 0;
    int package = -1;
    std::string name; ///< "P 1" or "E 8" where the cores are of several kinds, else "Core 4".
};

/// Rising by number. A core that has gone offline keeps its number and its place.
std::vector<NamedCore> namedCores(const Machine& machine);

/// What stands before a core's number: "P", "E" or "Core".
std::string corePrefix(const Machine& machine, std::size_t kind);

/// When the CPUs' numbers follow in brackets.
enum class CpuNumbers {
    IfPartOfCore,
    Always, ///< For a reader who needs them for a command, or to find them in a log.
    Never,
};

/// "core P 1", "cores P 0-7 and E 8", "core 2 (CPU 5)" or "all cores". Where the cores are not known, "CPUs 2-3".
std::string describeCores(const Machine& machine, const CpuSet& cpus, CpuNumbers numbers = CpuNumbers::IfPartOfCore);
/// "P 1, CPU 2", as a table names a row. Only the CPUs, where they are not on one known core.
std::string describeCoreAndCpus(const Machine& machine, const CpuSet& cpus);
/// Whether describeCores() is in the singular.
bool isOneCore(const Machine& machine, const CpuSet& cpus);

} // namespace turboscope
