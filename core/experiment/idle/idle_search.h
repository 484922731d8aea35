#pragma once

#include "knobs/knobs.h"
#include "samples/package_sleep.h"

// The search for the fewest changes that let an idle machine sleep: what it may try, and what it has measured.
namespace turboscope {

inline constexpr std::string_view idleGoalName = "idle";
/// In the list of saved results.
inline constexpr std::string_view idleSearchName = "tune idle";
/// Each has one window with the changes and one without. Stored searches depend on the number.
inline constexpr int idleConfirmingRounds = 5;
/// How many windows are measured at the start, and again with all changes.
inline constexpr std::size_t idleOpeningWindows = 3;
/// Those and the confirming rounds.
inline constexpr std::size_t fewestIdleWindows = 2 * (idleOpeningWindows + idleConfirmingRounds);
/// How long a device may take to suspend, where the request's own wait is shorter.
inline constexpr double longestSuspendWaitS = 15;

/// What the user asks of an idle search.
struct IdleRequest {
    Strings allowed; ///< Knobs, or families of knobs, of the class Ask.
    double windowS = 10;
    double settleS = 5;
    double budgetS = missing; ///< What the search needs, unless given.
    std::optional<std::int64_t> seed;
};

/// Something that may keep the machine awake, with the change that would end that.
struct IdleCandidate {
    Change change;     ///< Its knob is empty where only the user can make the change.
    std::string title; ///< "USB autosuspend for the Realtek card reader". Safe to print.
    TrialClass trial = TrialClass::PrintOnly;
    std::string risk;     ///< A sentence, or empty.
    std::string advice;   ///< A sentence on how to make the change by hand, or empty.
    bool allowed = false; ///< The search tries it. Before it runs, a front end may set this unless it is PrintOnly.
    bool dropped = false; ///< It left the search, for a reason that a note gives.
};

/// Positions in IdleSearch::candidates.
using CandidateSet = std::set<std::size_t>;

enum class IdleStage { Start, AllChanges, TakingBack, Confirming };
inline constexpr EnumNames<IdleStage, 4> idleStageNames{{"start", "all-changes", "taking-back", "confirming"}};

/// One span of idle time, whose counters were read only at its ends.
struct IdleWindow {
    IdleStage stage = IdleStage::Start;
    CandidateSet changes;  ///< Those in force.
    PackageSample package; ///< The states of the package that slept least deeply, and the watts of all packages.
    double batteryWatts = missing;
    double busyPct = missing;  ///< Of one CPU, summed over all.
    double coresPct = missing; ///< Of the time, deeper than C1.
    double elapsedS = 0;       ///< With its changes of settings and its wait.
    std::string disturbance;   ///< Why it does not count, as in "a load came". Empty if it counts.
};

enum class IdleEnding {
    Unfinished, ///< It is yet to run, or was cancelled, failed or was killed.
    Unmeasurable,
    NothingToTry,
    NotIdle,
    Disturbed,
    OutOfBudget,
    NoGain,
    Confirmed, ///< The confirming rounds were all measured. They alone say whether anything is gained.
};
inline constexpr EnumNames<IdleEnding, 8> idleEndingNames{
    {"unfinished", "unmeasurable", "nothing-to-try", "not-idle", "disturbed", "out-of-budget", "no-gain", "confirmed"}};

/// A search with the windows that it has had so far.
struct IdleSearch {
    IdleRequest request; ///< It has its seed.
    MachinePtr machine;
    SettingsPtr settings;
    std::string demo;
    std::string label;
    std::string note;
    double startedS = missing;             ///< Unix time.
    std::vector<IdleCandidate> candidates; ///< The likeliest first.
    std::string unmeasurable;              ///< A sentence on why no gain could be seen here. Empty if one could.

    std::vector<IdleWindow> windows;
    Strings notes; ///< Sentences on what was seen, and on what went wrong.
    IdleEnding ending = IdleEnding::Unfinished;
    CandidateSet kept; ///< The changes that went into the confirming rounds.
    int depth = 0;     ///< The N of the PCN whose share those rounds test, or 0. It is chosen before them.

    /// Those that are allowed, and were not dropped.
    [[nodiscard]] CandidateSet changesToTry() const;
    /// If not, its outcome says why and lists the suspects, and nobody need be asked for a password.
    [[nodiscard]] bool canRun() const { return unmeasurable.empty() && !changesToTry().empty(); }
    /// How long it takes where two changes are needed and nothing disturbs it.
    [[nodiscard]] double expectedS() const;
    /// The request's, or else enough for many blockers and some repeats.
    [[nodiscard]] double budgetS() const;
    [[nodiscard]] double spentS() const { return totalOf(windows, &IdleWindow::elapsedS); }
};

} // namespace turboscope
