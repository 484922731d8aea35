#pragma once

#include "simulator/task_table.h"

namespace turboscope {

/// What can go wrong with a machine, beyond its settings.
struct SimulatedFaults {
    double latencyRequestUs = missing;
    double platformClampMhz = missing;
    bool overheated = false;
    int onlyFastCore = -1; ///< The first CPU of the one core that reaches the top step.
    double interruptsPerS = 0;
};

/// Work on the first CPU that nobody asked for, on the chip's clock.
struct SimulatedBurst {
    double fromS;
    double toS;
    double duty;
};

/// Noise in the packages' figures, beyond a model's own. The sizes are standard deviations of one draw.
struct SimulatedNoise {
    std::uint64_t seed = 0;
    double watts = 0;
    double sleepPct = 0; ///< Of the time in which all cores are idle.
    double holdsS = 5;   ///< How long a draw lasts.
};

/// The simulated chip: settings and loads go in, counters come out.
struct Silicon {
    struct Counts {
        double aperf = 0;
        double mperf = 0;
        double napTicks = 0;  ///< Of its core, in C1.
        double deepTicks = 0; ///< Of its core, in C6 or C7.
        double c7Ticks = 0;
        double joules = 0;
        double busyS = 0;
        double idleS = 0;
        double timerInterrupts = 0;
        double deviceInterrupts = 0;
        double work = 0;
        std::array<double, 5> stateS{};
        std::array<double, 5> stateEntries{};
    };
    struct Thread : SimulatedScheduler::Seat, Counts {
        double turboMhz = 0;
        bool online = true;
        double load = 0;
        double loadPower = 1;
        unsigned disabledStates = 0;
        double minMhz = 0;
        double maxMhz = 1e9;
        std::string epp = "balance_performance";
        std::string governor = "powersave";

        double busy = 0;
        double power = 1; ///< Its draw against that of integer work.
        double urge = 0;  ///< How far up its range the governor takes the clock.
        double mhz = 0;
        double watts = 0;
        std::size_t state = 0;
    };
    struct Package {
        double watts = 0;
        double joules = 0;
        double temperatureC = 38;
        PackageBody::Bound bound = PackageBody::Bound::None;
        double powerLimitedS = 0;
        double restingW = 0; ///< What it draws beside its busy cores.
        int depth = 0;       ///< The N of the deepest PCN that it reaches.
        double sleepShare = 0;
        std::array<double, 11> ticksByDepth{};
        std::optional<PackageBody> body; ///< Of a model with a life.

        [[nodiscard]] bool powerLimited() const {
            return bound == PackageBody::Bound::LongTerm || bound == PackageBody::Bound::ShortTerm;
        }
    };

    /// The chip runs for this long before anyone can look, so that no counter is 0. Then its day begins.
    static constexpr double bootS = 1;

    explicit Silicon(SimulatedModel description);
    /// Runs the chip up to this time, as it is set now.
    void advanceTo(double seconds);
    /// Takes the time, the counters and the heat back to the start. The settings stay.
    void restart();
    /// Places the programs' threads anew, after a change of their masks or of the preferred die.
    void reschedule() { runningSecond_.reset(); }
    [[nodiscard]] CpuSet online() const;
    [[nodiscard]] double baseMhz(const Thread& thread) const {
        return model.kinds[thread.kind].baseRatio * model.busMhz;
    }
    [[nodiscard]] double topMhz(const Thread& thread) const { return turbo ? thread.turboMhz : baseMhz(thread); }
    /// Only for a model with a life.
    [[nodiscard]] double coreTemperatureC(std::size_t cpu) const;
    /// The other thread of its core, or else itself.
    [[nodiscard]] const Thread& siblingOf(std::size_t cpu) const;

    SimulatedModel model;
    std::vector<Thread> threads;
    std::vector<Package> packages;
    SimulatedFaults faults;
    SimulatedBoard board;
    std::vector<SimulatedBurst> bursts;
    SimulatedNoise addedNoise;
    std::uint64_t packageLimitRegister;
    bool turbo = true;
    bool prefersCache = false; ///< An X3D's scheduler then fills its slower die first.
    double powerLimitW;
    double shortTermLimitW;
    std::vector<PlacedThread> running; ///< Of the programs of the day.
    SimulatedTasks tasks;
    double timeS = 0;
    double tsc = 0;

private:
    [[nodiscard]] std::size_t deepestState(const Thread& thread) const;
    [[nodiscard]] double nextChangeS() const;
    [[nodiscard]] double burstOn(std::size_t cpu) const;
    void runUntil(double seconds);
    void takeLoads();
    std::vector<double> wakeCores();
    void setClocks(const std::vector<double>& awake);
    void limitPower();
    void count(double seconds);
    void countPlainSleep(const std::vector<double>& awake, double seconds);

    [[nodiscard]] int packageDepthUnder(int ceiling) const;
    [[nodiscard]] int ceilingOfState(std::size_t state) const;
    [[nodiscard]] double usualRestingWatts(std::size_t package) const;
    void setPackageSleep();
    void countPackageSleep(double ticks);

    // Only for a model with a life.
    void liveUntil(double seconds);
    [[nodiscard]] std::int64_t secondOfDay() const;
    void runPrograms();
    void jitterClocks();
    [[nodiscard]] double napShare(const Thread& thread, double coreBusy) const;
    [[nodiscard]] PackageBody::Budget budgetOf(std::size_t package) const;
    void countMixedSleep(const std::vector<double>& awake, double seconds);

    int boardCeiling_ = noCeiling;
    int usualDepth_ = 0; ///< That of the model's idle watts.
    std::optional<SimulatedScheduler> scheduler_;
    std::int64_t step_ = 0;
    std::int64_t hushedUntilStep_ = 0;
    std::optional<std::int64_t> runningSecond_; ///< That `running` is of.
};

} // namespace turboscope
