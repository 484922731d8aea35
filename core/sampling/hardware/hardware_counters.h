#pragma once

#include "base/cpu_set.h"
#include "machine/counter_terms.h"
#include "machine/registers.h"
#include "os/own_cost.h"
#include "samples/figures.h"

#include <vector>

namespace turboscope {

/// Where a counter of 32 bits wraps.
inline constexpr double range32 = 0x1p32;

/// `missing` if the counter fell.
inline double growth(double before, double after) {
    return after >= before ? after - before : missing;
}

struct HardwareCpuCounters {
    double timeS = missing;
    double tsc = missing;
    double aperf = missing;
    double mperf = missing;
    double smis = missing;
    std::array<double, reachedCoreStates.size()> reachedTicks = allMissing<double, reachedCoreStates.size()>();
    double coreJoules = missing;
    double coreTimeS = missing; ///< When the energy was read, which is once for all of the core's threads.
};

struct HardwarePackageCounters {
    int package = 0;
    int firstCpu = 0;
    double joules = missing;
    double temperatureC = missing;
    std::optional<unsigned> limits;
    std::array<double, reachedPackageStates.size()> reachedTicks = allMissing<double, reachedPackageStates.size()>();
    double timeS = missing; ///< When the counters were read, which can be well after the sample began.
    double powerLimitedS = missing;
    PackageSample instant; ///< The figures that one reading gives, with no earlier one to subtract.
};

/// All that takes privilege to read.
struct HardwareCounters {
    ClockSource source = ClockSource::None;
    std::vector<HardwareCpuCounters> cpus; ///< By CPU number.
    std::vector<HardwarePackageCounters> packages;
    bool latencyRead = false; ///< If so, a limit that is `missing` means that there is none.
    double latencyLimitUs = missing;
    std::string latencyHolder;
    Cost helperCost;
    bool deviceReadable = false; ///< The MSR device, which needs a kernel module, can be read.
    double mperfMhz = missing;   ///< The rate of MPERF, on models where it is not that of the TSC.
    double tscMhz = missing;     ///< As CPUID states it, on the same models.
};

/// The privileged counters, read here, by the helper or by the reader.
class HardwareSource {
public:
    virtual ~HardwareSource() = default;
    /// Leaves the CPUs in `untouched` unread, since a read wakes them.
    virtual void read(const CpuSet& untouched, HardwareCounters& counters) = 0;
    /// For finding out what can be read. An earlier reading will do.
    virtual void survey(const CpuSet& untouched, HardwareCounters& counters) { read(untouched, counters); }
    /// The model registers as they read now, of the CPUs that were last read.
    virtual ModelRegisters modelRegisters() { return {}; }
    /// Readings that are asked for sooner have to wait.
    [[nodiscard]] virtual double shortestIntervalS() const { return 0; }
};

} // namespace turboscope
