#pragma once

#include "explain/explain.h"

// An explanation in the fewest words.
namespace turboscope {

/// Read as `lead`, a space and `rest`, which may be empty.
struct Verdict {
    std::string lead; ///< Stands out.
    std::string rest;
    /// The explanation's, but an idle machine that is seen to sleep well is healthy too.
    Health health = Health::Unclear;
    Cause cause = unknownCause; ///< What it blames, if the work is held back.
    bool misplaced = false;     ///< That is only the core that the work runs on.
    bool restless = false;      ///< The machine is idle, and `cause` keeps it from deeper sleep.

    [[nodiscard]] std::string text() const { return rest.empty() ? lead : lead + ' ' + rest; }
};

/// Whether it explains a span with only moments of work, in which no fault but their placement was found. Such a span
/// is told of as idle.
bool workWasNegligible(const Explanation& explanation);

/// Of a span, it is in the past tense and says for how long.
Verdict verdictOf(const Machine& machine, const Explanation& explanation);

/// The finding that the verdict names, else the first.
const Finding& leadingFinding(const Explanation& explanation, const Verdict& verdict);

/// Whether the cause is only that the work ran on slower cores.
bool isMisplaced(const Episode& episode);

} // namespace turboscope
