#pragma once

#include "base/cpu_set.h"
#include "base/text.h"
#include "os/kernel.h"
#include "os/tracepoints.h"

namespace turboscope {

struct CpuidLeaf {
    std::uint32_t eax = 0;
    std::uint32_t ebx = 0;
    std::uint32_t ecx = 0;
    std::uint32_t edx = 0;
};

struct Instant {
    double steadyS = 0;    ///< Never jumps, and stands still while the machine is suspended.
    double suspendedS = 0; ///< All time spent suspended since boot.
    double unixS = 0;
};

/// The one seam to the kernel. Behind it is the native OS, a capture or the simulator. Safe to share between threads.
class Os : public Kernel {
public:
    [[nodiscard]] virtual Origin origin() const = 0;
    virtual std::optional<CpuidLeaf> cpuid(int cpu, std::uint32_t leaf, std::uint32_t subleaf) = 0;
    std::unique_ptr<Tracepoints> openTracepoints() override { return nullptr; }

    /// The CPUs that this process may run on; nothing if that is not known.
    virtual std::optional<CpuSet> allowedCpus() = 0;
    /// Fills in each CPU's clock or `missing`. A real machine runs `measure` on each in turn.
    virtual void probe(std::span<const int> cpus, std::span<double> mhz, double (&measure)()) = 0;
    [[nodiscard]] virtual bool privileged() const = 0;

    virtual Instant now() = 0;
    double steadyS() override { return now().steadyS; }
};

} // namespace turboscope
