#pragma once

#include "samples/sample.h"

namespace turboscope {

/// One screen or report of powertop's idle stats, as far as it was pasted.
struct IdleTable {
    struct State {
        std::string name;
        double pct = missing;
        double meanMs = missing;
    };
    struct Thread {
        int cpu = 0;
        double activePct = missing; ///< APERF over the TSC: the busy share times the clock, so it can pass 100.
        std::vector<State> states;
    };
    struct Core {
        std::array<float, reachedCoreStates.size()> reachedPct = allMissing<float, reachedCoreStates.size()>();
        std::vector<Thread> threads;
        bool awaitsThreads = false; ///< A report lists all cores first, and then their CPUs in the same order.
    };
    struct Package {
        PackageSample figures;
        std::vector<Core> cores;
    };

    std::vector<Package> packages;
    bool fromReport = false; ///< It has every CPU, while a screen ends with the terminal.
};

/// What such a table comes to.
struct IdleFigures {
    std::vector<Cpu> cpus; ///< Rising by id.
    Strings states;        ///< Shallow first.
    bool allCpusListed = false;
    Sample sample;

    /// No figure is known.
    [[nodiscard]] bool empty() const;
};

/// Leaves out what cannot be believed, with a warning.
IdleFigures figuresOf(const IdleTable& table, Strings& warnings);

/// Gives the machine those CPUs and states, and marks powertop as its origin.
void describeIn(Machine& machine, const IdleFigures& figures);

} // namespace turboscope
