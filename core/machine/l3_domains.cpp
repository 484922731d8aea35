#include "machine/l3_domains.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

int packageOfDomain(const Machine& machine, const L3Domain& domain) {
    const Cpu* cpu = machine.find(*domain.cpus.begin());
    return cpu != nullptr ? cpu->package : -1;
}

/// Ryzen 9 X3D parts have their V-Cache on the first of two equally large dies; an X3D2 has it on both.
CpuSet firstDieOfRyzen9X3d(const Machine& machine) {
    const std::string& brand = machine.identity.brand;
    if (!contains(brand, "Ryzen 9") || !contains(brand, "X3D") || contains(brand, "X3D2") || machine.virtualMachine) {
        return {};
    }
    constexpr std::size_t mostCoresOfADie = 8;
    const std::vector<CpuSet> cores = machine.coreCount() > mostCoresOfADie ? machine.cores() : std::vector<CpuSet>();
    CpuSet cpus;
    for (std::size_t core = 0; core < cores.size() / 2; ++core) {
        cpus.insert(cores[core].begin(), cores[core].end());
    }
    return cpus;
}

} // namespace

std::string l3DomainName(const L3Domain& domain) {
    return fmt::format("l3-{}", *domain.cpus.begin());
}

std::optional<bool> hasVCache(const Machine& machine, const L3Domain& domain) {
    constexpr double leastStackedKib = 64 * 1024;
    if (!known(domain.kib)) {
        return std::nullopt;
    }
    if (domain.kib < leastStackedKib || machine.identity.vendor == Vendor::Intel) {
        return false;
    }
    const bool unlike = std::ranges::any_of(machine.l3Domains, [&](const L3Domain& other) {
        return other.kib < domain.kib && packageOfDomain(machine, other) == packageOfDomain(machine, domain);
    });
    if (unlike) {
        return true;
    }
    // Where all domains are equally large, a Ryzen may have V-Cache on each.
    return machine.identity.vendor == Vendor::Amd ? std::nullopt : std::optional(false);
}

CacheDie findCacheDie(const Machine& machine) {
    if (machine.identity.vendor != Vendor::Amd) {
        return {};
    }
    const auto& domains = machine.l3Domains;
    if (domains.empty() || !known(totalOf(domains, &L3Domain::kib))) {
        return {firstDieOfRyzen9X3d(machine), true};
    }
    const auto stacked =
        std::ranges::find_if(domains, [&](const L3Domain& domain) { return hasVCache(machine, domain) == true; });
    return {stacked == domains.end() ? CpuSet() : stacked->cpus};
}

} // namespace turboscope
