#include "explain/verdict_parts.h"

#include "explain/rules/rules.h"
#include "samples/active_cores.h"
#include "samples/sample_mean.h"

namespace turboscope {
namespace {

/// How the cores slept, by the rule that counts the active ones.
struct DeepSleep {
    double pct = missing;
    std::string states;   ///< "C6 or deeper".
    bool counted = false; ///< By the hardware, which may refuse what the OS asks for.
};

DeepSleep deepSleepOf(const Machine& machine, const Sample& sample) {
    constexpr double usedFromPct = 0.5;
    const CpuSample mean = meanOverAll(sample);
    DeepSleep sleep{.pct = knownOr(coresDeepSleepPct(machine, sample), deepSleepPct(machine, mean)),
                    .counted = std::any_of(mean.reachedPct.begin() + 1, mean.reachedPct.end(), known)};
    Strings used;
    for (std::size_t i = 1; sleep.counted && i < reachedCoreStates.size(); ++i) {
        used.push_back(mean.reachedPct.at(i) >= usedFromPct ? fmt::format("C{}", reachedCoreStates.at(i)) : "");
    }
    for (std::size_t i = 0; !sleep.counted && i < std::min(machine.idleStates.size(), maxIdleStates); ++i) {
        const std::string& name = machine.idleStates[i];
        used.push_back(mean.statePct.at(i) >= usedFromPct && !isShallowState(name) ? printable(name) : "");
    }
    std::erase(used, "");
    sleep.states = used.empty() ? "deep sleep" : used.front() + (used.size() > 1 ? " or deeper" : "");
    sleep.counted = sleep.counted || machine.idleBasis == IdleBasis::Reached;
    return sleep;
}

/// A fault that is there before any work is.
std::string describeSuspect(const Finding& suspect, bool past) {
    const std::string is = fmt::format("{} {}", past ? "was" : "is", suspect.likely ? "likely " : "");
    if (suspect.cause == causeNamed("turbo-off")) {
        return "turbo " + is + "off";
    }
    if (suspect.cause == causeNamed("frequency-cap")) {
        return "a cap " + (known(suspect.limit) ? "of " + formatClock(suspect.limit) + ' ' : "") + is + "set";
    }
    if (suspect.cause == causeNamed("idle-limit")) {
        return "deep sleep " + is + "barred, which can cost turbo steps";
    }
    return agentOf(suspect.cause, suspect.limit) + " may hold work back";
}

} // namespace

Verdict onIdleMachine(const Machine& machine, const Explanation& explanation) {
    constexpr double idleBelowPct = 10;
    constexpr double wellFromPct = 80;
    const Telling when{explanation.spanS};
    const double busyPct = meanOverAll(explanation.judged).busyPct;
    const char* idle = explanation.burst || explanation.loaded() ? "mostly idle" : "idle";
    const std::string state = fmt::format("The machine {} {}{}", when.tense("is", "was"),
                                          busyPct < idleBelowPct ? idle : "lightly loaded", when.duration());
    if (const Finding* suspect = firstSuspect(explanation)) {
        return {state + ',', "but " + describeSuspect(*suspect, when.past()) + '.'};
    }
    const DeepSleep sleep = deepSleepOf(machine, explanation.judged);
    // The states that a guest asks for say nothing of how the hardware sleeps.
    if (!known(sleep.pct) || (machine.virtualMachine && !sleep.counted)) {
        return {state + '.', fmt::format("Its CPUs {} {}% of the time.", when.tense("work", "worked"),
                                         busyPct < 0.5 ? "under 1" : formatFixed(busyPct, 0))};
    }
    const std::string rest = sleep.counted ? fmt::format("Its cores {} {:.0f}% of the time in {}.",
                                                         when.tense("spend", "spent"), sleep.pct, sleep.states)
                                           : fmt::format("The OS {} for {} {:.0f}% of the time.",
                                                         when.tense("asks", "asked"), sleep.states, sleep.pct);
    if (sleep.pct >= wellFromPct) {
        return {fmt::format("{} and {}{} well.", state, sleep.counted ? "" : "likely ", when.tense("sleeps", "slept")),
                rest, Health::Healthy};
    }
    return {state + (sleep.pct < restfulFromPct ? when.tense(", but sleeps lightly.", ", but slept lightly.") : "."),
            rest};
}

Verdict onSettingsAlone(const Explanation& explanation, const std::string& lead) {
    const Finding* suspect = firstSuspect(explanation);
    return {lead, suspect != nullptr ? capitalized(describeSuspect(*suspect, false)) + '.'
                                     : "No fault was found in what could be read."};
}

} // namespace turboscope
