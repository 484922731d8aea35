#pragma once

#include "base/cpu_set.h"
#include "base/text.h"
#include "os/kernel.h"
#include "os/thread_record.h"
#include "os/tracepoints.h"

#include <cerrno>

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

    /// How long a process has run, its ended threads included; `missing` if it is gone. Far cheaper than any node.
    virtual double processRunS(int /*process*/) { return missing; }
    /// A thread's nanoseconds from now on, on each of these CPUs. Null where perf does not allow it.
    virtual std::unique_ptr<PerfGroup> openThreadClocks(int /*thread*/, std::span<const int> /*cpus*/) {
        return nullptr;
    }
    /// FreeBSD's kern.proc table: every thread but the idle ones. Linux has nodes for this; see os/tasks.h.
    virtual std::vector<ThreadRecord> threadTable() { return {}; }
    /// The CPUs that any thread may use; Linux leaves out those that are offline. Nothing if it is gone.
    virtual std::optional<CpuSet> threadAffinity(int /*thread*/) { return std::nullopt; }
    /// Returns 0 or an errno.
    virtual int setThreadAffinity(int /*thread*/, const CpuSet& /*cpus*/) { return ENOTSUP; }

    virtual Instant now() = 0;
    double steadyS() override { return now().steadyS; }
};

} // namespace turboscope
