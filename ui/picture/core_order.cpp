#include "picture/core_order.h"

#include "machine/core_groups.h"
#include "state/qt_text.h"

#include <tuple>

namespace turboscope {
namespace {

using GroupKey = std::tuple<int, std::size_t, int>;

/// By package, kind and L3 domain. The gaps between too many groups would take the lanes' room, so then by fewer of
/// those.
std::map<GroupKey, std::vector<NamedCore>> groupCores(const Machine& machine) {
    constexpr std::size_t mostGroups = 8;
    const std::vector<NamedCore> cores = namedCores(machine);
    std::map<GroupKey, std::vector<NamedCore>> groups;
    for (int detail = 2; detail >= 0 && (groups.empty() || groups.size() > mostGroups); --detail) {
        groups.clear();
        for (const NamedCore& core : cores) {
            groups[{detail > 0 ? core.package : 0, core.kind, detail > 1 ? l3DomainOf(machine, core) : 0}].push_back(
                core);
        }
    }
    return groups;
}

/// Two dies or two packages of like cores are worth telling apart.
void colourTheTwoHalves(const Machine& machine, CoreOrder& order) {
    const NamedCore& first = order.cores[order.groups[0].first];
    const NamedCore& second = order.cores[order.groups[1].first];
    const auto cacheOf = [&](const NamedCore& core) {
        const int domain = l3DomainOf(machine, core);
        return domain < 0 ? QString() : cacheSizeOf(machine.l3Domains[domain]);
    };
    for (std::size_t i = 0; i < 2; ++i) {
        LaneGroup& group = order.groups[i];
        const NamedCore& core = order.cores[group.first];
        group.colour = i;
        if (first.package != second.package) {
            group.legend = QString("Package %1").arg(core.package);
        } else if (const auto die = groupOfExactly(machine, order.cpusOf(group.first, group.count));
                   die && die->name.ends_with("v-cache")) {
            group.legend = qs(die->title);
        } else if (cacheOf(first) != cacheOf(second) && !cacheOf(core).isEmpty()) {
            group.legend = "Die with " + cacheOf(core);
        } else {
            group.legend = order.nameOf(group.first, group.count);
        }
    }
}

} // namespace

CoreOrder::CoreOrder(const Machine& machine) {
    for (const auto& [key, members] : groupCores(machine)) {
        const std::size_t kind = members.front().kind;
        groups.push_back({cores.size(), members.size(), kind, kind,
                          machine.kinds.size() > 1 ? qs(corePrefix(machine, kind)) + " cores" : QString()});
        cores.insert(cores.end(), members.begin(), members.end());
    }
    if (cores.empty()) { // A log that holds only the whole machine's figures.
        cores = {{.cpus = {-1}, .name = "All cores"}};
        groups = {{.count = 1}};
    }
    if (groups.size() == 2 && machine.kinds.size() == 1) {
        colourTheTwoHalves(machine, *this);
    }
    for (std::size_t core = 0; core < cores.size(); ++core) {
        for (const int cpu : cores[core].cpus) {
            coreByCpu_[cpu] = core;
        }
    }
}

std::optional<std::size_t> CoreOrder::coreOf(int cpu) const {
    const auto found = coreByCpu_.find(cpu);
    return found != coreByCpu_.end() ? std::optional(found->second) : std::nullopt;
}

QString CoreOrder::nameOf(std::size_t first, std::size_t count) const {
    QString name = qs(cores[first].name);
    const std::size_t last = cores[first + count - 1].number;
    if (count == 1) {
        return name;
    }
    return last - cores[first].number + 1 == count ? QString("%1-%2").arg(name).arg(last)
                                                   : QString("%1 +%2").arg(name).arg(count - 1);
}

CpuSet CoreOrder::cpusOf(std::size_t first, std::size_t count) const {
    CpuSet cpus;
    for (const NamedCore& core : std::span(cores).subspan(first, count)) {
        cpus.insert(core.cpus.begin(), core.cpus.end());
    }
    return cpus;
}

int l3DomainOf(const Machine& machine, const NamedCore& core) {
    const auto found = std::ranges::find_if(
        machine.l3Domains, [&](const L3Domain& domain) { return domain.cpus.contains(*core.cpus.begin()); });
    return found == machine.l3Domains.end() ? -1 : static_cast<int>(found - machine.l3Domains.begin());
}

QString cacheSizeOf(const L3Domain& domain) {
    return known(domain.kib) ? QString("%1 MiB").arg(domain.kib / 1024, 0, 'g', 4) : QString();
}

} // namespace turboscope
