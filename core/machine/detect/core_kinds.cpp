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

} // namespace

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
    std::stable_sort(bySpeed.begin(), bySpeed.end(), [&](const Cpu* a, const Cpu* b) {
        return std::pair(classOf(a), knownOr(a->maxMhz, 0)) > std::pair(classOf(b), knownOr(b->maxMhz, 0));
    });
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
    for (std::size_t rank = 0; rank < machine.kinds.size(); ++rank) {
        machine.kinds[rank].name = kindName(rank, machine.kinds.size(), intel);
    }
}

} // namespace turboscope
