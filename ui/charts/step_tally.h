#pragma once

#include "explain/span_figures.h"

namespace turboscope {

/// timeAtSteps() over a span that scrolls: each sample is counted once, however many frames it stays in view.
class StepTally {
public:
    std::vector<StepShare> over(const MachinePtr& machine, std::span<const SamplePtr> samples, const CpuScope& cpus);

private:
    struct Counted {
        std::vector<StepShare> shares;
        double busyS = 0;
    };

    MachinePtr machine_;
    CpuScope cpus_ = CpuScope::all();
    std::map<SamplePtr, Counted> counted_;
};

} // namespace turboscope
