#pragma once

#include "explain/verdict.h"
#include "machine/core_groups.h"

// Why one program does not get more of the CPU.
namespace turboscope {

/// A verdict on the present judges the clock over this long, even where the shares need longer.
inline constexpr double programsPresentS = 5;

struct ProgramExplanation {
    ProgramUse use;
    double durationS = 0; ///< Of the samples that `use` sums.
    bool sure = false;    ///< Its shares rest on enough looks for a finding.
    /// Such as "blender runs 80% on E cores," and "at 4.16 GHz, while 7 P cores sleep."
    Verdict verdict;
    /// Its findings and checks. The machine's causes are judged on the CPUs where the program ran.
    Explanation explanation;
    std::optional<CoreGroup> tryOn; ///< Where a pin is worth a try.
    Strings facts;                  ///< Whole sentences on its busiest thread and its waiting.

    /// In percent of one CPU.
    [[nodiscard]] double cpuPct() const { return 100 * use.all.runS / durationS; }
    /// "Try it on the P cores?", or empty.
    [[nodiscard]] std::string suggestion() const;
    /// The command that would try that, or empty.
    [[nodiscard]] std::string pinCommand() const;
};

/// Nothing if no sample of the span lists the program. The verdict is in the past tense if `past` is set.
std::optional<ProgramExplanation> explainProgram(const Timeline& timeline, TimeSpan span, ProgramId program,
                                                 double ratedMhz, bool past);

/// For a live line: the shortest recent span, from 5 s to 60 s, in which the program's shares are sure; without one,
/// the longest. It never reaches back over a pin, its undo or the program's start. For a moment after those, no sample
/// lies in it.
TimeSpan recentSpanOf(const Timeline& timeline, ProgramId program);

/// The program that does most of the machine's work in the span, if one does, and if that is much.
std::optional<ProgramId> programWorthJudging(const Timeline& timeline, TimeSpan span);

} // namespace turboscope
