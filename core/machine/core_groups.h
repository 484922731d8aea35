#pragma once

#include "machine/machine.h"

// Sets of CPUs that have a name, which works wherever a list of CPUs does.
namespace turboscope {

struct CoreGroup {
    std::string name;   ///< As typed: "p-cores", "e-cores", "l3-8", "v-cache", "no-v-cache".
    std::string title;  ///< On a button or a column: "P cores", "V-Cache die", "Other die", "L3 8".
    std::string phrase; ///< After "on": "P cores", "the die with V-Cache", "the die without V-Cache".
    CpuSet cpus;        ///< The online ones; never empty.
};

/// Every group that has a name: the kinds, the dies with and without V-Cache, the L3 domains, and the CPUs with no L3.
std::vector<CoreGroup> coreGroups(const Machine& machine);

/// The one partition that users think in: the kinds of a hybrid, fastest first; else the die with V-Cache and then the
/// other; else the L3 domains. Empty unless that makes several groups.
std::vector<CoreGroup> mainGroups(const Machine& machine);

/// Reads numbers, ranges and names of groups, mixed with commas. Case is ignored, a bare kind such as "P" names its
/// cores, and "all" is every usable CPU. Throws a UsageError that lists this machine's names.
CpuSet parseCpus(const Machine& machine, std::string_view text);

} // namespace turboscope
