#include "machine/registers.h"

namespace turboscope {

ModelRegisters readModelRegisters(Os& os, const CpuSet& cpus) {
    ModelRegisters registers;
    const auto keep = [&](int cpu, std::uint32_t address) {
        if (const auto value = os.readMsr(cpu, address)) {
            registers[{cpu, address}] = *value;
        }
    };
    for (const int cpu : cpus) {
        if (registers.empty()) {
            for (const std::uint32_t address : msr::ofModel) {
                keep(cpu, address);
            }
        }
        if (!registers.empty()) {
            keep(cpu, msr::hwpCapabilities);
        }
    }
    return registers;
}

ModelRegisters readModelRegisters(CounterAccess& access, const CpuSet& cpus) {
    if (cpus.empty()) {
        return {};
    }
    std::vector<CounterQuery> queries;
    queries.reserve(msr::ofModel.size() + cpus.size());
    for (const std::uint32_t address : msr::ofModel) {
        queries.push_back({CounterSet::Register, *cpus.begin(), address});
    }
    for (const int cpu : cpus) {
        queries.push_back({CounterSet::Register, cpu, msr::hwpCapabilities});
    }
    std::vector<CounterReading> readings(queries.size());
    access.read(queries, readings);
    ModelRegisters registers;
    for (std::size_t i = 0; i < queries.size(); ++i) {
        if (const auto value = readings[i].values.front()) {
            registers[{queries[i].cpu, queries[i].index}] = *value;
        }
    }
    return registers;
}

std::optional<std::uint64_t> findSharedRegister(const ModelRegisters& registers, std::uint32_t address) {
    const auto found = registers.empty() ? registers.end() : registers.find({registers.begin()->first.first, address});
    return found == registers.end() ? std::nullopt : std::optional(found->second);
}

std::uint64_t sharedRegister(const ModelRegisters& registers, std::uint32_t address) {
    return findSharedRegister(registers, address).value_or(0);
}

} // namespace turboscope
