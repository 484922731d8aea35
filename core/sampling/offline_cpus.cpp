#include "sampling/offline_cpus.h"

#include <iterator>

namespace turboscope {

void keepOfflineCpus(Machine& machine, const Machine& before) {
    // Keep the earlier kinds of core: with turbo off, or all of a kind offline, they could not be detected again.
    if (machine.kinds.size() <= before.kinds.size()) {
        machine.kinds = before.kinds;
        for (Cpu& cpu : machine.cpus) {
            const Cpu* old = before.find(cpu.id);
            if (old != nullptr && !cpu.online) {
                cpu = *old;
                cpu.online = false;
            } else if (old != nullptr && old->firstSibling >= 0) {
                cpu.kind = old->kind;
            }
        }
    }
    Strings states = before.idleStates;
    std::copy_if(machine.idleStates.begin(), machine.idleStates.end(), std::back_inserter(states),
                 [&](const std::string& name) { return !contains(before.idleStates, name); });
    machine.idleStates = states;
}

} // namespace turboscope
