#pragma once

#include "explain/explain.h"
#include "explain/rules/core_room.h"

namespace turboscope {

/// The base clock; in a log that lacks it, the rate of the time-stamp counter, which is near it on most CPUs.
double nominalMhz(const Machine& machine, const CoreKind& kind);

/// How a machine's cores are arranged. It is the same for every sample, so whoever judges many works it out once.
struct CoreLayout {
    explicit CoreLayout(const Machine& machine);

    /// Every CPU is listed, with its core and its package.
    bool complete = false;
    /// The cores that share their turbo limits, by kind and package.
    std::map<std::pair<std::size_t, int>, std::vector<CpuSet>> coresOnLadder;
};

/// What the rules look at, worked out once for each sample.
struct Situation {
    Situation(const Machine& of, const Settings& with, const Sample* during, double ratedMhz = missing,
              bool ofSummary = false, std::shared_ptr<const CoreLayout> layout = nullptr,
              const ProgramChoice& choice = {});

    const Machine& machine;
    const Settings& settings;
    const Sample* recent;
    /// The CPUs only stand in for the whole machine's mean, so their count means nothing.
    bool summary;
    /// No CPU is busy, so the working ones are judged instead. So light a load may not raise the clock.
    bool partlyBusy = false;

    /// Null unless one program is judged. The rest of the machine then counts only as working cores.
    const ProgramUse* program = nullptr;
    CpuSet programCpus;       ///< Where it was seen for more than a moment.
    bool placeIsSure = false; ///< It ran nowhere else.

    /// The busy CPUs of the fastest kind at work, in the package where they are slowest, or else most. For a program,
    /// its CPUs of the kind and package where it ran most.
    CpuSet busy;
    bool hasIdleNeighbours = false;
    /// Some core is busy, every CPU's load and core are known, and so is the clock of each busy one.
    bool fullySampled = false;
    std::size_t kind = 0;
    int busyCores = 0;
    int workingCores = 0; ///< The busy cores, and those too idle to be judged yet awake often enough to cost a step.
    double clockMhz = missing;
    Top top;                           ///< Of that kind.
    std::span<const TurboStep> ladder; ///< That kind's turbo limits, if the clock can be judged by them.
    double discreditedMhz = missing;   ///< The top that is listed for it, where that is shown to be wrong.
    double ceilingMhz = missing;       ///< For so many working cores.
    double allowedMhz = missing;       ///< The ceiling, or less where turbo is off or the busy CPUs are capped.
    const PackageSample* package = nullptr;

    // Most samples share an earlier one's verdict and never meet the rules, so these four are worked out on demand.
    /// The idle CPUs on the other cores of that kind and package. With nothing busy, all CPUs.
    [[nodiscard]] CpuSet idleNeighbours() const;
    /// The CPUs on which a setting must be harmless for it to be ruled out: all that are busy, or may be.
    [[nodiscard]] CpuSet judged() const;
    [[nodiscard]] CpuSet busyOrAll() const { return loaded() ? busy : machine.online(); }
    /// The working cores, and idle ones that are kept awake.
    [[nodiscard]] int activeCores() const;

    [[nodiscard]] Room roomOnFasterCores() const;
    /// Whether a program is judged, and was not seen on these CPUs.
    [[nodiscard]] bool programAvoids(const CpuSet& cpus) const;
    /// By cache sizes that were read.
    [[nodiscard]] bool programIsOnCacheDie() const;

    [[nodiscard]] const CoreKind& coreKind() const { return machine.kinds[kind]; }
    [[nodiscard]] bool loaded() const { return !busy.empty(); }
    /// What the busy cores are judged against: the ceiling, or with none busy, max turbo.
    [[nodiscard]] double reachableMhz() const { return knownOr(ceilingMhz, top.mhz); }
    /// Within measuring error of `mhz`, or above it.
    [[nodiscard]] bool reaches(double mhz) const;
    /// The clock is as close to max turbo as an estimate of that is good, or as most cores get to the best one's
    /// rating.
    [[nodiscard]] bool nearTop() const;
    /// It is within what the worst core of a sound Ryzen may lack of the best one's rating.
    [[nodiscard]] bool withinSpreadOfCores() const;
    /// The ceiling is only a bound, so nothing can be priced against it: it is an estimate, or one core's rating while
    /// several work.
    [[nodiscard]] bool ceilingIsLoose() const;
    /// In a log, which may show too little to judge the clock in any other way.
    [[nodiscard]] bool isFarBelowNominal() const;
    /// Whether a gap is left that neither the working cores nor a setting accounts for. True where that is unknown.
    [[nodiscard]] bool fallsShort() const { return loaded() && !reaches(allowedMhz) && !nearTop(); }
    /// Whether it is proven that there is no such gap.
    [[nodiscard]] bool getsAllThatIsAllowed() const { return fullySampled && reaches(allowedMhz); }
    /// The gap, where it is known.
    [[nodiscard]] double shortfallMhz() const { return allowedMhz - clockMhz; }

    [[nodiscard]] bool turboIsOffOn(int cpu) const;
    /// On all the busy CPUs; with none busy, on all CPUs.
    [[nodiscard]] bool turboIsOff() const;
    /// The policy's cap, by the OS or the firmware; `missing` if it has none.
    [[nodiscard]] double capMhz(const PolicySettings& policy) const;
    [[nodiscard]] double percentCapMhz() const { return capByPerfPctMhz(machine, settings, coreKind()); }
    /// The level that FreeBSD's powerd asks for on the busy CPUs, if it is below the highest level.
    [[nodiscard]] double requestedCapMhz() const;
    /// The cores that share their turbo limits with the busy ones, of which there must be some.
    [[nodiscard]] std::span<const CpuSet> coresOnLadder() const;
    [[nodiscard]] int coresOf(const CpuSet& cpus) const;
    /// "core P 1"; with the CPUs' numbers where the reader has a log or a listing to find them in.
    [[nodiscard]] std::string nameOf(const CpuSet& cpus) const;
    /// That name with "is" or "are".
    [[nodiscard]] std::string nameWithIs(const CpuSet& cpus) const;

private:
    [[nodiscard]] double judgedFromPct() const;
    [[nodiscard]] bool isJudged(const CpuSample* cpu) const;
    void findBusyCpus();
    void findProgramsCpus();
    void countCores();
    void findCeiling();
    [[nodiscard]] double allowedBySettings() const;

    std::shared_ptr<const CoreLayout> layout_;
    CpuSet boostOff_;
};

} // namespace turboscope
