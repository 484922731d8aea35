#pragma once

#include "base/json.h"
#include "experiment/checkup/verdict/checkup_verdict.h"

namespace turboscope {

struct DocumentOptions;

struct JudgedCheckup {
    std::string name; ///< Tells it from the other: its label, else its machine, its date or its file.
    Checkup checkup;
    CheckupVerdict verdict;
    std::string file; ///< Where it is saved, or empty. It is not redacted.
};

/// How a figure differs. It is the Same within the usual spread between runs, or where one side lacks it.
enum class Shift { Same, Better, Worse, Other };
inline constexpr EnumNames<Shift, 4> shiftNames{{"same", "better", "worse", "other"}};

/// A PartFigure of two check-ups, of which at least one has it.
struct ComparedFigure {
    Part part = Part::Idle;
    std::string key;
    std::string title;
    std::string unit;
    double before = missing;
    double after = missing;
    Shift shift = Shift::Same;
};

/// One check-up, or two side by side, of which the first is the baseline. It is an alternative of AnyComparison.
struct CheckupComparison {
    std::vector<JudgedCheckup> sides;
    bool sameMachine = true;
    std::string title;
    std::string headline; ///< Of one, its verdict's; of two, what differs.
    Strings notes;        ///< Settings and conditions that differ, and how far single runs can be trusted.
    std::vector<ComparedFigure> figures; ///< Of two: those that can fairly be compared, in the order of the parts.
};

/// Redacted for posting. `names` stand in where nothing better tells two apart. Throws a UsageError for more than two.
CheckupComparison compareCheckups(std::vector<Checkup> checkups, const Strings& names = {});

/// "5.39 GHz", "61 °C"; "-" if it is unknown.
std::string formatPartFigure(double value, std::string_view unit);
/// "+6.2%" or "-9 °C". Empty unless both sides have the figure.
std::string formatShift(const ComparedFigure& figure);

inline constexpr std::size_t checkupTextWidth = 80;

/// For text and Markdown.
Document checkupDocument(const CheckupComparison& comparison);
/// For a terminal: that document, and then how to get the page.
std::string checkupText(const CheckupComparison& comparison);

// What any_comparison.h needs.
Document documentOf(const CheckupComparison& comparison, const DocumentOptions& options);
Json jsonOf(const CheckupComparison& comparison);
Table csvTableOf(const CheckupComparison& comparison);
inline Strings notesOf(const CheckupComparison& comparison) {
    return comparison.notes;
}

} // namespace turboscope
