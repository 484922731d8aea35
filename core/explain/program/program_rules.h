#pragma once

#include "explain/program/program_evidence.h"
#include "explain/rules/rules.h"
#include "explain/verdict.h"

// The causes that are judged for one program over a whole span. They keep to the terms of rules/rules.h.
namespace turboscope {

struct ProgramCase {
    const Machine& machine;
    const ProgramEvidence& seen;
    const Explanation& clock; ///< What the machine's rules say of the program's CPUs.
    bool past = false;

    [[nodiscard]] const char* tense(const char* now, const char* then) const { return past ? then : now; }
};

struct ProgramRuling {
    Ruling ruling;
    // Only a finding has these.
    Verdict verdict;
    double lostShare = 0; ///< Roughly, of the program's speed. It orders the findings, and is not shown.
    bool barred = false;  ///< The program's mask is why.
    std::optional<CoreGroup> tryOn;
};

/// Nothing where the machine's rule for that cause has the answer.
std::optional<ProgramRuling> onSlowerKind(const ProgramCase& program);
std::optional<ProgramRuling> awayFromCache(const ProgramCase& program);
std::optional<ProgramRuling> besideBusySibling(const ProgramCase& program);
std::optional<ProgramRuling> waitsForCpu(const ProgramCase& program);
std::optional<ProgramRuling> heldByMask(const ProgramCase& program);

/// " on E cores", " 80% on E cores".
std::string describeShareOn(const RunTime& time, const CoreGroup& group);
/// "at 4.16 GHz", or empty where the clock is not known.
std::string describeClockOn(const RunTime& time, const CpuScope& cpus);

struct ProgramRule {
    Cause cause;
    const char* subject; ///< As in `rules`.
    std::optional<ProgramRuling> (&judge)(const ProgramCase&);
};

/// Findings of equal cost keep this order, so the mask comes after what it causes.
inline constexpr std::array programRules{
    ProgramRule{"e-core", "a slower kind of core", onSlowerKind},
    ProgramRule{"competition", "waiting for a CPU", waitsForCpu},
    ProgramRule{"smt-sibling", "threads sharing a core", besideBusySibling},
    ProgramRule{"no-v-cache", "the die without V-Cache", awayFromCache},
    ProgramRule{"affinity", "its affinity", heldByMask},
};

} // namespace turboscope
