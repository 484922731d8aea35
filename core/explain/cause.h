#pragma once

#include "base/document.h"
#include "base/enum_names.h"
#include "base/missing.h"

#include <string>
#include <vector>

namespace turboscope {

/// What can hold a clock down, by its name in JSON. Those that can be tested are the rows of `rules` in rules/rules.h.
using Cause = std::string_view;
// These two are conclusions, which no rule tests for.
inline constexpr Cause atMaxTurbo = "at-top";
inline constexpr Cause unknownCause = "unknown";
/// The tested ones and the conclusions.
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
    bool likely = false; ///< The evidence points to it, but does not prove it.
    std::string command; ///< A shell command that would test it, where no knob does.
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

} // namespace turboscope
