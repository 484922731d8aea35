#pragma once

#include "sampling/counters.h"

// Each source that needs no privilege. A factory gives null where the machine lacks the source.
namespace turboscope {

using ReaderPtr = std::unique_ptr<CounterReader>;

ReaderPtr openProcStat(Os& os);
ReaderPtr openProcInterrupts(Os& os);
ReaderPtr openCpuidle(Os& os, const Machine& machine);
/// The requested clock.
ReaderPtr openCpufreq(Os& os, const Machine& machine);
/// Must be read after /proc/stat.
ReaderPtr openKernelClock(Os& os, const Machine& machine);
ReaderPtr openThrottleCounts(Os& os, const Machine& machine);
/// This and the next wake the CPUs that they read, so they keep to `cpus`.
ReaderPtr openHwmon(Os& os, const Machine& machine, const CpuSet& cpus);
ReaderPtr openCppc(Os& os, const Machine& machine, const CpuSet& cpus);

/// Whether cpufreq's files hold a measured clock, as they do on x86 with APERF/MPERF since Linux 5.19.
bool kernelMeasuresClock(Os& os, const Machine& machine);
/// Why acpi_cppc's counters cannot be trusted, or empty if they agree with the probe.
std::string cppcFault(Os& os, const Machine& machine, const CpuSet& probeable);

ReaderPtr openCpTimes(Os& os, const Machine& machine);
ReaderPtr openInterruptCounts(Os& os);
/// Read after those counts, it makes them unknown while they leave out the event timer.
ReaderPtr openEventTimerCheck(Os& os);
/// Read after those counts, it adds the interrupts of the HPET, the i8254 and the RTC to the CPUs that take them.
ReaderPtr openTimerDevices(Os& os);
ReaderPtr openCxCounters(Os& os, const Machine& machine);
ReaderPtr openFrequencyLevel(Os& os, const Machine& machine);
ReaderPtr openCpuTemperatures(Os& os, const CpuSet& cpus);

IdleBasis freeBsdIdleBasis(Os& os, const Machine& machine);

/// Keeps `restingState` on the state that took the most time in the last interval in which any was counted.
class RestingState {
public:
    explicit RestingState(std::size_t state = 0) : state_(state) {}
    void update(CpuCounters& cpu);

private:
    std::size_t state_;
    std::array<double, maxIdleStates> lastS_{};
};

/// Reads one number a node, and puts it in one field of the counters of that node's CPUs.
class GaugeReader : public CounterReader {
public:
    void add(std::unique_ptr<Node> node, CpuSet cpus, double CpuCounters::*field, double scale);
    void addForPackage(std::unique_ptr<Node> node, int package, double scale);
    void read(Counters& counters) override;
    /// The reader, or null if it has no node.
    static ReaderPtr ifAny(std::unique_ptr<GaugeReader> reader);

private:
    struct Gauge {
        std::unique_ptr<Node> node;
        CpuSet cpus;
        double CpuCounters::*field;
        double scale;
        int package;
    };
    std::vector<Gauge> gauges_;
};

} // namespace turboscope
