#pragma once

#include "experiment/checkup/checkup.h"

// What a check-up's measurements come to.
namespace turboscope {

enum class PartState { Ok, Attention, NotRun };
inline constexpr EnumNames<PartState, 3> partStateNames{{"ok", "attention", "not-run"}};

/// Finer than the state: a figure with nothing to hold it against gets no all-clear, and a spoilt one no blame.
enum class Grade { AsExpected, Measured, CouldBeBetter, NotJudged, NotRun };
inline constexpr EnumNames<Grade, 5> gradeWords{
    {"as expected", "measured", "could be better", "not judged", "not run"}};

enum class Improves { Higher, Lower, Neither };

struct PartFigure {
    std::string key;   ///< In JSON, such as "mhz".
    std::string title; ///< Stands on its own in a table: "Sustained clock".
    double value = missing;
    std::string unit; ///< "MHz", "W", "°C", "ms", "s", "ns", "%", "°C/W", "/s", "ops/s", "flop/s" or "ops/J".
    Improves improves = Improves::Neither;
    bool sameMachineOnly = false; ///< It says nothing beside another machine's.
};

struct PartVerdict {
    Part part = Part::Idle;
    Grade grade = Grade::NotRun;
    std::string title;   ///< "One core".
    std::string figure;  ///< "5.39 GHz"; "not run" where there is none.
    std::string detail;  ///< Follows the figure, in about 50 characters: "of 5.40 rated, on core P 2".
    std::string summary; ///< Whole sentences that stand on their own.
    Prose advice;        ///< What to do about it. Usually empty.
    /// The same keys for every check-up, unknown ones included, with the main figure first.
    std::vector<PartFigure> figures;
    std::string gist;     ///< A short sentence for the headline. Empty where the part has no news.
    bool excused = false; ///< It would need attention, had something else not spoilt it.

    [[nodiscard]] PartState state() const;
};

struct CheckupVerdict {
    std::string title;              ///< "Check-up of a Core i7-13700K"; it says so if the machine is simulated.
    std::string headline;           ///< One or two sentences.
    std::vector<PartVerdict> parts; ///< Those that were asked for, in their order.
    std::string conditions; ///< The kernel, driver, settings and power source; the source of clocks; other programs.
    Strings command;        ///< To repeat it, as words that are quoted for a shell.

    [[nodiscard]] const PartVerdict* find(Part part) const;
};

/// Pure, and quick. It takes a check-up that is still running, too.
CheckupVerdict judgeCheckup(const Checkup& checkup);

std::string_view titleOf(Part part);
/// One sentence on how the part is measured.
std::string_view methodOf(Part part);
/// For a chart: "190 W falls to 125 W at 31 s", or without watts, "4.90 GHz falls to 4.40 at 31 s".
std::string labelOf(const StepDown& step);

/// Among the caps: that with the most work per joule, and the lowest that keeps 95% of the most work.
struct EfficiencyMarks {
    std::size_t thriftiest = 0;
    std::size_t nearlyAll = 0;
};
EfficiencyMarks marksOf(const EfficiencyPart& efficiency);

} // namespace turboscope
