#pragma once

#include "base/enum_names.h"
#include "base/missing.h"

#include <string>

namespace turboscope {

/// What can hold a clock down. The last two are conclusions, which no rule tests for.
enum class Cause {
    TurboOff,
    FrequencyCap,
    Governor,
    Platform,
    Thermal,
    PowerLimit,
    IdleLimit,
    WakeUps,
    Epp,
    ECore,
    SlowerCore,
    ActiveCores,
    Hypervisor,
    SmtSibling,
    AtTop,
    Unknown
};
inline constexpr EnumNames<Cause, 16> causeNames{
    {"turbo-off", "frequency-cap", "governor", "platform", "thermal", "power-limit", "idle-limit", "wake-ups", "epp",
     "e-core", "slower-core", "active-cores", "hypervisor", "smt-sibling", "at-top", "unknown"}};

struct Finding {
    Cause cause = Cause::Unknown;
    std::string evidence;
    std::string remedy;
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
    Cause cause = Cause::Unknown;
    std::string subject; ///< The cause in a few words, such as "a frequency cap".
    CheckState state = CheckState::NotChecked;
    std::string evidence; ///< What was read; for a cause that was not checked, the step that would show it.
};

} // namespace turboscope
