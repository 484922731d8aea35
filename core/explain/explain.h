#pragma once

#include "base/document.h"
#include "explain/what_ran.h"
#include "samples/timeline.h"

namespace turboscope {

/// What can hold a clock down, by its name in JSON. Those that can be tested are the rows of `rules` in rules/rules.h,
/// for one program also those of `programRules` in program/program_rules.h, and for sleep those of `sleepRules`.
using Cause = std::string_view;
// These two are conclusions, which no rule tests for.
inline constexpr Cause atMaxTurbo = "at-top";
inline constexpr Cause unknownCause = "unknown";
/// A cause in a few words, such as "a frequency cap".
std::string_view subjectOf(Cause cause);
/// Those that are tested for a whole machine, and the conclusions.
std::vector<Cause> allCauses();

struct Finding {
    Cause cause = unknownCause;
    std::string evidence;
    Prose remedy;
    double costMhz = missing;
    /// The knob and value that would test it, and the preset that would measure it. Empty where there is none.
    std::string knob;
    std::string value;
    std::string preset;
    bool likely = false;      ///< The evidence points to it, but does not prove it.
    std::string command;      ///< A shell command that would test it, where no knob does.
    double seconds = missing; ///< In a span, for how long it was found.
    double limit = missing;   ///< Where it is known: a power limit's watts, a cap's MHz, or the N of a PCN.
    std::string limitName;    ///< Where the firmware says which limit it is, such as "sustained power limit".
    bool byDesign = false;    ///< The limit sets the clock, but no lower than on a healthy machine.
};

enum class CheckState { Found, RuledOut, NotChecked };
inline constexpr EnumNames<CheckState, 3> checkStateNames{{"found", "ruled-out", "not-checked"}};

/// The answer for one cause.
struct Check {
    Cause cause = unknownCause;
    std::string subject; ///< The cause in a few words, such as "a frequency cap".
    CheckState state = CheckState::NotChecked;
    Prose evidence; ///< What was read; for a cause that was not checked, the step that would show it.
};

/// The clock that the busy cores are judged against.
struct Top {
    double mhz = missing;
    std::string origin;
    bool estimate = false;          ///< The kernel computes it from a constant, so a gap to it may not be real.
    const char* name = "max turbo"; ///< In sentences; "highest clock" where the CPU has no turbo.
};

enum class Activity {
    NotSampled,  ///< There are only settings, as in a capture.
    Awaited,     ///< The first sample, or the first after a suspend or a hotplug, has not come yet.
    LoadUnknown, ///< Some CPU's busy share is not known, as in a log without that column.
    Unmeasured,  ///< Some CPU is busy, but its clock is not known.
    Idle,
    PartlyBusy, ///< No CPU is busy, but some are working.
    Busy,
};

/// The part of the gap to max turbo that one cause accounts for.
struct GapShare {
    Cause cause = unknownCause;
    std::string subject;
    double mhz = 0;
};

/// What the clock says about the machine.
enum class Health {
    Unclear,  ///< There is too little work or evidence to tell.
    Healthy,  ///< The work gets all that so many cores of its kind may reach.
    HeldBack, ///< It gets less, through a fault.
};
inline constexpr EnumNames<Health, 3> healthNames{{"unclear", "healthy", "held-back"}};

/// The plug, unplug or resume since which the busy clock has been another. It is context, and never a cause.
struct Onset {
    EventKind kind = EventKind::Resume;
    double timeS = 0;
    PowerSource source = PowerSource::Unknown; ///< From then on.
    bool atOnce = false;                       ///< Else the work came later, and runs far more slowly than before.
    double beforeMhz = missing;                ///< Of as many busy CPUs or more, where there were any.
};

/// A stretch of time in which some CPU worked, and one cause decided its clock.
struct Episode {
    TimeSpan span;
    Cause cause = unknownCause;
    Health health = Health::Unclear;
    double busyMhz = missing;
    double costMhz = missing;
    bool likely = false;
    std::string evidence;
    double limit = missing;      ///< As in its Finding.
    double ceilingMhz = missing; ///< As in an Explanation.
    std::string kindName;
    WhatRan programs;
    std::string limitName; ///< As in its Finding.
    std::optional<Onset> onset;
};

/// Has the rules judge the CPUs on which one program ran, in place of the busy ones.
struct JudgedProgram {
    ProgramId id;
    bool sure = false; ///< It was seen often enough to tell where it did not run.
};
using ProgramChoice = std::optional<JudgedProgram>;

struct SleepDepth;

/// Why the busy cores do not run faster, or why an idle machine does not sleep more deeply.
struct Explanation {
    Activity activity = Activity::NotSampled;
    bool burst = false; ///< The last seconds were idle on the whole, but a CPU is busy in the newest sample.
    int busyCores = 0;
    double clockMhz = missing;
    double turboSteps = missing; ///< Of that clock above base.
    Sample judged;               ///< A mean of the samples that were judged; in a span, of its weightiest episode.
    Health health = Health::Unclear;
    /// The cause that decides the clock now. Another may cost more, as turbo being off does beside a spell of heat.
    Cause deciding = unknownCause;
    Top top;
    /// From the clock up to the fastest kind's max turbo: 0 within measuring error, `missing` against an estimate.
    double gapMhz = missing;
    double gapEndMhz = missing;
    double reachableMhz = missing; ///< What so many working cores of the fastest kind may reach.
    double ceilingMhz = missing;   ///< What the judged cores themselves may reach; `missing` if only estimated.
    int activeCores = 0;           ///< Of the busy cores' kind and package, idle cores that are kept awake included.
    std::string kindName;          ///< On a hybrid, the kind of core whose clock is judged.
    std::string summary;           ///< Where the busy cores are against max turbo.
    std::string remarks;           ///< The end of the summary: other busy cores, and a cap that does not hold.
    std::vector<Finding> findings; ///< Never empty. Faults come first, and the costliest of them leads.
    std::vector<Check> checks;     ///< One for each cause that can be tested.
    std::string headroom;          ///< Where max turbo comes from, and what reaching it could give.
    std::string unseen;            ///< What privilege or a kernel module would reveal.
    std::shared_ptr<const SleepDepth> sleep; ///< Null unless its sleep was judged, as that of an idle machine is.
    std::optional<Onset> onset;              ///< Of the present clock. In a span, each episode has its own.

    // Only the explanation of a span has these.
    double spanS = missing;        ///< How much of it has samples.
    double workS = missing;        ///< The time that `clockMhz` is the mean of.
    std::vector<Episode> episodes; ///< In order of time.
    double originS = 0;            ///< Text counts time from here,
    bool timeOfDay = false;        ///< or gives the local time of day, where the samples have Unix times.

    [[nodiscard]] bool loaded() const { return activity == Activity::Busy || activity == Activity::PartlyBusy; }
    /// For an explanation of the present: adds the episodes of a span, and rules out only what that does too.
    void takeHistoryFrom(const Explanation& span);
    /// The summary and the first finding.
    [[nodiscard]] std::string headline() const;
    /// The summary, the findings and the headroom, a paragraph each.
    [[nodiscard]] std::vector<Prose> paragraphs() const;
    /// A finding's evidence, with when it held and what it costs.
    [[nodiscard]] std::string evidenceOf(const Finding& finding) const;
    /// A time as its text gives it. Tenths of a second are shown where some episode is shorter than a second.
    [[nodiscard]] std::string timeText(double timeS) const;
    /// The gap, split among the findings from the costliest down. What none has a price for comes last.
    [[nodiscard]] std::vector<GapShare> gapShares() const;
    /// The subjects of the checks in that state.
    [[nodiscard]] Strings subjects(CheckState state) const;
};

/// `recent` is the mean of the last few samples; without it, the settings alone are judged. `ratedMhz` is the user's
/// word on the max turbo of the fastest kind of core, and replaces the machine's.
Explanation explain(const Machine& machine, const Settings& settings, const Sample* recent, double ratedMhz = missing,
                    const ProgramChoice& program = {});

class EpisodeLog;

/// Judges every sample of the span under the settings of its time, and cuts the span into episodes. A cause is ruled
/// out only if every sample rules it out. A `log` that has followed the timeline saves most of the work, and still has
/// the dips that the history has thinned away.
Explanation explainSpan(const Timeline& timeline, TimeSpan span, double ratedMhz = missing,
                        const EpisodeLog* log = nullptr);
/// The same for the samples in which the program worked.
Explanation explainSpan(const Timeline& timeline, TimeSpan span, double ratedMhz, const JudgedProgram& program);

/// The one clock that stands for the machine: that of the judged cores, or with none working, the mean clock while
/// busy.
double headlineClockMhz(const Explanation& explanation);
/// The same for one sample, without the cost of explaining it.
double headlineClockMhz(const Machine& machine, const Settings& settings, const Sample& sample);

/// Whether an explanation would name a culprit if its samples held wakers.
bool wakersWouldTellMore(const Explanation& explanation);

/// Explains the last few seconds, and keeps the live line from flickering: other causes replace the shown ones only
/// once they have held for a while.
class SteadyExplanation {
public:
    const Explanation& update(const Timeline& timeline, double ratedMhz = missing);

private:
    const Explanation& withSleep(const Timeline& timeline, double changedS);

    Explanation shown_;
    Explanation withSleep_;
    SettingsPtr settings_;
    std::shared_ptr<const Explanation> ofSleep_;
    double sleepJudgedAtS_ = 0;
    double agreedAtS_ = 0;
};

} // namespace turboscope
