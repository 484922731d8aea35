#include "explain/explain.h"

#include "explain/program/program_rules.h"
#include "explain/rules/clock_readings.h"
#include "explain/rules/firmware_rules.h"
#include "explain/rules/reported_limits.h"
#include "explain/rules/rules.h"
#include "explain/rules/supply_context.h"
#include "explain/sleep/sleep_rules.h"
#include "machine/top_clocks.h"
#include "samples/active_cores.h"
#include "samples/sample_mean.h"

namespace turboscope {
namespace {

/// Returns the causes that were found and explain the clock.
std::vector<Cause> applyRules(const Situation& now, Explanation& explanation) {
    std::vector<Cause> explaining;
    for (const Rule& rule : rules) {
        Ruling ruling = rule.judge(now);
        if (const auto* finding = std::get_if<Finding>(&ruling);
            finding != nullptr && rule.nature != Nature::SlowsWork &&
            (!now.fallsShort() || rule.accountsForGap(now, *finding))) {
            explaining.push_back(rule.cause);
        }
        addRuling(rule.cause, rule.subject, std::move(ruling), explanation);
    }
    return explaining;
}

/// Findings come in this order.
enum class Weight { Fault, Unexplained, ByDesign, Harmless };

Weight weightOf(const Situation& now, const Finding& finding, const std::vector<Cause>& explaining) {
    const Nature nature = ruleFor(finding.cause)->nature;
    if (nature == Nature::ByDesign || finding.byDesign) {
        return Weight::ByDesign;
    }
    const bool limitsClock = finding.cause == causeNamed("frequency-cap") || finding.cause == causeNamed("turbo-off");
    const bool unpriced = !known(finding.costMhz) && (limitsClock ? !known(now.top.mhz) : now.fallsShort());
    const bool matters =
        !now.loaded() || finding.costMhz > 0 || unpriced || (now.fallsShort() && contains(explaining, finding.cause));
    return matters && nature != Nature::SlowsWork ? Weight::Fault : Weight::Harmless;
}

/// Of several faults, the one without which the clock would rise.
Cause decidingCause(const Situation& now, const std::vector<Finding>& findings, const std::vector<Cause>& explaining) {
    for (const Finding& finding : findings) {
        const bool closesGap =
            finding.cause == unknownCause ? finding.costMhz > 0 : contains(explaining, finding.cause);
        if (now.fallsShort() && known(now.allowedMhz) && closesGap) {
            return finding.cause;
        }
    }
    // These two are priced against what the others leave.
    for (const Cause cause : {causeNamed("frequency-cap"), causeNamed("turbo-off")}) {
        if (const Finding* finding = findBy(findings, &Finding::cause, cause);
            finding != nullptr && finding->costMhz > 0 && findings.front().cause != atMaxTurbo) {
            return cause;
        }
    }
    return findings.front().cause;
}

Health healthOf(const Situation& now, const Finding& deciding, const std::vector<Cause>& explaining) {
    if (!now.loaded()) {
        return Health::Unclear;
    }
    if (deciding.cause == atMaxTurbo || deciding.cause == causeNamed("active-cores")) {
        return deciding.cause == atMaxTurbo || !now.fallsShort() ? Health::Healthy : Health::Unclear;
    }
    if (now.withinSpreadOfCores() && (deciding.cause == unknownCause || deciding.cause == causeNamed("slower-core"))) {
        return Health::Unclear;
    }
    if (deciding.byDesign) {
        return Health::Healthy;
    }
    if (deciding.cause == unknownCause) {
        return deciding.costMhz > 0 && !now.partlyBusy && !hasUsualRyzenClock(now) ? Health::HeldBack : Health::Unclear;
    }
    if (deciding.cause == causeNamed("e-core") && now.programIsOnCacheDie()) {
        return Health::Healthy;
    }
    // Light work belongs on slow cores, and may have run slowly without any fault.
    const bool forcedIdle = deciding.cause == causeNamed("thermal") && mayBeForcedIdle(now.machine, *now.recent);
    const bool proven = !now.partlyBusy || forcedIdle ||
                        (contains(explaining, deciding.cause) && !deciding.likely &&
                         ruleFor(deciding.cause)->nature != Nature::Placement);
    return proven && weightOf(now, deciding, explaining) == Weight::Fault ? Health::HeldBack : Health::Unclear;
}

void conclude(const Situation& now, double ratedMhz, Explanation& explanation) {
    const std::vector<Cause> explaining = applyRules(now, explanation);
    const auto weight = [&](const Finding& finding) { return weightOf(now, finding, explaining); };
    auto& findings = explanation.findings;
    std::ranges::stable_sort(findings, {}, [&](const Finding& finding) {
        return std::tuple(weight(finding), -knownOr(finding.costMhz, 0), finding.likely);
    });
    // A program may be on a slower kind of core for a good reason, and then that kind's top is all there is.
    const bool onBestKind =
        now.kind == 0 || (now.program != nullptr && findBy(findings, &Finding::cause, causeNamed("e-core")) == nullptr);
    const bool nothingToBlame =
        explaining.empty() || (now.coreKind().topIsRated && explaining == std::vector{causeNamed("slower-core")});
    if (onBestKind && (now.reaches(now.top.mhz) || (now.nearTop() && nothingToBlame))) {
        findings.insert(findings.begin(), atHighestClock(now, ratedMhz));
    } else if (auto reported = nothingReported(now, findings)) {
        findings.insert(findings.begin(), std::move(*reported));
    } else if (!addRemarksOnPaste(now, findings) && explaining.empty()) {
        findings.insert(std::ranges::upper_bound(findings, Weight::Unexplained, {}, weight),
                        nothingFound(now, explanation));
    }
    explanation.deciding = decidingCause(now, findings, explaining);
    explanation.health = healthOf(now, *findBy(findings, &Finding::cause, explanation.deciding), explaining);
    if (now.ceilingIsLoose()) {
        for (Finding& finding : findings) {
            finding.costMhz = missing; // It was good enough to order them, but is no figure to show.
        }
    }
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
    // A very low clock or great heat under a light load is likely why the log was posted.
    const bool striking =
        mean.busyMhz < 0.5 * nominalMhz(machine, machine.kinds.back()) || mayBeForcedIdle(machine, sample);
    if (!(mean.busyPct >= (striking ? 30 : fullyBusyFromPct))) {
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
    standIn.machine.cpus.clear(); // A later table of the paste may have listed some.
    standIn.sample.cpus.clear();
    for (const int id : ids.empty() ? CpuSet{0} : ids) {
        standIn.machine.cpus.push_back({.id = id, .baseMhz = standIn.machine.kinds.front().baseMhz});
        standIn.sample.cpus.emplace_back(mean).cpu = id;
    }
    return standIn;
}

} // namespace

void addRuling(Cause cause, const char* subject, Ruling ruling, Explanation& explanation) {
    Check& check = explanation.checks.emplace_back(Check{cause, subject});
    if (auto* finding = std::get_if<Finding>(&ruling)) {
        finding->cause = cause;
        check.state = CheckState::Found;
        check.evidence = finding->evidence;
        explanation.findings.push_back(std::move(*finding));
    } else if (const auto* ruledOut = std::get_if<RuledOut>(&ruling)) {
        check.state = CheckState::RuledOut;
        check.evidence = ruledOut->evidence;
    } else {
        check.evidence = std::get<NotChecked>(ruling).step;
    }
}

Activity activityOf(const Situation& now) {
    if (now.loaded()) {
        return now.partlyBusy ? Activity::PartlyBusy : Activity::Busy;
    }
    if (now.recent == nullptr) {
        return Activity::NotSampled;
    }
    if (now.recent->cpus.empty() || now.recent->gap) {
        return Activity::Awaited;
    }
    const auto& cpus = now.recent->cpus;
    if (std::ranges::any_of(cpus, [](const CpuSample& cpu) { return !known(cpu.busyPct); })) {
        return Activity::LoadUnknown;
    }
    const bool unmeasured = std::ranges::any_of(cpus, [&](const CpuSample& cpu) {
        return cpu.busyPct >= workingFromPct || now.machine.find(cpu.cpu) == nullptr;
    });
    return unmeasured || now.program != nullptr ? Activity::Unmeasured : Activity::Idle;
}

Explanation explainSituation(const Situation& now, double ratedMhz) {
    const Machine& machine = now.machine;
    const double gapEndMhz =
        now.kind == 0 ? now.top.mhz
                      : knownOr(knownOr(ratedMhz, highestClockMhz(machine, machine.kinds.front())), now.top.mhz);
    Explanation explanation{.activity = activityOf(now),
                            .busyCores = now.summary ? 0 : now.busyCores,
                            .clockMhz = now.clockMhz,
                            .turboSteps = now.loaded() ? machine.turboSteps(*now.busy.begin(), now.clockMhz) : missing,
                            .top = now.top,
                            .gapMhz = gapToOwnTop(now) + gapEndMhz - now.top.mhz,
                            .gapEndMhz = gapEndMhz,
                            .reachableMhz = now.kind == 0 ? now.reachableMhz() : gapEndMhz,
                            .ceilingMhz = now.ceilingIsLoose() ? missing : now.reachableMhz(),
                            .activeCores = now.summary ? 0 : now.activeCores(),
                            .kindName = machine.kinds.size() > 1 ? now.coreKind().name : "",
                            .remarks = remarksOn(now),
                            .headroom = headroomOf(now),
                            .unseen = describeUnseen(now)};
    conclude(now, ratedMhz, explanation);
    for (Finding& finding : explanation.findings) {
        if (finding.cause != unknownCause || (explanation.activity == Activity::Busy && now.fallsShort())) {
            finding.evidence += supplyContextOf(now.settings, finding.cause);
        }
    }
    explanation.summary = summaryOf(now, explanation);
    return explanation;
}

std::string_view subjectOf(Cause cause) {
    if (const Rule* rule = ruleFor(cause)) {
        return rule->subject;
    }
    if (const ProgramRule* rule = findBy(programRules, &ProgramRule::cause, cause)) {
        return rule->subject;
    }
    if (const SleepRule* rule = findBy(sleepRules, &SleepRule::cause, cause)) {
        return rule->subject;
    }
    return cause == atMaxTurbo ? "nothing" : "an unknown cause";
}

std::vector<Cause> allCauses() {
    std::vector<Cause> causes{atMaxTurbo, unknownCause};
    for (const Rule& rule : rules) {
        causes.push_back(rule.cause);
    }
    return causes;
}

Explanation explain(const Machine& machine, const Settings& settings, const Sample* recent, double ratedMhz,
                    const ProgramChoice& program) {
    const auto standIn = recent != nullptr ? standInForSummary(machine, settings, *recent) : std::nullopt;
    Explanation explanation =
        explainSituation(standIn ? Situation(standIn->machine, settings, &standIn->sample, ratedMhz, true)
                                 : Situation(machine, settings, recent, ratedMhz, false, nullptr, program),
                         ratedMhz);
    explanation.judged = recent != nullptr ? *recent : Sample();
    return explanation;
}

double headlineClockMhz(const Explanation& explanation) {
    return explanation.loaded() ? explanation.clockMhz : meanOverAll(explanation.judged).busyMhz;
}

double headlineClockMhz(const Machine& machine, const Settings& settings, const Sample& sample) {
    return knownOr(Situation(machine, settings, &sample).clockMhz, meanOverAll(sample).busyMhz);
}

} // namespace turboscope
