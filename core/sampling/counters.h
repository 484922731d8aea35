#pragma once

#include "os/os.h"
#include "samples/sample.h"
#include "sampling/hardware/hardware_counters.h"

// Raw readings. Counters are doubles so that an unread one is `missing`; they stay exact for a month of cycles, and
// are good to a few cycles for years.
namespace turboscope {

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
    double tooDeepEntries = missing;    ///< cpuidle's `above`, summed over the states.
    double tooShallowEntries = missing; ///< Its `below`.
    std::size_t restingState = 0;       ///< Where a sleep that has not ended yet most likely is.
    double cppcReference = missing;
    double cppcDelivered = missing;
    double cppcReferenceMhz = missing;
    double throttleEvents = missing;
    double packageThrottleEvents = missing;
    double requestedMhz = missing;
    double kernelMhz = missing;
    double floorMhz = missing; ///< scaling_min_freq, which some drivers give in place of a measurement.
    double probeMhz = missing;
    double temperatureC = missing;
};

struct Counters {
    Instant time;
    std::vector<CpuCounters> cpus; ///< By CPU number.
    std::map<int, double> packageTemperatureC;
    std::string busiestInterrupt;
    bool idleLoopSpins = false; ///< The kernel is set never to halt a CPU, so MPERF counts idle time too.
    HardwareCounters hardware;
};

/// Fills in its part of the counters through nodes that it keeps open, and allocates nothing once it runs.
class CounterReader {
public:
    virtual ~CounterReader() = default;
    virtual void read(Counters& counters) = 0;
};

} // namespace turboscope
