#pragma once

#include "base/lists.h"
#include "explain/rules/situation.h"

#include <fmt/format.h>

#include <variant>

// Each rule is a pure function that gives one of three answers for one cause.
//
// A rule rules its cause out only on values that were read, never on the absence of one: a comparison with an unknown
// value is false, so write `watts < limit`, not `!(watts >= limit)`. With less evidence, an answer may then move to
// "not checked", but never to "ruled out".
namespace turboscope {

struct RuledOut {
    template <typename... Args>
    explicit RuledOut(fmt::format_string<Args...> whatWasRead, Args&&... args)
        : evidence(fmt::format(whatWasRead, std::forward<Args>(args)...)) {}

    std::string evidence;
};

struct NotChecked {
    explicit NotChecked(Prose whatWouldShowIt) : step(std::move(whatWouldShowIt)) {}

    Prose step;
};

using Ruling = std::variant<Finding, RuledOut, NotChecked>;

inline bool isFound(const Ruling& ruling) {
    return std::holds_alternative<Finding>(ruling);
}

// explain.cpp
Activity activityOf(const Situation& now);
/// Adds the check for a cause, and its finding if it has one.
void addRuling(Cause cause, const char* subject, Ruling ruling, Explanation& explanation);
/// Applies every rule, and draws the conclusion.
Explanation explainSituation(const Situation& now, double ratedMhz);

// next_steps.cpp: the one step that would let a rule check its cause. Each suits where the data came from.

/// For a rule that needs samples of busy CPUs, where `fullySampled` is false.
NotChecked needsLoad(const Situation& now);
/// For a setting that was not read. `listing` is what a capture lacks, such as "each policy's scaling_governor".
NotChecked needsSetting(const Situation& now, std::string_view listing);
/// For what only the CPU's registers show. `otherwise` is the step where they are read already.
NotChecked needsRegisters(const Situation& now, const Prose& otherwise);

/// For a rule that rests on where a program ran, when it was seen too seldom to tell.
NotChecked needsMoreLooks();
/// For what a virtual machine cannot see.
NotChecked needsHost();
/// For a setting that holds only on CPUs where the judged program was not seen, such as "A cap is set".
Ruling holdsOnlyElsewhere(const Situation& now, std::string_view setting, const CpuSet& cpus);

/// The step that would open the registers; empty where they are read, or where there are none to read.
std::string stepToRegisters(const Machine& machine);

/// For a log that shows a slow clock and little else.
Prose askForLogAndSettings();

/// What privilege or a kernel module would reveal on this machine; empty if nothing.
std::string describeUnseen(const Situation& now);

// waker_naming.cpp: adds to a finding who wakes the cores that it is about, where the samples hold wakers. No ruling
// depends on them.

inline constexpr double manyWakeUpsPerS = 500;

/// For idle CPUs that wake-ups keep out of `deepState`.
void nameWakersOfIdleCpus(const Situation& now, const CpuSet& awake, const std::string& deepState, Finding& finding);
/// A sentence on the busiest sources of these CPUs' wake-ups; empty if none is known.
std::string describeBusiestWakers(const Situation& now, const CpuSet& cpus);
/// For cores that count as working, though they are not busy and their work comes in many short pieces.
void nameWakersOfLightWork(const Situation& now, Finding& finding);

// turbo_rules.cpp
Ruling turboOff(const Situation& now);
bool turboOffAccountsForGap(const Situation& now, const Finding& finding);

// cap_rules.cpp
Ruling frequencyCap(const Situation& now);
bool capAccountsForGap(const Situation& now, const Finding& finding);

// policy_rules.cpp
Ruling slowGovernor(const Situation& now);
Ruling powerSavingEpp(const Situation& now);

// idle_rules.cpp
Ruling idleLimit(const Situation& now);
Ruling wakeUps(const Situation& now);
bool awakeCoresAccountForGap(const Situation& now, const Finding& finding);

// limit_rules.cpp
Ruling powerLimit(const Situation& now);
bool powerLimitAccountsForGap(const Situation& now, const Finding& finding);
Ruling currentLimit(const Situation& now);
Ruling heat(const Situation& now);
/// The kernel forces idle time on a CPU that is too hot, so in a log at the throttle point, a low load proves nothing.
bool mayBeForcedIdle(const Machine& machine, const Sample& sample);
Ruling platformClamp(const Situation& now);

// placement_rules.cpp
Ruling tooManyActiveCores(const Situation& now);
bool activeCoresAccountForGap(const Situation& now, const Finding& finding);
Ruling slowerKind(const Situation& now);
bool slowerKindAccountsForGap(const Situation& now, const Finding& finding);
Ruling unfavouredCore(const Situation& now);
Ruling busySibling(const Situation& now);
Ruling hypervisor(const Situation& now);

// standing.cpp: where the busy cores are against what they may reach.

inline constexpr const char* noCoreIsBusy = "No core is busy.";

/// To their own kind's max turbo: 0 within measuring error, `missing` against an estimate.
double gapToOwnTop(const Situation& now);
std::string remarksOn(const Situation& now);
std::string summaryOf(const Situation& now, const Explanation& explanation);
std::string headroomOf(const Situation& now);

// conclusions.cpp: what is said in place of a cause.

/// For busy cores that run as fast as they can.
Finding atHighestClock(const Situation& now, double ratedMhz);
/// For when no finding in `explanation` explains the clock. It names the step that is most likely to find one.
Finding nothingFound(const Situation& now, const Explanation& explanation);
/// The first step for a gap that no cause accounts for, and that is too wide for the differences between cores.
std::string whereToLookForWideGap(const Explanation& explanation);

inline bool accountsForAnyGap(const Situation& /*now*/, const Finding& /*finding*/) {
    return true;
}
inline bool accountsForNoGap(const Situation& /*now*/, const Finding& /*finding*/) {
    return false;
}

enum class Nature {
    Setting,   ///< A fault that lasts until a setting is changed.
    Fault,     ///< A fault that comes and goes by itself.
    Placement, ///< The work could run on a faster core.
    ByDesign,  ///< It lowers the clock of a healthy machine too.
    SlowsWork, ///< It slows the work, and leaves the clock alone.
};

struct Rule {
    Cause cause;
    const char* subject; ///< The cause in a few words.
    Ruling (&judge)(const Situation&);
    /// Whether the finding explains why the clock falls short of what the settings and the working cores allow.
    /// A cause whose cost is fixed leaves the rest of a larger gap unexplained.
    bool (&accountsForGap)(const Situation&, const Finding&);
    Nature nature = Nature::Fault;
};

/// Every cause that can be tested. Findings of equal cost keep this order.
inline constexpr std::array rules{
    Rule{"turbo-off", "turbo being off", turboOff, turboOffAccountsForGap, Nature::Setting},
    Rule{"frequency-cap", "a frequency cap", frequencyCap, capAccountsForGap, Nature::Setting},
    Rule{"governor", "the governor", slowGovernor, accountsForAnyGap, Nature::Setting},
    Rule{"thermal", "heat", heat, accountsForAnyGap},
    Rule{"power-limit", "the power limit", powerLimit, powerLimitAccountsForGap},
    Rule{"current-limit", "the current limit", currentLimit, accountsForAnyGap},
    Rule{"platform", "the firmware or the board", platformClamp, accountsForAnyGap},
    Rule{"idle-limit", "an idle limit", idleLimit, awakeCoresAccountForGap, Nature::Setting},
    Rule{"wake-ups", "idle cores kept awake", wakeUps, awakeCoresAccountForGap},
    Rule{"epp", "the energy preference", powerSavingEpp, accountsForAnyGap, Nature::Setting},
    Rule{"e-core", "a slower kind of core", slowerKind, slowerKindAccountsForGap, Nature::Placement},
    Rule{"active-cores", "too many active cores", tooManyActiveCores, activeCoresAccountForGap, Nature::ByDesign},
    Rule{"slower-core", "a less favoured core", unfavouredCore, accountsForAnyGap, Nature::Placement},
    Rule{"hypervisor", "a hypervisor", hypervisor, accountsForAnyGap, Nature::ByDesign},
    Rule{"smt-sibling", "threads sharing a core", busySibling, accountsForNoGap, Nature::SlowsWork},
};

/// Null for a conclusion.
inline const Rule* ruleFor(Cause cause) {
    return findBy(rules, &Rule::cause, cause);
}

/// For code that asks about one cause. A name that no row has does not compile.
consteval Cause causeNamed(std::string_view name) {
    return std::ranges::find_if(rules, [&](const Rule& rule) { return rule.cause == name; })->cause;
}

} // namespace turboscope
