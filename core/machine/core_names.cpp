#include "machine/core_names.h"

#include <fmt/format.h>

namespace turboscope {

std::vector<NamedCore> namedCores(const Machine& machine) {
    std::vector<NamedCore> cores;
    std::map<int, std::size_t> byFirstCpu;
    for (const Cpu& cpu : machine.cpus) {
        if (!cpu.online && cpu.firstSibling < 0) {
            continue; // It was never seen online, so its core is unknown.
        }
        const auto [entry, isNew] =
            byFirstCpu.try_emplace(cpu.firstSibling < 0 ? cpu.id : cpu.firstSibling, cores.size());
        if (isNew) {
            cores.push_back({.number = cores.size(),
                             .kind = cpu.kind,
                             .package = cpu.package,
                             .name = fmt::format("{} {}", corePrefix(machine, cpu.kind), cores.size())});
        }
        cores[entry->second].cpus.insert(cpu.id);
    }
    return cores;
}

std::string corePrefix(const Machine& machine, std::size_t kind) {
    return machine.kinds.size() > 1 ? printable(machine.kinds.at(kind).name) : "Core";
}

} // namespace turboscope
