#pragma once

#include "os/table_os.h"
#include "simulator/devices/linked_files.h"
#include "simulator/silicon.h"
#include "simulator/simulator_clock.h"

namespace turboscope {

/// How a core's clock rises when it wakes.
struct SimulatedRamp {
    double fromMhz;
    double toMhz;
    double riseMs;

    [[nodiscard]] double mhzAt(double ms) const;
};

/// A made-up machine behind the OS seam: the real back ends read its nodes and registers, and write its knobs.
class Simulator : public TableOs {
public:
    using Clock = SimulatorClock;

    /// A model with a past starts at the end of it.
    Simulator(const std::string& model, Clock clock, DemoDay day = DemoDay::Usual);

    /// Goes back to the start of the past, and returns how long that is: 0 if there is none, or the second time. Until
    /// it has been slept through, the clock moves only in sleep(), which returns at once.
    double rewind();

    /// Makes the present this Unix time, so that pictures of a demo come out the same every time.
    void setTimeOfDay(double unixS);
    /// `duty` 0 ends the load. `power` is its draw against that of integer work. The programs of the day stand down
    /// while there is a load, and for half a minute after, which spans the pauses of an experiment.
    void setLoad(int cpu, double duty, double power = 1);
    /// The cycles of useful work that loads have had on this CPU.
    double workDone(int cpu);
    /// How long an idle CPU takes to answer.
    double wakeLatencyUs(int cpu);
    /// How a CPU that has just been loaded came up to its clock, under the present settings.
    SimulatedRamp rampToPresentClock(int cpu);
    /// How long a cache line takes from one CPU to another.
    double handOverNs(int first, int second);
    [[nodiscard]] SimulatedModel::Vectors vectors() const { return chip_.model.vectors; }

    [[nodiscard]] Origin origin() const override { return Origin::Simulator; }
    std::unique_ptr<Node> open(const std::string& name) override;
    Strings list(const std::string& parent) override;
    int write(const std::string& name, const std::string& value) override;
    std::optional<std::uint64_t> readMsr(int cpu, std::uint32_t address) override;
    std::unique_ptr<PerfGroup> openPerf(int cpu, std::span<const PerfEvent> events) override;
    void probe(std::span<const int> cpus, std::span<double> mhz, double (&measure)()) override;
    double processRunS(int process) override;
    std::vector<ThreadRecord> threadTable() override;
    std::optional<CpuSet> threadAffinity(int thread) override;
    int setThreadAffinity(int thread, const CpuSet& cpus) override;
    Instant now() override;
    void sleep(double seconds) override;

protected:
    /// Brings the chip up to the present, before something about it changes.
    std::unique_lock<std::recursive_mutex> catchUp();

    Silicon chip_;

private:
    class SimulatedGroup;
    class TaskNode;
    class BoardNode;
    double presentS();
    std::unique_ptr<Node> openTaskNode(const std::string& name);
    [[nodiscard]] Strings listTasks(const std::string& parent) const;
    /// As they are now. The caller holds the lock.
    const LinkedFiles& boardFiles();
    void defineLinuxNodes();
    void defineLinuxCpu(std::size_t cpu);
    void defineLinuxCaches(std::size_t cpu);
    void defineLinuxPolicy(std::size_t cpu);
    void defineLinuxTables();
    void defineIntelDrivers();
    void defineIntelPackageStates();
    void defineIntelPowerLimits();
    void defineIntelSensors();
    void defineAmdDrivers();
    void defineFreeBsdNodes();
    void defineFreeBsdCpu(std::size_t cpu);

    Clock clock_;
    Instant start_;
    double pastS_; ///< That can still be replayed.
    double chipAtStartS_;
    double unixAtZeroS_;
    bool replaying_ = false;
    std::string clockOverride_;
    LinkedFiles boardFiles_;
    std::optional<unsigned> boardGeneration_; ///< That those files are of.
};

} // namespace turboscope
