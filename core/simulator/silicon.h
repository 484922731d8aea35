#pragma once

#include "machine/machine.h"

namespace turboscope {

/// A made-up machine.
struct SimulatedModel {
    struct Kind {
        int coresPerPackage;
        int threads;
        int baseRatio;
        std::vector<std::pair<int, int>> ladder; ///< Up to so many active cores, this ratio.
        double wattsAtBase;
    };

    Platform platform;
    std::string brand;
    int intelModel;
    double busMhz;
    double minMhz;
    int packages;
    std::vector<Kind> kinds;
    std::vector<IdleState> idleStates;
    std::size_t firstDeepState; ///< A core in a shallower state counts as active.
    double powerLimitW;
    int l3Kib; ///< Each package has one such cache.

    [[nodiscard]] double tscMhz() const { return kinds.front().baseRatio * busMhz; }
};

/// "i5-650", "hybrid" or "server:N".
SimulatedModel findSimulatedModel(const std::string& name);

/// What can go wrong with a machine, beyond its settings.
struct SimulatedFaults {
    double latencyRequestUs = missing;
    double platformClampMhz = missing;
    bool overheated = false;
    int onlyFastCore = -1; ///< The first CPU of the one core that reaches the top step.
    double interruptsPerS = 0;
};

/// The simulated chip: settings and loads go in, counters come out.
struct Silicon {
    struct Thread {
        int package = 0;
        int core = 0; ///< Across the machine.
        std::size_t kind = 0;
        bool first = true; ///< Of its core.
        bool online = true;
        double load = 0;
        double loadPower = 1;
        unsigned disabledStates = 0;
        double minMhz = 0;
        double maxMhz = 1e9;
        std::string epp = "balance_performance";
        std::string governor = "powersave";

        double busy = 0;
        double mhz = 0;
        std::size_t state = 0;

        double aperf = 0;
        double mperf = 0;
        double deepTicks = 0;
        double busyS = 0;
        double idleS = 0;
        double timerInterrupts = 0;
        double deviceInterrupts = 0;
        double work = 0;
        std::array<double, 5> stateS{};
        std::array<double, 5> stateEntries{};
    };
    struct Package {
        double watts = 0;
        double joules = 0;
        double temperatureC = 38;
        bool powerLimited = false;
        double powerLimitedS = 0;
    };

    explicit Silicon(SimulatedModel description);
    /// Runs the chip up to this time, as it is set now.
    void advanceTo(double seconds);
    [[nodiscard]] double baseMhz(const Thread& thread) const {
        return model.kinds[thread.kind].baseRatio * model.busMhz;
    }
    [[nodiscard]] double topMhz(const Thread& thread) const;

    SimulatedModel model;
    std::vector<Thread> threads;
    std::vector<Package> packages;
    SimulatedFaults faults;
    bool turbo = true;
    double powerLimitW;
    double timeS = 0;
    double tsc = 0;

private:
    [[nodiscard]] std::size_t deepestState(const Thread& thread) const;
    std::vector<double> wakeCores();
    void setClocks(const std::vector<double>& awake);
    void limitPower();
    void count(const std::vector<double>& awake, double seconds);
};

} // namespace turboscope
