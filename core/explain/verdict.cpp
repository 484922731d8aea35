#include "explain/verdict.h"

#include "explain/rules/rules.h"
#include "explain/sleep/sleep_depth.h"
#include "explain/verdict_parts.h"

namespace turboscope {

std::string agentOf(Cause cause, double limit, std::string_view limitName) {
    if (!limitName.empty()) {
        return fmt::format("the {}", limitName);
    }
    if (cause == causeNamed("power-limit") && known(limit)) {
        return fmt::format("the power limit of {:.0f} W", limit);
    }
    if (cause == causeNamed("wake-ups")) {
        return "the waking of idle cores";
    }
    return cause == unknownCause ? "something unknown" : std::string(subjectOf(cause));
}

const Finding* firstSuspect(const Explanation& explanation) {
    const auto found = std::ranges::find_if(explanation.findings, [&](const Finding& finding) {
        const Rule* rule = ruleFor(finding.cause);
        return rule != nullptr && rule->nature <= Nature::Fault && !finding.byDesign;
    });
    return found == explanation.findings.end() ? nullptr : &*found;
}

bool isMisplaced(const Episode& episode) {
    const Rule* rule = ruleFor(episode.cause);
    return rule != nullptr && rule->nature == Nature::Placement;
}

bool workWasNegligible(const Explanation& explanation) {
    const auto isFault = [](const Episode& episode) {
        return episode.health == Health::HeldBack && !isMisplaced(episode);
    };
    return totalOf(explanation.episodes, [](const Episode& episode) { return episode.span.lengthS(); }) <
               negligibleShare * explanation.spanS &&
           std::ranges::none_of(explanation.episodes, isFault);
}

Verdict verdictOf(const Machine& machine, const Explanation& explanation) {
    // A paste may show sleep and no load.
    if (const auto& sleep = explanation.sleep;
        sleep && sleep->leads && explanation.activity != Activity::Idle && !explanation.loaded()) {
        const bool restless = sleep->state == SleepState::Shallow;
        return {.lead = sleep->lead,
                .rest = sleep->rest,
                .health = sleep->state == SleepState::Normal ? Health::Healthy : Health::Unclear,
                .cause = explanation.findings.front().cause,
                .restless = restless};
    }
    switch (explanation.loaded() && workWasNegligible(explanation) ? Activity::Idle : explanation.activity) {
    case Activity::NotSampled: return onSettingsAlone(explanation, "There are only settings to judge.");
    case Activity::Awaited: return {"There is no sample yet."};
    case Activity::LoadUnknown: return onSettingsAlone(explanation, "The load is not known.");
    case Activity::Unmeasured: return onSettingsAlone(explanation, "The clocks of single cores are not known.");
    case Activity::Idle: return onIdleMachine(machine, explanation);
    case Activity::PartlyBusy:
    case Activity::Busy: break;
    }
    return onMachinesWork(machine, explanation);
}

const Finding& leadingFinding(const Explanation& explanation, const Verdict& verdict) {
    const Finding* named =
        verdict.health == Health::HeldBack ? findBy(explanation.findings, &Finding::cause, verdict.cause) : nullptr;
    return named != nullptr ? *named : explanation.findings.front();
}

} // namespace turboscope
