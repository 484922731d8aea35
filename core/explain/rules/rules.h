#pragma once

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
    explicit NotChecked(std::string whatWouldShowIt) : step(std::move(whatWouldShowIt)) {}

    std::string step;
};

using Verdict = std::variant<Finding, RuledOut, NotChecked>;

inline bool isFound(const Verdict& verdict) {
    return std::holds_alternative<Finding>(verdict);
}

// setting_rules.cpp
Verdict turboOff(const Situation& now);
Verdict frequencyCap(const Situation& now);
Verdict slowGovernor(const Situation& now);
Verdict powerSavingEpp(const Situation& now);

// idle_rules.cpp
Verdict idleLimit(const Situation& now);
Verdict wakeUps(const Situation& now);

// limit_rules.cpp
Verdict powerLimit(const Situation& now);
Verdict heat(const Situation& now);
Verdict platformClamp(const Situation& now);

// placement_rules.cpp
Verdict tooManyActiveCores(const Situation& now);
Verdict slowerKind(const Situation& now);
Verdict unfavouredCore(const Situation& now);
Verdict busySibling(const Situation& now);
Verdict hypervisor(const Situation& now);

} // namespace turboscope
