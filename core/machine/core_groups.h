#pragma once

#include "base/table.h"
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

/// The same, but "all" alone stands for whichever CPUs there are, whether they are ours or not.
CpuScope parseCpuScope(const Machine& machine, std::string_view text);

/// Where the machine is not known yet: throws a UsageError unless each part is a list or has the form of a name.
/// Returns the parts with commas between them, in characters that are safe in any shell.
std::string checkedCpuText(std::string_view text);

/// The group of exactly these CPUs, unless they are one or all. A kind or a die comes before an L3 domain.
std::optional<CoreGroup> groupOfExactly(const Machine& machine, const CpuSet& cpus);

/// Each group's name and CPUs, with the L3 cache that they reach.
Table coreGroupTable(const Machine& machine);

} // namespace turboscope
