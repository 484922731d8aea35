#pragma once

#include "explain/program/program_explanation.h"
#include "pinning/pin_effect.h"

// When one program, and not the machine, is what the verdict tells of.
namespace turboscope {

/// Whether the machine's verdict is on heat, a limit or a setting, and not on where the work runs.
inline bool blamesMachine(const Verdict& verdict) {
    return verdict.health == Health::HeldBack && !verdict.misplaced;
}

/// Whether the program is misplaced or kept waiting, and no fault of the whole machine costs more.
bool programLeads(const ProgramExplanation& program, const Verdict& onMachine);

/// It names no program, so a report can leave the name out.
struct PinInForce {
    ProgramId program;
    CpuSet cpus;
    std::string place; ///< "P cores", "the die with V-Cache" or "CPUs 2-3".
    PinEffect effect;  ///< The last seconds before the pin beside the latest ones under it.
    bool onCacheDie = false;
};
/// What is pinned where, and its clock under the pin and before it.
Verdict verdictOnPin(const std::string& name, const PinInForce& pin);

/// Explains the program that was asked for, else the one that did most of the work.
std::optional<ProgramExplanation> explainProgramOfSpan(const Timeline& timeline, TimeSpan span,
                                                       std::optional<ProgramId> asked, double ratedMhz);

/// The last few seconds, or the last sample, but not from before a pin or its undo.
TimeSpan presentOfPrograms(const Timeline& timeline);

/// Explains a program's last seconds, and keeps the live line from flickering: another program or another cause
/// replaces the shown one only once it has held for a while.
class SteadyProgram {
public:
    /// Without one that was `asked` for, it takes the one that does most of the work.
    const std::optional<ProgramExplanation>& update(const Timeline& timeline, std::optional<ProgramId> asked,
                                                    double ratedMhz);

private:
    std::optional<ProgramExplanation> shown_;
    std::optional<ProgramId> asked_;
    double lastEventS_ = 0;
    double judgedAtS_ = missing;
    double agreedAtS_ = missing;
};

} // namespace turboscope
