#pragma once

#include "analysis/span_figures.h"

namespace turboscope {

/// timeAtSteps() over a span that scrolls: each sample is counted once, however many frames it stays in view.
class StepTally {
public:
    std::vector<StepShare> over(const MachinePtr& machine, std::span<const SamplePtr> samples, const CpuSet& cpus);

private:
    struct Counted {
        std::vector<StepShare> shares;
        double busyS = 0;
    };

    MachinePtr machine_;
    CpuSet cpus_;
    std::map<SamplePtr, Counted> counted_;
};

} // namespace turboscope
