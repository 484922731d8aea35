#pragma once

#include "os/own_cost.h"
#include "sampling/sample.h"

// Raw readings. Counters are doubles so that an unread one is `missing`; they stay exact for a month of cycles, and
// are good to a few cycles for years.
namespace turboscope {

struct HardwareCpuCounters {
    double timeS = missing;
    double tsc = missing;
    double aperf = missing;
    double mperf = missing;
    double smis = missing;
    std::array<double, reachedCoreStates.size()> reachedTicks = allMissing<double, reachedCoreStates.size()>();
};

struct HardwarePackageCounters {
    int package = 0;
    int firstCpu = 0;
    double joules = missing;
    double temperatureC = missing;
    std::optional<unsigned> limits;
    std::array<double, reachedPackageStates.size()> reachedTicks = allMissing<double, reachedPackageStates.size()>();
};

/// All that takes privilege to read.
struct HardwareCounters {
    ClockSource source = ClockSource::None;
    std::vector<HardwareCpuCounters> cpus; ///< By CPU number.
    std::vector<HardwarePackageCounters> packages;
    double latencyLimitUs = missing;
    std::string latencyHolder;
    Cost helperCost;
};

/// The privileged counters, read here or by the helper.
class HardwareSource {
public:
    virtual ~HardwareSource() = default;
    /// Leaves the CPUs in `untouched` unread, since a read wakes them.
    virtual void read(const CpuSet& untouched, HardwareCounters& counters) = 0;
};

struct CpuCounters {
    bool online = false;
    double busyTicks = missing;
    double idleTicks = missing;
    double stolenTicks = missing;
    double interrupts = missing; ///< This and the next two wrap at 32 bits.
    double timerInterrupts = missing;
    double ipis = missing;
    std::array<double, maxIdleStates> stateS = allMissing<double, maxIdleStates>();
    std::array<double, maxIdleStates> stateEntries = allMissing<double, maxIdleStates>();
    std::size_t restingState = 0; ///< Where a sleep that has not ended yet most likely is.
    double cppcReference = missing;
    double cppcDelivered = missing;
    double cppcReferenceMhz = missing;
    double throttleEvents = missing;
    double requestedMhz = missing;
    double kernelMhz = missing;
    double probeMhz = missing;
    double temperatureC = missing;
};

struct Counters {
    Instant time;
    std::vector<CpuCounters> cpus; ///< By CPU number.
    std::map<int, double> packageTemperatureC;
    std::string busiestInterrupt;
    HardwareCounters hardware;
};

/// Fills in its part of the counters through nodes that it keeps open, and allocates nothing once it runs.
class CounterReader {
public:
    virtual ~CounterReader() = default;
    virtual void read(Counters& counters) = 0;
};

} // namespace turboscope
