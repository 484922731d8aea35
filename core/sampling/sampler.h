#pragma once

#include "machine/registers.h"
#include "sampling/readers.h"

namespace turboscope {

struct SamplerOptions {
    std::optional<ClockSource> source; ///< The best that works, unless given.
    bool passive = false;              ///< Use only sources that wake no other CPU.
    std::optional<CpuSet> untouched;   ///< CPUs never to wake; the isolated ones unless given.
    /// Where this process lacks privilege, the helper's counters and model registers.
    std::shared_ptr<HardwareSource> hardware;
    std::optional<ModelRegisters> registers;
    /// Stands in where no ladder can be read.
    std::vector<TurboStep> measuredLadder;
};

/// Turns a machine's counters into samples, from the best sources that work on it. For one thread.
class Sampler {
public:
    /// Takes the first reading. Throws if a source was asked for that does not work here.
    Sampler(Os& os, SamplerOptions options);

    /// The interval since the last reading. After a hotplug it is a gap, and machine() is a new one.
    Sample take();

    [[nodiscard]] const MachinePtr& machine() const { return machine_; }
    [[nodiscard]] ClockSource source() const { return source_; }
    [[nodiscard]] const HardwareCounters& hardware() const { return before_.hardware; }
    /// The time of samples, which follows the wall clock from the start but never steps with it.
    [[nodiscard]] double timeOf(const Instant& instant) const { return epochS_ + instant.steadyS + instant.suspendedS; }

    /// Starts afresh with other options, on the same time line.
    void reconfigure(SamplerOptions options);

private:
    void open();
    void surveyClockSources(Machine& machine, const CpuSet& touchable);
    void openReaders(Machine& machine, const CpuSet& touchable);
    void read(Counters& counters);
    void probe(Counters& counters);
    [[nodiscard]] bool onlineSetChanged(const Counters& counters) const;

    Os& os_;
    SamplerOptions options_;
    double epochS_;
    MachinePtr machine_;
    ClockSource source_ = ClockSource::None;
    CpuSet untouched_;
    std::shared_ptr<HardwareSource> hardware_;
    std::vector<ReaderPtr> earlyReaders_; ///< What the probe would disturb, or depends on.
    std::vector<ReaderPtr> lateReaders_;  ///< Idle time, which is fresh just after a CPU has been woken.
    std::vector<int> probeable_;
    std::vector<int> probing_;
    std::vector<double> probed_;
    bool settling_ = false;
    Counters before_;
    Counters after_;
};

/// Reads a source's name as a user typed it. "auto" gives nothing.
std::optional<ClockSource> parseClockSource(const std::string& name);

} // namespace turboscope
