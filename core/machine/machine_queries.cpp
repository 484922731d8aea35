#include "machine/machine_queries.h"

#include "base/error.h"

namespace turboscope {

std::string_view originName(const Machine& machine) {
    return originNames.of(machine.origin == Origin::Capture ? Origin::Native : machine.origin);
}

CpuSet onePerCore(const Machine& machine) {
    CpuSet chosen;
    for (const CpuSet& core : machine.cores()) {
        const auto first = std::find_if(core.begin(), core.end(), [&](int id) { return machine.find(id)->allowed; });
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
