#pragma once

#include "machine/registers.h"
#include "sampling/sources.h"

namespace turboscope {

struct SamplerOptions {
    std::optional<ClockSource> source; ///< The best that works, unless given.
    bool passive = false;              ///< Use only sources that wake no other CPU.
    std::optional<CpuSet> untouched;   ///< CPUs never to wake; the isolated ones unless given.
    /// Where this process lacks privilege, the counters and model registers of the helper or the reader.
    std::shared_ptr<HardwareSource> hardware;
    std::optional<ModelRegisters> registers;
    bool throughHelper = false; ///< Nothing more is to be had by authenticating.
    /// Stands in where no turbo ratio limits can be read.
    std::vector<TurboStep> measuredLadder;
};

/// Turns a machine's counters into samples, from the best sources that work on it. For one thread.
class Sampler {
public:
    /// Takes the first reading. Throws if a source was asked for that does not work here.
    Sampler(Os& os, SamplerOptions options);

    /// The interval since the last reading. After a hotplug or a suspend it is a gap, and machine() is a new one.
    Sample take();

    [[nodiscard]] const MachinePtr& machine() const { return machine_; }
    [[nodiscard]] ClockSource source() const { return sources_.clock; }
    [[nodiscard]] const CpuSet& untouched() const { return untouched_; }
    [[nodiscard]] const HardwareCounters& hardware() const { return before_.hardware; }
    /// The time of samples, which follows the wall clock from the start but never steps with it.
    [[nodiscard]] double timeOf(const Instant& instant) const { return epochS_ + instant.steadyS + instant.suspendedS; }

    /// Starts afresh with other options, on the same time line.
    void reconfigure(SamplerOptions options);
    /// If the firmware now ranks the cores otherwise, machine() is a new one.
    void refreshRanking();

private:
    void open();
    void read(Counters& counters);
    void probe(Counters& counters);

    Os& os_;
    SamplerOptions options_;
    double epochS_;
    MachinePtr machine_;
    CpuSet untouched_;
    CpuSet hardwareUntouched_;
    std::shared_ptr<HardwareSource> hardware_;
    Sources sources_;
    std::vector<int> probing_;
    std::vector<double> probed_;
    bool settling_ = false;
    Counters before_;
    Counters after_;
};

} // namespace turboscope
