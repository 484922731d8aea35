#pragma once

#include "experiment/checkup/verdict/checkup_verdict.h"

namespace turboscope {

struct JudgedCheckup {
    std::string name; ///< Tells it from the other: its label, else its machine, its date or its file.
    Checkup checkup;
    CheckupVerdict verdict;
};

/// One check-up, or two side by side, of which the first is the baseline. It is an alternative of AnyComparison.
struct CheckupComparison {
    std::vector<JudgedCheckup> sides;
    bool sameMachine = true;
    std::string title;
    std::string headline; ///< Of one, its verdict's; of two, what differs.
    Strings notes;        ///< Settings and conditions that differ, and how far single runs can be trusted.
};

/// Redacted for posting. `names` stand in where nothing better tells two apart. Throws a UsageError for more than two.
CheckupComparison compareCheckups(std::vector<Checkup> checkups, const Strings& names = {});

/// For text and Markdown.
Document checkupDocument(const CheckupComparison& comparison);

} // namespace turboscope
