#include "samples/active_cores.h"

#include "samples/sample_mean.h"

namespace turboscope {

double deepSleepPct(const Machine& machine, const CpuSample& cpu) {
    Mean deep;
    for (std::size_t i = 1; i < cpu.reachedPct.size(); ++i) {
        deep.add(cpu.reachedPct[i]);
    }
    if (known(deep.sum()) || machine.idleBasis == IdleBasis::Entries) {
        return deep.sum();
    }
    for (std::size_t i = 0; i < std::min(machine.idleStates.size(), maxIdleStates); ++i) {
        deep.add(isShallowState(machine.idleStates[i]) ? missing : cpu.statePct[i]);
    }
    return deep.sum();
}

double coresDeepSleepPct(const Machine& machine, const Sample& sample) {
    Mean deep;
    for (const CpuSet& threads : machine.cpus.empty() ? std::vector<CpuSet>{{-1}} : machine.cores()) {
        const std::optional<CpuSample> core = coreSample(machine, sample, threads);
        deep.add(core ? deepSleepPct(machine, *core) : missing);
    }
    return deep.value();
}

bool coreIsWorking(const Sample& sample, const CpuSet& threads) {
    return std::ranges::any_of(threads, [&](int id) {
        const CpuSample* cpu = sample.find(id);
        return cpu != nullptr && cpu->busyPct >= workingFromPct;
    });
}

int countActiveCores(const Machine& machine, const Sample& sample, std::span<const CpuSet> cores) {
    const auto keptAwake = [&](int id) {
        const CpuSample* cpu = sample.find(id);
        return cpu != nullptr && deepSleepPct(machine, *cpu) < restfulFromPct;
    };
    const auto active = [&](const CpuSet& threads) {
        return coreIsWorking(sample, threads) || std::ranges::any_of(threads, keptAwake);
    };
    return static_cast<int>(std::ranges::count_if(cores, active));
}

} // namespace turboscope
