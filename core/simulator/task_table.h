#pragma once

#include "os/thread_record.h"
#include "simulator/scheduler.h"

#include <map>

namespace turboscope {

struct SimulatedTask : ThreadRecord {
    double waitS = 0;
    double turns = 1;
    double migrations = 0;
    CpuSet mask; ///< Empty for all CPUs.
};

/// The threads of a simulated machine, with what a kernel counts of each.
class SimulatedTasks {
public:
    /// What one CPU did over some time, besides running the programs of the day.
    struct CpuUse {
        double busy;
        double load; ///< Of our own workloads.
    };

    /// Starts with the background tasks, which only wake up. With `theyWork`, they also get some of the idle CPUs'
    /// time.
    explicit SimulatedTasks(std::size_t cpuCount = 0, bool theyWork = false);

    /// Starts and ends threads, so that those of the day's programs are these. Each one that its mask keeps off its CPU
    /// is moved to the best that it may use.
    void seat(std::vector<PlacedThread>& threads, const SimulatedScheduler& scheduler, double timeS);
    /// Shares each CPU among the threads that want it.
    void count(std::span<const PlacedThread> running, std::span<const CpuUse> cpus, double seconds);

    /// By id.
    [[nodiscard]] const std::map<int, SimulatedTask>& all() const { return tasks_; }
    /// Null if there is none.
    [[nodiscard]] SimulatedTask* find(int id);
    /// The threads of a process, which have the ids that follow its own. Empty if there is none.
    [[nodiscard]] std::vector<const SimulatedTask*> threadsOf(int process) const;

private:
    [[nodiscard]] int idOf(const PlacedThread& thread) const;
    SimulatedTask& start(int id, int process, std::string_view name, double timeS);
    void countBackground(std::span<const CpuUse> cpus, double seconds);
    void countLoads(std::span<const CpuUse> cpus, double seconds);

    std::size_t cpuCount_;
    bool backgroundWorks_;
    std::map<int, SimulatedTask> tasks_;
};

} // namespace turboscope
