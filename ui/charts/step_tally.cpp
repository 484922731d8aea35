#include "charts/step_tally.h"

namespace turboscope {

std::vector<StepShare> StepTally::over(const MachinePtr& machine, std::span<const SamplePtr> samples,
                                       const CpuScope& cpus) {
    auto earlier = machine == machine_ && cpus == cpus_ ? std::move(counted_) : decltype(counted_)();
    machine_ = machine;
    cpus_ = cpus;
    counted_.clear();
    std::map<double, StepShare, std::greater<>> sums;
    double allS = 0;
    for (const SamplePtr& sample : samples) {
        const bool seen = counted_.insert(earlier.extract(sample)).inserted;
        Counted& counted = counted_[sample];
        if (!seen) {
            counted.shares = timeAtSteps(*machine, {&sample, 1}, cpus);
            for (const CpuSample& cpu : sample->cpus) {
                const bool counts = known(cpu.busyMhz) && cpus.contains(cpu.cpu);
                counted.busyS += counts ? sample->durationS * knownOr(cpu.busyPct, 100) : 0;
            }
        }
        allS += counted.busyS;
        for (const StepShare& share : counted.shares) {
            sums.try_emplace(share.mhz, StepShare{share.name, share.mhz, 0}).first->second.pct +=
                share.pct * counted.busyS;
        }
    }
    std::vector<StepShare> shares;
    shares.reserve(sums.size());
    for (const auto& [mhz, sum] : sums) {
        shares.push_back({sum.name, mhz, sum.pct / allS});
    }
    return shares;
}

} // namespace turboscope
