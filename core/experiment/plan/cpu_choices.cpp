#include "experiment/plan/cpu_choices.h"

#include "base/quantities.h"
#include "base/text.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

using Cores = std::vector<CpuSet>;

Cores usableCores(const Machine& machine) {
    Cores cores = machine.cores();
    for (CpuSet& core : cores) {
        std::erase_if(core, [&](int id) { return !machine.find(id)->allowed || machine.find(id)->isolated; });
    }
    std::erase(cores, CpuSet());
    return cores;
}

/// By kind, then by package.
std::map<std::pair<std::size_t, int>, Cores> coresByGroup(const Machine& machine) {
    std::map<std::pair<std::size_t, int>, Cores> groups;
    for (const CpuSet& core : usableCores(machine)) {
        const Cpu& cpu = *machine.find(*core.begin());
        groups[{cpu.kind, cpu.package}].push_back(core);
    }
    return groups;
}

CpuSet firstOf(const Cores& cores, std::size_t count, bool withSiblings) {
    CpuSet cpus;
    for (std::size_t i = 0; i < std::min(count, cores.size()); ++i) {
        cpus.insert(cores[i].begin(), withSiblings ? cores[i].end() : std::next(cores[i].begin()));
    }
    return cpus;
}

std::vector<CpuSet> allSubsets(const CpuSet& cpus) {
    std::vector<CpuSet> subsets{{}};
    for (const int cpu : cpus) {
        for (std::size_t i = 0, count = subsets.size(); i < count; ++i) {
            subsets.push_back(subsets[i]);
            subsets.back().insert(cpu);
        }
    }
    return {subsets.begin() + 1, subsets.end()};
}

} // namespace

std::vector<int> fastestCores(const Machine& machine) {
    const auto groups = coresByGroup(machine);
    const CpuSet cpus = groups.empty() ? CpuSet() : firstOf(groups.begin()->second, maxCpus, false);
    return {cpus.begin(), cpus.end()};
}

std::vector<CpuSet> affinityClasses(const Machine& machine) {
    const Cores cores = usableCores(machine);
    const CpuSet all = firstOf(cores, maxCpus, true);
    std::vector<CpuSet> sets = all.size() <= 4 ? allSubsets(all) : std::vector<CpuSet>();
    std::set<std::size_t> kindsSeen;
    CpuSet oneOfEachGroup;
    for (const auto& [group, members] : coresByGroup(machine)) {
        oneOfEachGroup.insert(*members.front().begin());
        if (kindsSeen.insert(group.first).second) {
            for (const std::size_t count : {std::size_t{1}, std::size_t{2}, members.size()}) {
                addOnce(sets, firstOf(members, count, false));
                addOnce(sets, firstOf(members, count, true));
            }
        }
    }
    addOnce(sets, oneOfEachGroup);
    addOnce(sets, firstOf(cores, maxCpus, false));
    addOnce(sets, all);
    std::ranges::stable_sort(sets, [&](const CpuSet& a, const CpuSet& b) {
        return std::tuple(a.size(), machine.find(*a.begin())->kind, describeClass(machine, a)) <
               std::tuple(b.size(), machine.find(*b.begin())->kind, describeClass(machine, b));
    });
    return sets;
}

std::vector<CpuSet> setsBeyondFastestCores(const Machine& machine) {
    const auto groups = coresByGroup(machine);
    if (groups.size() < 2) {
        return {};
    }
    std::map<std::size_t, CpuSet> upToKind;
    Cores cores;
    for (const auto& [group, members] : groups) {
        append(cores, members);
        if (group != groups.begin()->first) {
            upToKind[group.first] = firstOf(cores, maxCpus, false);
        }
    }
    std::vector<CpuSet> sets = valuesOf(upToKind);
    addOnce(sets, firstOf(cores, maxCpus, true));
    return sets;
}

std::vector<int> sampledCounts(int most) {
    constexpr int dozen = 12;
    std::vector<int> counts;
    for (int i = 0; i < std::min(most, dozen); ++i) {
        const double along = static_cast<double>(i) / (dozen - 1);
        counts.push_back(std::max(i + 1, static_cast<int>(std::lround(most * along * along))));
    }
    return counts;
}

std::string describeClass(const Machine& machine, const CpuSet& cpus) {
    std::map<std::size_t, CpuSet> coresByKind;
    std::set<int> packages;
    std::size_t cores = 0;
    for (const int id : cpus) {
        if (const Cpu* cpu = machine.find(id)) {
            cores += coresByKind[cpu->kind].insert(cpu->firstSibling < 0 ? id : cpu->firstSibling).second ? 1 : 0;
            packages.insert(cpu->package);
        }
    }
    if (machine.kinds.size() == 1 && cores == 1) {
        return cpus.size() == 1 ? "one thread" : countOf(cpus.size(), "thread") + " of one core";
    }
    Strings parts;
    for (const auto& [kind, members] : coresByKind) {
        parts.push_back(
            countOf(members.size(), machine.kinds.size() > 1 ? machine.kinds[kind].name + " core" : "core"));
    }
    return join(parts, " + ") + (cpus.size() > cores ? ", " + countOf(cpus.size(), "thread") : "") +
           (packages.size() > 1 ? ", " + countOf(packages.size(), "package") : "");
}

} // namespace turboscope
