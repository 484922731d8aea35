#include "machine/cpu_models.h"
#include "machine/detect/detect_steps.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

std::string kindName(std::size_t rank, std::size_t count, bool intel) {
    if (count == 1) {
        return "standard";
    }
    if (count > 3) {
        return fmt::format("tier-{}", rank + 1);
    }
    constexpr std::array intelNames{"P", "E", "LP-E"};
    constexpr std::array otherNames{"prime", "big", "little"};
    return intel ? intelNames.at(rank) : otherNames.at(rank + 3 - count);
}

/// Whether the kinds differ in the threads of a core or in their L3 cache, or the model is known to be a hybrid.
bool kindsDifferInBuild(const Machine& machine) {
    if (const CpuModel* model = findModel(machine.identity);
        model != nullptr && model->ladder == LadderLayout::Hybrid) {
        return true;
    }
    std::vector<std::pair<std::size_t, double>> builds(machine.kinds.size());
    for (const CpuSet& core : machine.cores()) {
        std::size_t& threads = builds[machine.find(*core.begin())->kind].first;
        threads = std::max(threads, core.size());
    }
    for (const L3Domain& domain : machine.l3Domains) {
        for (const int id : domain.cpus) {
            double& kib = builds[machine.find(id)->kind].second;
            kib = std::fmax(kib, domain.kib);
        }
    }
    return std::ranges::count(builds, builds.front()) < std::ssize(builds);
}

} // namespace

void classifyByCapacity(const std::map<int, int>& capacities, DetectionNotes& notes) {
    // The firmware rates cores of one design up to 3% apart, and neighbouring designs differ by 10% or more.
    constexpr double sameDesign = 0.94;
    std::vector<std::pair<int, int>> falling(capacities.begin(), capacities.end());
    std::ranges::sort(falling, std::greater<>(), &std::pair<int, int>::second);
    int highestOfClass = 0;
    for (const auto& [cpu, capacity] : falling) {
        highestOfClass = highestOfClass == 0 || capacity < sameDesign * highestOfClass ? capacity : highestOfClass;
        notes.coreClass[cpu] = highestOfClass;
    }
}

void classifyLowPowerCores(const Machine& machine, DetectionNotes& notes) {
    if (machine.identity.vendor != Vendor::Intel) {
        return;
    }
    CpuSet efficient = cpusWhere(notes.coreClass, &std::pair<const int, int>::first,
                                 [](const auto& entry) { return entry.second == efficientClass; });
    efficient = intersection(efficient, machine.online());
    CpuSet outsideL3 = efficient;
    for (const L3Domain& domain : machine.l3Domains) {
        outsideL3 = without(outsideL3, domain.cpus);
    }
    // No E-core is favoured, so a lower top is as sure a sign as the lack of an L3 cache.
    const double topMhz = maxOf(efficient, [&](int id) { return machine.find(id)->maxMhz; });
    for (const int id : efficient) {
        if ((outsideL3.size() < efficient.size() && outsideL3.contains(id)) ||
            machine.find(id)->maxMhz < 0.95 * topMhz) {
            notes.coreClass[id] = lowPowerClass;
        }
    }
}

void sortIntoKinds(Machine& machine, const DetectionNotes& notes) {
    // Favoured cores of one kind differ by a few percent; kinds that nothing else tells apart differ by far more.
    constexpr double kindGap = 0.82;
    const auto classOf = [&](const Cpu* cpu) {
        const auto found = notes.coreClass.find(cpu->id);
        return found == notes.coreClass.end() ? 0 : found->second;
    };
    std::vector<Cpu*> bySpeed;
    for (Cpu& cpu : machine.cpus) {
        if (cpu.online && (notes.coreClass.empty() || classOf(&cpu) != 0)) {
            bySpeed.push_back(&cpu);
        }
    }
    const auto speedOf = [&](const Cpu* cpu) { return std::pair(classOf(cpu), knownOr(cpu->maxMhz, 0)); };
    std::ranges::stable_sort(bySpeed, std::greater<>(), speedOf);
    const Cpu* previous = nullptr;
    for (Cpu* cpu : bySpeed) {
        if (previous != nullptr && (classOf(cpu) != classOf(previous) || cpu->maxMhz < kindGap * previous->maxMhz)) {
            machine.kinds.emplace_back();
        }
        CoreKind& kind = machine.kinds.back();
        cpu->kind = machine.kinds.size() - 1;
        kind.baseMhz = std::fmax(kind.baseMhz, cpu->baseMhz);
        kind.maxMhz = std::fmax(kind.maxMhz, cpu->maxMhz);
        kind.baseOrigin = known(kind.baseMhz) ? notes.baseOrigin : "";
        kind.maxOrigin = known(kind.maxMhz) ? notes.maxOrigin : "";
        previous = cpu;
    }
    const bool intel = machine.identity.vendor == Vendor::Intel || machine.frequencyDriver.starts_with("intel");
    const bool byClockAlone = machine.kinds.size() > 1 && notes.coreClass.empty() && !kindsDifferInBuild(machine);
    for (std::size_t rank = 0; rank < machine.kinds.size(); ++rank) {
        machine.kinds[rank].byClockAlone = byClockAlone;
        machine.kinds[rank].name = kindName(rank, machine.kinds.size(), intel);
    }
}

} // namespace turboscope
