#include "machine/machine.h"

#include "base/error.h"

namespace turboscope {
namespace {

/// A CPU's package and core, and its number.
using PlacedCpu = std::pair<std::pair<int, int>, int>;

std::vector<PlacedCpu> onlineByCore(const Machine& machine) {
    std::vector<PlacedCpu> placed;
    for (const Cpu& cpu : machine.cpus) {
        if (cpu.online) {
            placed.push_back({{cpu.package, cpu.firstSibling < 0 ? cpu.id : cpu.firstSibling}, cpu.id});
        }
    }
    std::ranges::sort(placed);
    return placed;
}

bool startsCore(const std::vector<PlacedCpu>& placed, std::size_t index) {
    return index == 0 || placed[index].first != placed[index - 1].first;
}

} // namespace

bool isShallowState(std::string_view name) {
    return name == "POLL" || name == "WFI" || name.ends_with("C1") || name.ends_with("C1E") ||
           name.starts_with("C1-") || name.starts_with("C1E-") || name == "C1_ACPI" || name == "C1ACPI";
}

double CoreKind::ceilingMhz(int activeCores) const {
    for (const TurboStep& step : ladder) {
        if (activeCores <= step.activeCores) {
            return step.mhz;
        }
    }
    return ladder.empty() ? turboMhz : ladder.back().mhz;
}

const Cpu* Machine::find(int id) const {
    if (const auto index = static_cast<std::size_t>(id); index < cpus.size() && cpus[index].id == id) {
        return &cpus[index];
    }
    const auto found = std::ranges::lower_bound(cpus, id, {}, &Cpu::id);
    return found != cpus.end() && found->id == id ? &*found : nullptr;
}

Cpu* Machine::find(int id) {
    return const_cast<Cpu*>(std::as_const(*this).find(id));
}

const CoreKind& Machine::kindOf(int cpu) const {
    const Cpu* found = find(cpu);
    return kinds.at(found != nullptr ? found->kind : 0);
}

CpuSet Machine::online() const {
    return cpusWhere(cpus, &Cpu::id, &Cpu::online);
}

CpuSet Machine::usable() const {
    CpuSet ids = online();
    std::erase_if(ids, [&](int id) { return !find(id)->allowed; });
    return ids;
}

std::vector<CpuSet> Machine::cores() const {
    const std::vector<PlacedCpu> placed = onlineByCore(*this);
    std::vector<CpuSet> list;
    for (std::size_t i = 0; i < placed.size(); ++i) {
        (startsCore(placed, i) ? list.emplace_back() : list.back()).insert(placed[i].second);
    }
    return list;
}

std::size_t Machine::packageCount() const {
    std::set<int> packages;
    for (const Cpu& cpu : cpus) {
        if (cpu.online && cpu.package >= 0) {
            packages.insert(cpu.package);
        }
    }
    return packages.size();
}

std::size_t Machine::coreCount() const {
    if (std::ranges::any_of(cpus, [](const Cpu& cpu) { return cpu.online && cpu.firstSibling < 0; })) {
        return 0;
    }
    const std::vector<PlacedCpu> placed = onlineByCore(*this);
    std::size_t count = 0;
    for (std::size_t i = 0; i < placed.size(); ++i) {
        count += startsCore(placed, i) ? 1 : 0;
    }
    return count;
}

double Machine::turboSteps(int cpu, double mhz) const {
    const Cpu* found = find(cpu);
    const double baseMhz = knownOr(found != nullptr ? found->baseMhz : missing, kindOf(cpu).baseMhz);
    return std::round((mhz - baseMhz) / busMhz) + 0.0; // Adding 0 turns -0 into 0.
}

bool Machine::sourceUsable(std::string_view name) const {
    return std::ranges::any_of(sources,
                               [&](const SourceStatus& source) { return source.name == name && source.usable; });
}

std::optional<std::pair<int, int>> kernelVersion(const Machine& machine) {
    const auto parts = words(machine.kernel, " .-");
    const auto major = parts.size() < 3 ? std::nullopt : parseUnsigned(parts[1]);
    const auto minor = parts.size() < 3 ? std::nullopt : parseUnsigned(parts[2]);
    return major && minor ? std::optional(std::pair(static_cast<int>(*major), static_cast<int>(*minor))) : std::nullopt;
}

bool hasTurboMarker(const std::vector<double>& levelsMhz) {
    return levelsMhz.size() > 1 && std::abs(levelsMhz[0] - levelsMhz[1] - 1) < 0.01;
}

std::string_view originName(const Machine& machine) {
    return originNames.of(machine.origin == Origin::Capture ? Origin::Native : machine.origin);
}

CpuSet onePerCore(const Machine& machine) {
    CpuSet chosen;
    for (const CpuSet& core : machine.cores()) {
        const auto first = std::ranges::find_if(core, [&](int id) { return machine.find(id)->allowed; });
        if (first != core.end()) {
            chosen.insert(*first);
        }
    }
    return chosen;
}

void requireUsable(const Machine& machine, const CpuSet& cpus) {
    const CpuSet usable = machine.usable();
    const CpuSet refused = without(cpus, usable);
    if (refused.empty()) {
        return;
    }
    const Cpu* first = machine.find(*refused.begin());
    const char* why = "does not exist";
    if (first != nullptr) {
        why = first->online ? "is not allowed to this process" : "is offline";
    }
    throw UsageError("CPU {} {}; the usable CPUs are {}", *refused.begin(), why, formatCpuList(usable));
}

} // namespace turboscope
