#include "analysis/explain.h"

#include "analysis/rules.h"
#include "sampling/sample_mean.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

constexpr double recentS = 3;

struct Rule {
    Verdict (*judge)(const Situation&);
    /// What it has ruled out when it finds nothing, provided that it could see.
    const char* subject;
    bool (*canSee)(const Situation&);
};

bool seesPolicies(const Situation& now) {
    return std::any_of(now.settings.policies.begin(), now.settings.policies.end(),
                       [](const auto& policy) { return known(policy.maxMhz); });
}

bool seesNothing(const Situation& /*now*/) {
    return false;
}

constexpr std::array<Rule, 15> rules{{
    {turboOff, "turbo being off", [](const Situation& now) { return now.settings.turbo == TurboState::On; }},
    {frequencyCap, "a frequency cap", seesPolicies},
    {slowGovernor, "the governor",
     [](const Situation& now) { return now.machine.platform == Platform::Linux && seesPolicies(now); }},
    {platformClamp, "", seesNothing},
    {heat, "heat",
     [](const Situation& now) {
         return now.loaded() &&
                ((now.package != nullptr && now.package->limits) || now.machine.sourceUsable("throttling"));
     }},
    {powerLimit, "the power limit",
     [](const Situation& now) {
         return now.package != nullptr && known(now.package->watts + now.settings.powerLimitW);
     }},
    {idleLimit, "an idle limit", [](const Situation& now) { return !now.settings.idleLimit.empty(); }},
    {latencyRequest, "", seesNothing},
    {restlessCores, "idle cores kept awake",
     [](const Situation& now) { return now.loaded() && now.machine.idleBasis == IdleBasis::Requested; }},
    {thriftyEpp, "the energy preference",
     [](const Situation& now) { return !now.settings.policies.empty() && !now.settings.policies.front().epp.empty(); }},
    {slowerKind, "", seesNothing},
    {unfavouredCore, "", seesNothing},
    {tooManyActiveCores, "too many active cores",
     [](const Situation& now) { return now.loaded() && !now.machine.kinds[now.kind].ladder.empty(); }},
    {hypervisor, "", seesNothing},
    {busySibling, "", seesNothing},
}};

std::string standingOf(const Situation& now) {
    if (!now.loaded()) {
        return now.recent == nullptr ? "Judged from the settings alone." : "No core is busy.";
    }
    const std::string runs = fmt::format(
        "{} at {}", now.activeCores == 1 ? "The busy core runs" : fmt::format("{} busy cores run", now.activeCores),
        formatClock(now.clockMhz));
    if (!known(now.topMhz) || now.reaches(now.topMhz)) {
        return runs + '.';
    }
    return fmt::format("{}, {:.0f} MHz below the top.", runs, now.topMhz - now.clockMhz);
}

std::string headroomOf(const Situation& now) {
    if (!now.loaded() || !known(now.topMhz) || now.reaches(now.topMhz)) {
        return "";
    }
    const CoreKind& kind = now.machine.kinds[now.kind];
    double nextMhz = now.topMhz;
    for (const TurboStep& step : kind.ladder) {
        nextMhz = now.reaches(step.mhz) ? nextMhz : std::min(nextMhz, step.mhz);
    }
    const auto gainPct = [&](double mhz) { return 100 * (mhz / now.clockMhz - 1); };
    const std::string top = fmt::format("{} (from {}) could give at most {:.1f}%.", formatClock(now.topMhz),
                                        kind.maxOrigin, gainPct(now.topMhz));
    return nextMhz == now.topMhz ? "The top of " + top
                                 : fmt::format("The next step, {}, could give at most {:.1f}%; the top of {}",
                                               formatClock(nextMhz), gainPct(nextMhz), top);
}

Finding nothingFound(const Situation& now) {
    if (!now.loaded()) {
        return {"unknown", "No setting that can be seen holds the clock back.", "Load a core to see how fast it gets."};
    }
    if (!known(now.topMhz) && !(now.clockMhz < now.machine.kinds[now.kind].baseMhz * 1.01)) {
        return {"unknown",
                "This CPU's top clock cannot be read, and nothing that can be seen limits it.",
                "Measure the ladder.",
                missing,
                "",
                "",
                "turbo-ladder"};
    }
    return {"unknown",
            "Cause unknown: nothing that can be seen accounts for it.",
            "Rank the cores, since often only the best reaches the rated clock; then look at the firmware's settings.",
            now.ceilingMhz - now.clockMhz,
            "",
            "",
            "best-core"};
}

Strings causesOf(const Explanation& explanation) {
    Strings causes{explanation.standing.substr(0, explanation.standing.find(" at "))};
    for (const Finding& finding : explanation.findings) {
        causes.push_back(finding.cause);
    }
    std::sort(causes.begin(), causes.end());
    return causes;
}

Sample meanUpTo(const History& history, const Sample& last, double earliestS) {
    return mergeSamples(
        history.within({std::max(last.timeS - std::max(recentS, last.durationS), earliestS), last.timeS}));
}

} // namespace

std::string Explanation::headline() const {
    const Finding& first = findings.front();
    const bool idle = first.cause == "unknown" && !hasText(standing, " at ");
    return fmt::format("{} {}", standing, idle ? first.remedy : first.evidence);
}

Strings Explanation::paragraphs() const {
    Strings text{standing};
    for (const Finding& finding : findings) {
        const std::string cost = finding.costMhz >= 1 && finding.cause != "unknown"
                                     ? fmt::format(" This costs up to {:.0f} MHz.", finding.costMhz)
                                     : "";
        text.push_back(fmt::format("{}{} {}", finding.evidence, cost, finding.remedy));
    }
    text.insert(text.end(),
                {headroom, ruledOut.empty() ? "" : fmt::format("Ruled out: {}.", join(ruledOut, ", ")), unseen});
    std::erase(text, "");
    return text;
}

Explanation explain(const Machine& machine, const Settings& settings, const Sample* recent) {
    const Situation now(machine, settings, recent);
    Explanation explanation{standingOf(now), {}, headroomOf(now), {}, ""};
    auto& findings = explanation.findings;
    for (const Rule& rule : rules) {
        if (auto finding = rule.judge(now)) {
            findings.push_back(std::move(*finding));
        } else if (rule.canSee(now)) {
            explanation.ruledOut.emplace_back(rule.subject);
        }
    }
    std::stable_sort(findings.begin(), findings.end(),
                     [](const auto& a, const auto& b) { return knownOr(a.costMhz, 0) > knownOr(b.costMhz, 0); });
    // Findings that cost no clock, or only the ladder's share of it, leave the rest of a gap unexplained.
    const bool explained = std::any_of(findings.begin(), findings.end(), [&](const Finding& finding) {
        return finding.cause != "smt-sibling" &&
               (!now.fallsShort() || (finding.cause != "active-cores" && finding.cause != "e-core"));
    });
    if (now.kind == 0 && now.reaches(now.topMhz)) {
        findings.insert(
            findings.begin(),
            {"at-top",
             machine.turbo == TurboSupport::Absent ? "That is the top: this CPU has no turbo." : "That is the top.",
             "There is no more clock to be had."});
    } else if (!explained) {
        findings.push_back(nothingFound(now));
    }
    if (machine.origin == Origin::Native && !machine.virtualMachine && !machine.sourceUsable("perf") &&
        !machine.sourceUsable("msr")) {
        explanation.unseen = "With privilege, the turbo ladder, the watts, the CPU's own limit reasons and latency "
                             "requests would show too.";
    }
    return explanation;
}

Explanation explainSpan(const Timeline& timeline, TimeSpan span) {
    const auto samples = timeline.history.within(span);
    if (samples.empty()) {
        return explain(*timeline.machine, *timeline.settings, nullptr);
    }
    // The last moment at which some CPU had been busy for a while, else the end.
    SamplePtr chosen = samples.back();
    double busyForS = 0;
    double longestS = 0;
    for (const SamplePtr& sample : samples) {
        const bool busy = std::any_of(sample->cpus.begin(), sample->cpus.end(),
                                      [](const CpuSample& cpu) { return cpu.busyPct >= 90; });
        busyForS = busy ? std::min(busyForS + sample->durationS, recentS) : 0;
        if (busy && busyForS >= longestS) {
            longestS = busyForS;
            chosen = sample;
        }
    }
    const Sample recent = meanUpTo(timeline.history, *chosen, longestS > 0 ? chosen->timeS - longestS : span.fromS);
    return explain(*timeline.machine, timeline.settingsAt(chosen->timeS), &recent);
}

const Explanation& SteadyExplanation::update(const Timeline& timeline) {
    constexpr double holdS = 1.5;
    const SamplePtr last = timeline.history.latest();
    // Samples from before the last change of load or setting would blur the two states.
    const double changedS = timeline.events.empty() || !last
                                ? TimeSpan().fromS
                                : std::min(timeline.events.back().timeS, last->timeS - last->durationS);
    const Sample recent = last ? meanUpTo(timeline.history, *last, changedS) : Sample();
    Explanation fresh = explain(*timeline.machine, *timeline.settings, &recent);
    if (shown_.findings.empty() || settings_ != timeline.settings || causesOf(fresh) == causesOf(shown_) ||
        recent.timeS - agreedAtS_ > holdS) {
        shown_ = std::move(fresh);
        settings_ = timeline.settings;
        agreedAtS_ = recent.timeS;
    }
    return shown_;
}

} // namespace turboscope
