#pragma once

#include "explain/rules/situation.h"
#include "explain/sleep/sleep_depth.h"
#include "machine/tool_reports.h"
#include "samples/active_cores.h"

namespace turboscope {

/// Cores that spend this share of the time deeper than C1 sleep well.
inline constexpr double sleepsWellFromPct = 80;
/// A state that has less of the time is not in use.
inline constexpr double usedFromPct = 0.5;

/// Whether a sample says anything of an idle machine's sleep. One without a load goes by its sleep itself.
bool showsIdleMachine(const Machine& machine, const Sample& sample);

/// Fills in the figures of the cores' sleep.
SleepDepth sleepOfCores(const Machine& machine, const Sample& sample);

/// What the rules for sleep look at.
struct SleepSituation : Situation {
    /// `idle` is the mean of the idle samples; null where there are only settings or listings.
    SleepSituation(const Machine& of, const Settings& with, const Sample* idle);

    SleepDepth depth; ///< Its figures, without the words.
    const DeviceSurvey* devices = nullptr;
    const WakeReport* wakeReport = nullptr;
    const PackageCounts* counts = nullptr; ///< Only where `depth` has the package's figures from these.
    int possibleDepth = 0;                 ///< The deepest state that this package has, or 0 if that is not known.
    int usualDepth = 0;                    ///< A package that reaches this is not at fault, whatever its devices do.
    /// A limit above this state costs sleep. It is deeper than `usualDepth` where no display needs the package.
    int wantedDepth = 0;
    // Why the package counts as not counted, although there were figures.
    bool isOfSuspend = false;
    bool lacksStates = false;

    [[nodiscard]] bool packageIsCounted() const { return depth.package.counted(); }
    /// It spends much of its time in some state, so its cores, its GPU and the firmware all let it sleep.
    [[nodiscard]] bool packageRests() const { return depth.package.totalPct >= restfulFromPct; }
    [[nodiscard]] bool packageReaches(int state) const;
    /// Whether a cause that allows no package state deeper than `ceiling` is what stops it now.
    [[nodiscard]] bool isStoppedAt(double ceiling) const {
        return !packageIsCounted() || !(ceiling > depth.package.deepest);
    }
    /// It is at PC2 or PC3, which a graphics card that drives a display accounts for.
    [[nodiscard]] bool isHeldByGraphicsCard() const;
    /// The share of time in which all cores would sleep at once if each woke at random; `missing` if not known.
    [[nodiscard]] double coresTogetherPct() const;
    /// The share of time for which the OS asked for the CPU's deepest state; `missing` if not known.
    [[nodiscard]] double deepestRequestedPct(const CpuSample& cpu) const;
    [[nodiscard]] std::string deepestStateName(const CpuSample& cpu) const;
    [[nodiscard]] bool fromOtherTools() const { return machine.pasted || machine.logged(); }

private:
    void takePackageFigures();
    void chooseDepths();
    void dropMisleadingFigures();
};

} // namespace turboscope
