#pragma once

#include "simulator/models.h"

namespace turboscope {

/// A thread of a simulated program, in one second.
struct PlacedThread {
    ProgramRun run;
    std::size_t number; ///< Within its program.
    std::size_t cpu;
    double duty; ///< 0 for one that sleeps through the second.
    double urge; ///< How far up its range the governor takes the clock for it, from 0 to 1.
};

/// Puts the programs of a day on a machine's CPUs.
class SimulatedScheduler {
public:
    struct Seat {
        int package;
        int core; ///< Across the machine.
        std::size_t kind;
        bool first; ///< Of its core.
    };

    /// There is a seat for each CPU.
    SimulatedScheduler(const SimulatedModel& model, const std::vector<Seat>& seats);

    /// The threads that exist in this second of the day, whatever was asked before.
    [[nodiscard]] std::vector<PlacedThread> threadsAt(Story story, std::int64_t second, bool slowCoresFirst) const;
    /// Of the CPUs in `mask`, the one with the fewest `busyThreads` on itself and then on its core, and of those the
    /// fastest.
    [[nodiscard]] std::size_t bestCpu(const CpuSet& mask, std::span<const double> busyThreads) const;

private:
    std::vector<Seat> seats_;
    std::array<std::vector<std::size_t>, 4> pools_; ///< By CpuPool, each in the order in which it fills up.
};

} // namespace turboscope
