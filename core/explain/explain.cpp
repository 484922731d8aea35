#include "explain/explain.h"

#include "base/quantities.h"
#include "explain/rules/rules.h"
#include "samples/active_cores.h"
#include "samples/sample_mean.h"

namespace turboscope {
namespace {

/// Returns whether some finding explains the clock.
bool applyRules(const Situation& now, Explanation& explanation) {
    bool explained = false;
    for (const Rule& rule : rules) {
        Check& check = explanation.checks.emplace_back(Check{rule.cause, rule.subject});
        Verdict verdict = rule.judge(now);
        if (auto* finding = std::get_if<Finding>(&verdict)) {
            explained = explained || (rule.lowersClock && (!now.fallsShort() || rule.accountsForGap(now, *finding)));
            finding->cause = rule.cause;
            check.state = CheckState::Found;
            check.evidence = finding->evidence;
            explanation.findings.push_back(std::move(*finding));
        } else if (const auto* ruledOut = std::get_if<RuledOut>(&verdict)) {
            check.state = CheckState::RuledOut;
            check.evidence = ruledOut->evidence;
        } else {
            check.evidence = std::get<NotChecked>(verdict).step;
        }
    }
    return explained;
}

Activity activityOf(const Situation& now) {
    if (now.recent == nullptr || now.loaded()) {
        return now.loaded() ? Activity::Busy : Activity::NotSampled;
    }
    if (now.recent->cpus.empty() || now.recent->gap) {
        return Activity::Awaited;
    }
    const auto& cpus = now.recent->cpus;
    if (std::ranges::any_of(cpus, [](const CpuSample& cpu) { return !known(cpu.busyPct); })) {
        return Activity::LoadUnknown;
    }
    const bool unmeasured = std::ranges::any_of(
        cpus, [&](const CpuSample& cpu) { return cpu.busyPct >= busyFromPct || now.machine.find(cpu.cpu) == nullptr; });
    return unmeasured ? Activity::Unmeasured : Activity::Idle;
}

/// The difference between the two clocks as they are shown, to 10 MHz. Steps of 133 MHz stay whole steps.
double roundedGap(const Situation& now) {
    const double stepMhz = now.machine.busMhz;
    const double gapMhz = now.top.mhz - now.clockMhz;
    const double inSteps = stepMhz * std::round(gapMhz / stepMhz);
    return stepMhz != 100 && std::abs(gapMhz - inSteps) < 0.1 * stepMhz
               ? std::round(inSteps)
               : 10 * (std::round(now.top.mhz / 10) - std::round(now.clockMhz / 10));
}

double gapToOwnTop(const Situation& now) {
    if (now.top.estimate) {
        return missing;
    }
    return now.reaches(now.top.mhz) ? 0 : roundedGap(now);
}

/// The busy cores that are not judged, since they are of a slower kind or in another package.
std::string describeOtherBusyCores(const Situation& now) {
    const CpuSet others = now.fullySampled ? without(now.judged, now.busy) : CpuSet();
    if (others.empty()) {
        return "";
    }
    const std::size_t kind = now.machine.find(*others.begin())->kind;
    const bool oneKind = std::ranges::all_of(others, [&](int id) { return now.machine.find(id)->kind == kind; });
    const int count = now.coresOf(others);
    return fmt::format(
        " {}{} {} busy too, at {}.",
        countOf(count, oneKind && kind != now.kind ? now.machine.kinds[kind].name + " core" : "other core"),
        oneKind && kind == now.kind ? " on another package" : "", count == 1 ? "is" : "are",
        formatClock(meanOver(*now.recent, others).busyMhz));
}

std::string whatRuns(const Situation& now) {
    if (now.summary) {
        return now.partlyBusy ? "The machine is partly busy, and on average its cores run"
                              : "Every core is busy, and on average they run";
    }
    if (now.partlyBusy) {
        return now.busy.size() == 1 ? "One CPU is partly busy, and runs"
                                    : fmt::format("{} CPUs are partly busy, and run", now.busy.size());
    }
    const std::string kind = now.machine.kinds.size() > 1 ? now.coreKind().name + ' ' : "";
    if (now.machine.logged() && !now.machine.allCpusListed) {
        return now.busyCores == 1 ? fmt::format("The one busy {}core that is listed runs", kind)
                                  : fmt::format("The {} busy {}cores that are listed run", now.busyCores, kind);
    }
    return now.busyCores == 1 ? fmt::format("The busy {}core runs", kind)
                              : fmt::format("{} busy {}cores run", now.busyCores, kind);
}

std::string summaryOf(const Situation& now) {
    switch (activityOf(now)) {
    case Activity::NotSampled: return "Judged from the settings alone.";
    case Activity::Awaited: return "There is no sample yet.";
    case Activity::LoadUnknown: return "It is not known whether any core is busy, so only the settings are judged.";
    case Activity::Unmeasured: return "The clocks of single cores are not known, so only the settings are judged.";
    case Activity::Idle: return "No core is busy.";
    case Activity::Busy: break;
    }
    const std::string runs = fmt::format("{} at {}", whatRuns(now), formatClock(now.clockMhz));
    const double gapMhz = gapToOwnTop(now);
    return runs +
           (gapMhz > 0 ? fmt::format(", {:.0f} MHz below the {} of {}.", gapMhz, now.top.name, formatClock(now.top.mhz))
                       : ".") +
           describeOtherBusyCores(now);
}

std::string headroomOf(const Situation& now) {
    if (!now.loaded() || !known(now.top.mhz) || now.reaches(now.top.mhz)) {
        return "";
    }
    const std::string top = formatClock(now.top.mhz) + (now.top.origin.empty() ? "" : " (from " + now.top.origin + ')');
    if (now.top.estimate) {
        return fmt::format("The max turbo of {} is only the kernel's estimate, which is often above the rated clock.",
                           top);
    }
    double nextMhz = now.top.mhz;
    for (const TurboStep& step : now.coreKind().ladder) {
        nextMhz = now.reaches(step.mhz) ? nextMhz : std::min(nextMhz, step.mhz);
    }
    const auto gainPct = [&](double mhz) { return 100 * (mhz / now.clockMhz - 1); };
    const std::string topGain =
        fmt::format("{} of {} could give at most {:.1f}% more speed.", now.top.name, top, gainPct(now.top.mhz));
    return nextMhz == now.top.mhz || now.turboIsOff()
               ? "The " + topGain
               : fmt::format("The next step, {}, could give at most {:.1f}% more speed; the {}", formatClock(nextMhz),
                             gainPct(nextMhz), topGain);
}

Explanation explainSituation(const Situation& now, const Sample* recent, double ratedMhz) {
    const Machine& machine = now.machine;
    const double gapEndMhz =
        now.kind == 0 ? now.top.mhz : knownOr(knownOr(ratedMhz, machine.kinds.front().turboMhz), now.top.mhz);
    Explanation explanation{.activity = activityOf(now),
                            .busyCores = now.busyCores,
                            .clockMhz = now.clockMhz,
                            .turboSteps = now.loaded() ? machine.turboSteps(*now.busy.begin(), now.clockMhz) : missing,
                            .judged = recent != nullptr ? *recent : Sample(),
                            .top = now.top,
                            .gapMhz = gapToOwnTop(now) + gapEndMhz - now.top.mhz,
                            .gapEndMhz = gapEndMhz,
                            .activeCores = now.activeCores,
                            .summary = summaryOf(now),
                            .headroom = headroomOf(now),
                            .unseen = describeUnseen(now)};
    explanation.kindName = machine.kinds.size() > 1 ? now.coreKind().name : "";
    const bool explained = applyRules(now, explanation);
    auto& findings = explanation.findings;
    std::ranges::stable_sort(findings, [](const Finding& a, const Finding& b) {
        return std::pair(knownOr(a.costMhz, 0), !a.likely) > std::pair(knownOr(b.costMhz, 0), !b.likely);
    });
    if (now.top.estimate) {
        for (Finding& finding : findings) {
            finding.costMhz = missing; // It was good enough to order them, but is no figure to show.
        }
    }
    if (now.kind == 0 && (now.reaches(now.top.mhz) || (now.nearEstimatedTop() && !explained))) {
        findings.insert(findings.begin(), atHighestClock(now, ratedMhz));
    } else if (!explained) {
        // A setting that costs this work nothing comes after the admission that its gap is unexplained.
        const auto harmless = std::ranges::find_if(findings, [&](const Finding& finding) {
            return (finding.cause == causeNamed("frequency-cap") || finding.cause == causeNamed("turbo-off")) &&
                   !known(finding.costMhz) && !now.top.estimate;
        });
        findings.insert(harmless, nothingFound(now, explanation));
    }
    return explanation;
}

/// A log with only the whole machine's figures, recast so that the rules for busy CPUs can judge it.
struct SummaryStandIn {
    Machine machine;
    Sample sample;
};

/// Nothing unless the sample is a summary, and so busy that every core must have been at work.
std::optional<SummaryStandIn> standInForSummary(const Machine& machine, const Settings& settings,
                                                const Sample& sample) {
    if (sample.cpus.size() != 1 || sample.cpus.front().cpu >= 0 || !known(sample.cpus.front().busyMhz)) {
        return std::nullopt;
    }
    const CpuSample& mean = sample.cpus.front();
    if (!(mean.busyPct >= fullyBusyFromPct) && !isSlowUnderLightLoad(machine, machine.kinds.back(), mean)) {
        return std::nullopt;
    }
    SummaryStandIn standIn{machine, sample};
    if (machine.kinds.size() > 1) {
        standIn.machine.kinds = {CoreKind()}; // The mean mixes the kinds, so no turbo limit bounds it.
    }
    CpuSet ids;
    for (const PolicySettings& policy : settings.policies) {
        ids.insert(policy.cpus.begin(), policy.cpus.end());
    }
    standIn.sample.cpus.clear();
    for (const int id : ids.empty() ? CpuSet{0} : ids) {
        standIn.machine.cpus.push_back({.id = id, .baseMhz = standIn.machine.kinds.front().baseMhz});
        standIn.sample.cpus.emplace_back(mean).cpu = id;
    }
    return standIn;
}

} // namespace

std::vector<Cause> allCauses() {
    std::vector<Cause> causes{atMaxTurbo, unknownCause};
    for (const Rule& rule : rules) {
        causes.push_back(rule.cause);
    }
    return causes;
}

Explanation explain(const Machine& machine, const Settings& settings, const Sample* recent, double ratedMhz) {
    if (const auto standIn = recent != nullptr ? standInForSummary(machine, settings, *recent) : std::nullopt) {
        Explanation explanation =
            explainSituation(Situation(standIn->machine, settings, &standIn->sample, ratedMhz, true), recent, ratedMhz);
        explanation.busyCores = explanation.activeCores = 0; // A summary does not count them.
        return explanation;
    }
    return explainSituation(Situation(machine, settings, recent, ratedMhz), recent, ratedMhz);
}

double headlineClockMhz(const Explanation& explanation) {
    return explanation.activity == Activity::Busy ? explanation.clockMhz : meanOverAll(explanation.judged).busyMhz;
}

double headlineClockMhz(const Machine& machine, const Settings& settings, const Sample& sample) {
    return knownOr(Situation(machine, settings, &sample).clockMhz, meanOverAll(sample).busyMhz);
}

std::optional<int> headlineActiveCores(const Machine& machine, const std::vector<CpuSet>& cores,
                                       const Explanation& explanation) {
    const Sample& sample = explanation.judged;
    if (sample.cpus.empty() || sample.gap || explanation.activity == Activity::LoadUnknown) {
        return std::nullopt;
    }
    return countActiveCores(machine, sample, cores);
}

} // namespace turboscope
