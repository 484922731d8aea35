#pragma once

#include "base/quantities.h"
#include "explain/verdict.h"

// What the verdicts on an idle machine, on its work and on one program share.
namespace turboscope {

/// Less of a span than this is no news.
inline constexpr double negligibleShare = 0.02;

/// When what a verdict tells of took place: now, or for some seconds in the past.
struct Telling {
    double seconds = missing;

    [[nodiscard]] bool past() const { return known(seconds); }
    [[nodiscard]] const char* tense(const char* now, const char* then) const { return past() ? then : now; }
    [[nodiscard]] std::string duration() const { return past() ? " for " + formatDuration(seconds) : ""; }
};

// verdict.cpp
/// A cause as the subject of "holds the clock down".
std::string agentOf(Cause cause, double limit, std::string_view limitName = {});
/// The first finding that is a fault, proven or not.
const Finding* firstSuspect(const Explanation& explanation);

// idle_verdict.cpp
Verdict onIdleMachine(const Machine& machine, const Explanation& explanation);
Verdict onSettingsAlone(const Explanation& explanation, const std::string& lead);

// work_verdict.cpp
Verdict onMachinesWork(const Machine& machine, const Explanation& explanation);
/// On the deciding cause, in the explanation of a span for one program. `place` is empty or such as " on P cores".
Verdict onProgramsClock(const Machine& machine, const Explanation& explanation, const std::string& name,
                        const std::string& place, bool past);

} // namespace turboscope
