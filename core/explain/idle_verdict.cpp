#include "explain/verdict_parts.h"

#include "explain/rules/rules.h"
#include "explain/sleep/sleep_situation.h"
#include "samples/sample_mean.h"

namespace turboscope {
namespace {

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
    const Telling when{explanation.spanS};
    const double busyPct = meanOverAll(explanation.judged).busyPct;
    const char* idle = explanation.burst || explanation.loaded() ? "mostly idle" : "idle";
    const std::string state = fmt::format("The machine {} {}{}", when.tense("is", "was"),
                                          busyPct < idleBelowPct ? idle : "lightly loaded", when.duration());
    const SleepDepth* judged = explanation.sleep.get();
    const bool lately = judged != nullptr && judged->sinceChange && when.past();
    if (judged != nullptr && judged->leads && judged->state == SleepState::Shallow) {
        return {.lead = judged->lead,
                .rest = (lately ? "That is since the last change. " : "") + judged->rest,
                .cause = explanation.findings.front().cause,
                .restless = true};
    }
    if (const Finding* suspect = firstSuspect(explanation)) {
        return {state + ',', "but " + describeSuspect(*suspect, when.past()) + '.'};
    }
    const SleepDepth sleep = sleepOfCores(machine, explanation.judged);
    if (!known(sleep.coresPct)) {
        return {state + '.', fmt::format("Its CPUs {} {}% of the time.", when.tense("work", "worked"),
                                         busyPct < 0.5 ? "under 1" : formatFixed(busyPct, 0))};
    }
    std::string rest = sleep.coresCounted ? fmt::format("Its cores {} {:.0f}% of the time in {}.",
                                                        when.tense("spend", "spent"), sleep.coresPct, sleep.coreStates)
                                          : fmt::format("The OS {} for {} {:.0f}% of the time.",
                                                        when.tense("asks", "asked"), sleep.coreStates, sleep.coresPct);
    if (judged != nullptr && judged->state == SleepState::Normal) {
        rest = fmt::format("{} package {} {:.0f}% of the time in PC{}.", lately ? "Since the last change, its" : "Its",
                           when.tense("spends", "spent"), judged->package.deepestPct, judged->package.deepest);
    }
    if (sleep.coresPct >= sleepsWellFromPct) {
        return {
            fmt::format("{} and {}{} well.", state, sleep.coresCounted ? "" : "likely ", when.tense("sleeps", "slept")),
            rest, Health::Healthy};
    }
    return {state +
                (sleep.coresPct < restfulFromPct ? when.tense(", but sleeps lightly.", ", but slept lightly.") : "."),
            rest};
}

Verdict onSettingsAlone(const Explanation& explanation, const std::string& lead) {
    const Finding* suspect = firstSuspect(explanation);
    return {lead, suspect != nullptr ? capitalized(describeSuspect(*suspect, false)) + '.'
                                     : "No fault was found in what could be read."};
}

} // namespace turboscope
