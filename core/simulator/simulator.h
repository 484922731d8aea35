#pragma once

#include "os/table_os.h"
#include "simulator/silicon.h"
#include "simulator/simulator_clock.h"

namespace turboscope {

/// A made-up machine behind the OS seam: the real back ends read its nodes and registers, and write its knobs.
class Simulator : public TableOs {
public:
    using Clock = SimulatorClock;

    Simulator(const std::string& model, Clock clock);

    /// `duty` 0 ends the load. `power` is its draw against that of integer work.
    void setLoad(int cpu, double duty, double power = 1);
    /// The cycles of useful work that loads have had on this CPU.
    double workDone(int cpu);
    /// How long an idle CPU takes to answer.
    double wakeLatencyUs(int cpu);
    void setFaults(const SimulatedFaults& faults);
    /// Counters restart, as they may across a suspend or when another tool zeroes them.
    void resetCounters(double suspendedS = 0);

    [[nodiscard]] Origin origin() const override { return Origin::Simulator; }
    int write(const std::string& name, const std::string& value) override;
    std::optional<std::uint64_t> readMsr(int cpu, std::uint32_t address) override;
    std::unique_ptr<PerfGroup> openPerf(int cpu, std::span<const PerfEvent> events) override;
    void probe(std::span<const int> cpus, std::span<double> mhz, double (&measure)()) override;
    Instant now() override;
    void sleep(double seconds) override;

private:
    class SimulatedGroup;
    /// Brings the chip up to the present, before something about it changes.
    std::unique_lock<std::recursive_mutex> catchUp();
    void defineLinuxNodes();
    void defineLinuxCpu(std::size_t cpu);
    void defineLinuxTables();
    void defineThreadNodes();
    void defineFreeBsdNodes();
    void defineFreeBsdCpu(std::size_t cpu);

    Silicon chip_;
    Clock clock_;
    Instant start_;
    double suspendedS_ = 0;
    int perfGeneration_ = 0;
    std::string clockOverride_;
};

} // namespace turboscope
