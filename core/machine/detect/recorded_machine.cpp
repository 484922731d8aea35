#include "machine/detect/detect.h"
#include "machine/detect/detect_steps.h"
#include "machine/top_clocks.h"

namespace turboscope {
namespace {

/// The capacities are not recorded, but tiers with the same clocks were split only by those.
void joinEqualTiers(Machine& machine) {
    const std::vector<CoreKind> tiers = machine.kinds;
    if (!tiers.front().name.starts_with("tier-") || !known(totalOf(tiers, &CoreKind::maxMhz))) {
        return;
    }
    DetectionNotes notes{.baseOrigin = tiers.front().baseOrigin, .maxOrigin = tiers.front().maxOrigin};
    for (Cpu& cpu : machine.cpus) {
        std::size_t first = cpu.kind;
        while (first > 0 && tiers[first - 1].maxMhz == tiers[first].maxMhz) {
            --first;
        }
        notes.coreClass[cpu.id] = static_cast<int>(tiers.size() - first);
        cpu.kind = 0;
    }
    machine.kinds = {CoreKind()};
    sortIntoKinds(machine, notes);
    for (CoreKind& kind : machine.kinds) {
        kind.turboMhz = kind.maxMhz > kind.baseMhz + 1.5 ? kind.maxMhz : missing;
    }
}

} // namespace

void reviseRecordedMachine(Machine& machine) {
    machine.virtualMachine = machine.virtualMachine || seemsCloudGuest(machine);
    doubtIntelPstateClocks(machine, false);
    if (driverListsEveryClock(machine)) {
        joinEqualTiers(machine);
        if (machine.turbo == TurboSupport::Present && !known(maxOf(machine.kinds, &CoreKind::turboMhz))) {
            machine.turbo = TurboSupport::Unknown; // Only the presence of a boost switch spoke for it.
        }
    }
}

} // namespace turboscope
