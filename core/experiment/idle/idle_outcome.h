#pragma once

#include "experiment/idle/idle_search.h"
#include "statistics/statistics.h"

namespace turboscope {

/// A figure's means without the changes and with them.
struct IdleEffect {
    double before = missing;
    double after = missing;
    Difference difference;

    [[nodiscard]] bool fell() const { return difference.significant && difference.difference < 0; }
    [[nodiscard]] bool rose() const { return difference.significant && difference.difference > 0; }
};

enum class CandidateVerdict {
    NotTried,
    Dropped,
    Undecided, ///< The search ended before it was judged.
    NoGain,    ///< The machine slept no worse without it.
    Unproven,  ///< It seemed to help, but the confirming rounds showed no gain.
    Proven,
};
inline constexpr EnumNames<CandidateVerdict, 6> candidateVerdictNames{
    {"not-tried", "dropped", "undecided", "no-gain", "unproven", "proven"}};

/// All that an idle search has found.
struct IdleOutcome {
    IdleSearch search; ///< One that cannot run has that as its ending.
    /// These are from the confirming rounds alone, and are unknown without them.
    IdleEffect watts;
    IdleEffect batteryWatts;
    IdleEffect deepPct; ///< The share of time in the search's `depth` or deeper.
    PackageSleep before;
    PackageSleep after;

    /// It ran to its end, or had nothing to try.
    [[nodiscard]] bool complete() const;
    [[nodiscard]] bool sleepsDeeper() const;
    /// Power fell or the package slept deeper, and no power rose.
    [[nodiscard]] bool hasWinner() const;
    /// The proven changes, in their order of application. Empty without a winner.
    [[nodiscard]] std::vector<Change> winningChanges() const;
    [[nodiscard]] CandidateVerdict verdictOn(std::size_t candidate) const;
};

/// From the stored windows and choice alone, so it holds whatever the algorithm is now.
IdleOutcome outcomeOf(IdleSearch search);

/// The latest windows of a stage that count: at most so many, the newest last.
std::vector<IdleWindow> lastWindowsOf(const IdleSearch& search, IdleStage stage, std::size_t most);
/// The mean of their watts and states.
PackageSample meanPackageOf(const std::vector<IdleWindow>& windows);

} // namespace turboscope
