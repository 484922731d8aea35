#include "machine/core_groups.h"
#include "machine/core_names.h"
#include "workloads/core_latency.h"
#include "workloads/loads.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// Says what lies between two CPUs.
class PairNamer {
public:
    explicit PairNamer(const Machine& machine)
        : machine_(machine),
          hybrid_(std::ranges::any_of(coreGroups(machine),
                                      [](const CoreGroup& group) { return group.name.ends_with("-cores"); })),
          // Before Zen 3 a die had two L3 domains, and a guest's domains are whatever its host says.
          domainsAreDies_(machine.identity.vendor == Vendor::Amd && machine.identity.family >= 0x19 &&
                          !machine.virtualMachine),
          packages_(machine.packageCount()) {}

    [[nodiscard]] LatencyClass classOf(const Cpu& first, const Cpu& second) const {
        if (first.firstSibling >= 0 && first.firstSibling == second.firstSibling) {
            return {"Within a core"};
        }
        if (first.package >= 0 && second.package >= 0 && first.package != second.package) {
            return {.name = "Between packages", .crossesL3 = true};
        }
        const bool crossesL3 = domainOf(first) != domainOf(second);
        if (std::ranges::any_of(machine_.clusters, [&](const CpuSet& cluster) {
                return cluster.contains(first.id) && cluster.contains(second.id);
            })) {
            return {hybrid_ ? clusterName(first.kind) : "Within a cluster"};
        }
        if (hybrid_ && (first.kind != second.kind || !crossesL3)) {
            return {.name = fmt::format("{} to {}", corePrefix(machine_, std::min(first.kind, second.kind)),
                                        corePrefix(machine_, std::max(first.kind, second.kind))),
                    .crossesL3 = crossesL3};
        }
        if (crossesL3) {
            return {.name = domainsAreDies_ ? "Between dies" : "Between L3 domains", .crossesL3 = true};
        }
        return {nameWithinDomain()};
    }

private:
    [[nodiscard]] std::ptrdiff_t domainOf(const Cpu& cpu) const {
        const auto holdsIt = [&](const L3Domain& domain) { return domain.cpus.contains(cpu.id); };
        return std::ranges::find_if(machine_.l3Domains, holdsIt) - machine_.l3Domains.begin();
    }

    [[nodiscard]] std::string clusterName(std::size_t kind) const {
        const std::string prefix = corePrefix(machine_, kind);
        const bool soundsVowel = lowerCase(prefix).starts_with('e') || prefix.starts_with("LP");
        return fmt::format("Within {} {} cluster", soundsVowel ? "an" : "a", prefix);
    }

    [[nodiscard]] const char* nameWithinDomain() const {
        if (machine_.l3Domains.size() > std::max<std::size_t>(packages_, 1)) {
            return domainsAreDies_ ? "Within a die" : "Within an L3 domain";
        }
        if (packages_ > 1) {
            return "Within a package";
        }
        return machine_.clusters.empty() ? "Core to core" : "Between clusters";
    }

    const Machine& machine_;
    bool hybrid_;
    bool domainsAreDies_;
    std::size_t packages_;
};

} // namespace

std::vector<LatencyClass> latencyClasses(const Machine& machine, const std::vector<CorePair>& pairs) {
    const PairNamer namer(machine);
    std::map<std::string, std::pair<bool, std::vector<double>>> byName;
    for (const CorePair& pair : pairs) {
        const Cpu* first = machine.find(pair.first);
        const Cpu* second = machine.find(pair.second);
        if (first != nullptr && second != nullptr && known(pair.ns)) {
            const LatencyClass found = namer.classOf(*first, *second);
            auto& [crossesL3, timesNs] = byName[found.name];
            crossesL3 = crossesL3 || found.crossesL3;
            timesNs.push_back(pair.ns);
        }
    }
    std::vector<LatencyClass> classes;
    classes.reserve(byName.size());
    for (auto& [name, members] : byName) {
        classes.push_back({name, medianByReordering(members.second), members.first});
    }
    std::ranges::stable_sort(classes, {}, &LatencyClass::medianNs);
    return classes;
}

} // namespace turboscope
