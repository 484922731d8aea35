#include "machine/core_names.h"

#include "base/quantities.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// Calls `visit` with each CPU and the number of its core.
template <typename Visit>
void forEachNumberedCpu(const Machine& machine, Visit visit) {
    std::vector<int> numberByFirstCpu;
    int cores = 0;
    for (const Cpu& cpu : machine.cpus) {
        if (!cpu.online && cpu.firstSibling < 0) {
            continue; // It was never seen online, so its core is unknown.
        }
        const auto first = static_cast<std::size_t>(std::max(cpu.firstSibling < 0 ? cpu.id : cpu.firstSibling, 0));
        numberByFirstCpu.resize(std::max(numberByFirstCpu.size(), first + 1), -1);
        int& number = numberByFirstCpu[first];
        number = number < 0 ? cores++ : number;
        visit(cpu, number);
    }
}

/// A core's number is its place among all of them, so a fragment of a machine has none to give.
bool coresCanBeNamed(const Machine& machine, const CpuSet& cpus) {
    const auto isPlaced = [&](int id) { return machine.find(id) != nullptr && machine.find(id)->firstSibling >= 0; };
    return machine.allCpusListed && !cpus.empty() && std::ranges::all_of(cpus, isPlaced);
}

} // namespace

std::vector<NamedCore> namedCores(const Machine& machine) {
    std::vector<NamedCore> cores;
    forEachNumberedCpu(machine, [&](const Cpu& cpu, std::size_t number) {
        if (number == cores.size()) {
            cores.push_back({.number = number,
                             .kind = cpu.kind,
                             .package = cpu.package,
                             .name = fmt::format("{} {}", corePrefix(machine, cpu.kind), number)});
        }
        cores[number].cpus.insert(cpu.id);
    });
    return cores;
}

std::string corePrefix(const Machine& machine, std::size_t kind) {
    return machine.kinds.size() > 1 ? printable(machine.kinds.at(kind).name) : "Core";
}

bool isOneCore(const Machine& machine, const CpuSet& cpus) {
    const auto isOnFirstCore = [&](int id) {
        return machine.find(id)->firstSibling == machine.find(*cpus.begin())->firstSibling;
    };
    return coresCanBeNamed(machine, cpus) ? std::ranges::all_of(cpus, isOnFirstCore) : cpus.size() == 1;
}

std::string describeCoreAndCpus(const Machine& machine, const CpuSet& cpus) {
    if (coresCanBeNamed(machine, cpus) && isOneCore(machine, cpus)) {
        for (const NamedCore& core : namedCores(machine)) {
            if (core.cpus.contains(*cpus.begin())) {
                return core.name + ", " + describeCpus(cpus);
            }
        }
    }
    return describeCpus(cpus);
}

std::string describeCores(const Machine& machine, const CpuSet& cpus, CpuNumbers numbers) {
    if (!coresCanBeNamed(machine, cpus)) {
        return describeCpus(cpus);
    }
    std::map<std::size_t, CpuSet> byKind;
    std::vector<bool> chosen(machine.cpus.size());
    forEachNumberedCpu(machine, [&](const Cpu& cpu, int number) {
        if (cpus.contains(cpu.id)) {
            byKind[cpu.kind].insert(number);
            chosen[number] = true;
        }
    });
    bool wholeCores = true;
    bool allCores = true;
    forEachNumberedCpu(machine, [&](const Cpu& cpu, int number) {
        wholeCores = wholeCores && (!cpu.online || !chosen[number] || cpus.contains(cpu.id));
        allCores = allCores && (!cpu.online || chosen[number]);
    });
    const Strings lists = mapped(byKind, [&](const auto& kind) {
        return (machine.kinds.size() > 1 ? corePrefix(machine, kind.first) + ' ' : "") + formatCpuList(kind.second);
    });
    const bool one = isOneCore(machine, cpus);
    const char* noun = one ? "core " : "cores ";
    std::string names = allCores && !one ? "all cores" : noun + joinWithAnd(lists);
    if (numbers == CpuNumbers::Never || (wholeCores && (numbers == CpuNumbers::IfPartOfCore || allCores))) {
        return names;
    }
    constexpr std::size_t longestList = 20;
    const bool listed = numbers == CpuNumbers::Always || formatCpuList(cpus).size() <= longestList;
    return fmt::format("{} ({})", names, listed ? describeCpus(cpus) : countOf(cpus.size(), "CPU"));
}

} // namespace turboscope
