#pragma once

#include "machine/machine.h"
#include "os/os.h"

namespace turboscope {

/// One CPU's leaves. One that is absent reads as zeros, as it does on a CPU that has nothing to say there.
class Leaves {
public:
    Leaves(Os& os, int cpu) : os_(os), cpu_(cpu) {}
    CpuidLeaf operator()(std::uint32_t leaf, std::uint32_t subleaf = 0) const {
        return os_.cpuid(cpu_, leaf, subleaf).value_or(CpuidLeaf());
    }

private:
    Os& os_;
    int cpu_;
};

inline int firstUsableCpu(const Machine& machine) {
    const CpuSet usable = machine.usable();
    return usable.empty() ? 0 : *usable.begin();
}

} // namespace turboscope
