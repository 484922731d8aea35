#include "machine/core_groups.h"

#include "base/error.h"
#include "base/quantities.h"
#include "machine/l3_domains.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

using CoreGroups = std::vector<CoreGroup>;

constexpr std::string_view cpuSeparators = ", \t\n";

/// Empty unless the sizes of the caches show that only some dies have V-Cache.
CoreGroups dieGroups(const Machine& machine) {
    CpuSet stacked;
    CpuSet plain;
    for (const L3Domain& domain : machine.l3Domains) {
        if (const auto answer = hasVCache(machine, domain)) {
            (*answer ? stacked : plain).insert(domain.cpus.begin(), domain.cpus.end());
        }
    }
    if (stacked.empty()) {
        return {};
    }
    return {{"v-cache", "V-Cache die", "the die with V-Cache", stacked},
            {"no-v-cache", "Other die", "the die without V-Cache", plain}};
}

CoreGroups kindGroups(const Machine& machine) {
    // The dies of an X3D differ in their top clocks, but have the same cores.
    if (machine.kinds.size() < 2 || machine.kinds.front().byClockAlone || !dieGroups(machine).empty()) {
        return {};
    }
    CoreGroups groups = mapped(machine.kinds, [](const CoreKind& kind) {
        const std::string name = printable(kind.name);
        return CoreGroup{lowerCase(name) + "-cores", capitalized(name + " cores"), name + " cores", {}};
    });
    for (const Cpu& cpu : machine.cpus) {
        if (cpu.online || cpu.firstSibling >= 0) { // The kind of a CPU that was never seen online is unknown.
            groups.at(cpu.kind).cpus.insert(cpu.id);
        }
    }
    return groups;
}

CpuSet cpusWithKnownCaches(const Machine& machine) {
    CpuSet cpus;
    for (const CacheGroup& caches : machine.caches) {
        cpus.insert(caches.cpus.begin(), caches.cpus.end());
    }
    for (const CpuSet& cluster : machine.clusters) {
        cpus.insert(cluster.begin(), cluster.end());
    }
    return cpus;
}

CoreGroups l3Groups(const Machine& machine) {
    CoreGroups groups;
    CpuSet outside = machine.online();
    for (const L3Domain& domain : machine.l3Domains) {
        const int first = *domain.cpus.begin();
        groups.push_back(
            {l3DomainName(domain), fmt::format("L3 {}", first), fmt::format("L3 domain {}", first), domain.cpus});
        outside = without(outside, domain.cpus);
    }
    if (machine.pasted) { // It may show the caches of only some CPUs.
        outside = intersection(outside, cpusWithKnownCaches(machine));
    }
    if (!groups.empty() && !outside.empty()) {
        groups.push_back({"no-l3", "No L3", "the cores without an L3 cache", outside});
    }
    return groups;
}

/// With their offline CPUs, as far as those are known.
CoreGroups wholeGroups(const Machine& machine) {
    CoreGroups groups = kindGroups(machine);
    std::ranges::move(dieGroups(machine), std::back_inserter(groups));
    std::ranges::move(l3Groups(machine), std::back_inserter(groups));
    return groups;
}

CoreGroups onlinePart(const Machine& machine, CoreGroups groups) {
    const CpuSet online = machine.online();
    for (CoreGroup& group : groups) {
        group.cpus = intersection(group.cpus, online);
    }
    std::erase_if(groups, [](const CoreGroup& group) { return group.cpus.empty(); });
    return groups;
}

UsageError notCpus(const Machine& machine, std::string_view text) {
    const Strings names = mapped(coreGroups(machine), &CoreGroup::name);
    return UsageError("{} is not a CPU list: give numbers below {} and rising ranges, such as 0,2-3{}", quote(text),
                      maxCpus, names.empty() ? "" : ", or a group of this machine: " + join(names, ", "));
}

CpuSet cpusNamed(const Machine& machine, std::string_view word) {
    const std::string name = lowerCase(word);
    if (name == "all") {
        return machine.usable();
    }
    for (const CoreGroup& group : wholeGroups(machine)) {
        if (group.name == name || group.name == name + "-cores") {
            CpuSet cpus = intersection(group.cpus, machine.online());
            if (cpus.empty()) {
                throw UsageError("every CPU of {} is offline", group.name);
            }
            return cpus;
        }
    }
    throw notCpus(machine, word);
}

bool hasFormOfName(std::string_view word) {
    const std::string name = lowerCase(word);
    return name.front() >= 'a' && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos;
}

Strings rowOfGroup(const Machine& machine, const CoreGroup& group) {
    std::set<std::optional<bool>> stacked;
    double kib = 0;
    for (const L3Domain& domain : machine.l3Domains) {
        if (std::ranges::any_of(domain.cpus, [&](int id) { return group.cpus.contains(id); })) {
            stacked.insert(hasVCache(machine, domain));
            kib += domain.kib;
        }
    }
    const std::optional<bool> answer = stacked.size() == 1 ? *stacked.begin() : std::nullopt;
    const char* word = answer == true ? "yes" : "no";
    return {group.name, formatCpuList(group.cpus), answer ? word : "-",
            kib > 0 ? fmt::format("{:g}", kib / 1024) : "-"};
}

} // namespace

std::vector<CoreGroup> coreGroups(const Machine& machine) {
    return onlinePart(machine, wholeGroups(machine));
}

std::vector<CoreGroup> mainGroups(const Machine& machine) {
    for (const auto partition : {kindGroups, dieGroups, l3Groups}) {
        if (CoreGroups groups = onlinePart(machine, partition(machine)); groups.size() > 1) {
            return groups;
        }
    }
    return {};
}

CpuSet parseCpus(const Machine& machine, std::string_view text) {
    CpuSet cpus;
    for (const std::string_view word : words(text, cpuSeparators)) {
        const auto listed = tryParseCpuList(word);
        cpus.merge(listed ? CpuSet(*listed) : cpusNamed(machine, word));
    }
    if (cpus.empty()) {
        throw notCpus(machine, text);
    }
    return cpus;
}

CpuScope parseCpuScope(const Machine& machine, std::string_view text) {
    return lowerCase(trim(text)) == "all" ? CpuScope::all() : parseCpus(machine, text);
}

std::string checkedCpuText(std::string_view text) {
    const auto parts = words(text, cpuSeparators);
    if (std::ranges::none_of(parts, hasFormOfName)) {
        return formatCpuList(parseCpuList(text));
    }
    return join(mapped(parts,
                       [](std::string_view part) {
                           return hasFormOfName(part) ? lowerCase(part) : formatCpuList(parseCpuList(part));
                       }),
                ",");
}

std::optional<CoreGroup> groupOfExactly(const Machine& machine, const CpuSet& cpus) {
    const CoreGroups groups = cpus.size() < 2 || cpus == machine.online() ? CoreGroups() : coreGroups(machine);
    const CoreGroup* group = findBy(groups, &CoreGroup::cpus, cpus);
    return group != nullptr ? std::optional(*group) : std::nullopt;
}

Table coreGroupTable(const Machine& machine) {
    return {{"Group", "CPUs", "V-Cache", "L3 MiB"},
            mapped(coreGroups(machine), [&](const CoreGroup& group) { return rowOfGroup(machine, group); }),
            3};
}

} // namespace turboscope
