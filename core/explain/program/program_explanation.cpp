#include "explain/program/program_explanation.h"

#include "explain/program/program_rules.h"
#include "explain/verdict_parts.h"
#include "machine/core_names.h"

namespace turboscope {
namespace {

std::string describeUse(const ProgramExplanation& program) {
    return fmt::format("{}% of a CPU", program.cpuPct() < 0.5 ? "under 1" : formatFixed(program.cpuPct(), 0));
}

void explainSleep(ProgramExplanation& program, bool workedBefore, bool past) {
    const char* askAgain = "Ask again while it works.";
    Explanation& explanation = program.explanation;
    explanation = {
        .activity = Activity::Idle,
        .findings = {{.evidence = "Nothing can hold back a program that does not want a CPU.", .remedy = askAgain}}};
    for (const Rule& rule : rules) {
        explanation.checks.push_back({rule.cause, rule.subject, CheckState::NotChecked, askAgain});
    }
    for (const ProgramRule& rule : programRules) {
        if (ruleFor(rule.cause) == nullptr) {
            explanation.checks.push_back({rule.cause, rule.subject, CheckState::NotChecked, askAgain});
        }
    }
    program.verdict = {fmt::format("{} {}{}.", program.use.label(),
                                   program.cpuPct() < 0.5 || workedBefore ? "" : "mostly ", past ? "slept" : "sleeps"),
                       workedBefore ? "" : fmt::format("It {} {}.", past ? "used" : "uses", describeUse(program))};
    explanation.summary = program.verdict.text();
}

/// The group that has most of the time, as " 80% on P cores". Empty on a machine without groups.
std::string describePlace(const Machine& machine, const RunTime& time) {
    const std::vector<CoreGroup> groups = time.sure() ? mainGroups(machine) : std::vector<CoreGroup>();
    const auto most =
        std::ranges::max_element(groups, {}, [&](const CoreGroup& group) { return time.secondsOn(group.cpus); });
    return most == groups.end() ? "" : describeShareOn(time, *most);
}

Strings factsOnPlace(const ProgramCase& program) {
    const ProgramUse& use = program.seen.use;
    Strings facts;
    if (!use.all.sure()) {
        facts.push_back(fmt::format(
            "Where it {} rests on {}, and a finding takes {:.0f}: watch it for longer.", program.tense("runs", "ran"),
            countOf(static_cast<std::size_t>(std::max(use.all.looks(), 1.0)), "look"), fewestSureLooks));
    } else if (use.busiest.sure()) {
        std::string place = describePlace(program.machine, use.busiest);
        if (const int cpu = std::ranges::max_element(use.busiest.cpus, {}, &CpuTime::runS)->cpu;
            place.empty() && use.busiest.pctOn(CpuSet{cpu}) >= 99.5) {
            place = " on " + describeCores(program.machine, {cpu});
        }
        // The clock of a program's only thread is the program's, which is told already.
        const bool alone = use.threads == 1;
        if (const std::string clock = alone ? "" : describeClockOn(use.busiest, CpuScope::all());
            !place.empty() || !clock.empty()) {
            facts.push_back(fmt::format("{} {}{}{}{}{}.", alone ? "It" : "Its busiest thread",
                                        program.tense("runs", "ran"), place, place.empty() || clock.empty() ? "" : ",",
                                        clock.empty() ? "" : " ", clock));
        }
    }
    return facts;
}

/// Joins the machine's answers for the program's CPUs and the program's own.
class ProgramAnswers {
public:
    explicit ProgramAnswers(const ProgramCase& program) : program_(program), explanation_(program.clock) {
        if (!program.seen.use.all.sure()) {
            doubtPlacement();
        }
        for (const ProgramRule& rule : programRules) {
            if (auto answer = rule.judge(program)) {
                take(rule, std::move(*answer));
            }
        }
        doubtWhatWasNotSeen();
        rankFindings();
    }

    void conclude(ProgramExplanation& program) && {
        const Cause first = explanation_.findings.front().cause;
        if (const auto own = own_.find(first); own != own_.end()) {
            explanation_.deciding = first;
            explanation_.health = explanation_.findings.front().likely ? Health::Unclear : Health::HeldBack;
            program.verdict = own->second.verdict;
            program.verdict.misplaced = first != "competition";
        } else {
            program.verdict = onClock(program);
        }
        program.verdict.health = explanation_.health;
        program.verdict.cause = explanation_.deciding;
        for (Finding& finding : explanation_.findings) {
            if (!program.tryOn && own_.contains(finding.cause)) {
                program.tryOn = own_.at(finding.cause).tryOn;
                finding.command = program.pinCommand();
            }
        }
        explanation_.remarks = join(program.facts, " ");
        if (const double pct = program.use.all.waitPct(); known(pct) && program_.seen.waitRead) {
            program.facts.push_back(fmt::format("It {} for a CPU {}% of the time.", program_.tense("waits", "waited"),
                                                pct < 0.5 ? "under 1" : formatFixed(pct, 0)));
            explanation_.remarks = first == "competition" ? explanation_.remarks : join(program.facts, " ");
        }
        explanation_.summary = trim(program.verdict.text() + ' ' + explanation_.remarks);
        program.explanation = std::move(explanation_);
    }

private:
    void setCheck(Cause cause, CheckState state, Prose evidence) {
        Check* check = findBy(explanation_.checks, &Check::cause, cause);
        if (check == nullptr) {
            check = &explanation_.checks.emplace_back();
        }
        *check = {cause, std::string(subjectOf(cause)), state, std::move(evidence)};
        std::erase_if(explanation_.findings, [&](const Finding& finding) { return finding.cause == cause; });
    }

    void doubtPlacement() {
        for (const Rule& rule : rules) {
            if (rule.nature == Nature::Placement) {
                setCheck(rule.cause, CheckState::NotChecked, needsMoreLooks().step);
            }
        }
        for (Episode& episode : explanation_.episodes) {
            if (isMisplaced(episode)) {
                episode = {.span = episode.span,
                           .busyMhz = episode.busyMhz,
                           .evidence = needsMoreLooks().step.text(),
                           .programs = episode.programs};
            }
        }
    }

    void take(const ProgramRule& rule, ProgramRuling answer) {
        if (auto* finding = std::get_if<Finding>(&answer.ruling)) {
            finding->cause = rule.cause;
            setCheck(rule.cause, CheckState::Found, finding->evidence);
            own_.emplace(rule.cause, std::move(answer));
        } else if (const auto* open = std::get_if<NotChecked>(&answer.ruling)) {
            setCheck(rule.cause, CheckState::NotChecked, open->step);
        } else if (findBy(explanation_.episodes, &Episode::cause, rule.cause) != nullptr) {
            setCheck(rule.cause, CheckState::NotChecked,
                     "It showed in an episode, but for too little of the program's time to be judged.");
        } else {
            setCheck(rule.cause, CheckState::RuledOut, std::get<RuledOut>(answer.ruling).evidence);
        }
    }

    void doubtWhatWasNotSeen() {
        const ProgramEvidence& seen = program_.seen;
        for (Check& check : explanation_.checks) {
            if (check.state == CheckState::RuledOut && seen.unseenS > negligibleShare * seen.durationS) {
                check.state = CheckState::NotChecked;
                check.evidence = fmt::format(
                    "It is missing from {} of the samples, which keep only the busiest programs. Ask while it runs.",
                    formatDuration(seen.unseenS));
            }
        }
    }

    /// Of its speed, by a cause of the machine's; negative if that held nothing back.
    [[nodiscard]] double lostShareOf(Cause cause) const {
        constexpr double unpricedShare = 0.1;
        // A cause that is known tells more than a gap that has none.
        constexpr double mostOfUnknown = 0.06;
        Mean lost;
        for (const Episode& episode : explanation_.episodes) {
            if (episode.cause == cause && episode.health == Health::HeldBack) {
                lost.add(knownOr(episode.costMhz / (episode.busyMhz + episode.costMhz), unpricedShare),
                         episode.span.lengthS());
            }
        }
        const double share = knownOr(lost.sum() / std::fmax(explanation_.workS, lost.weight()), -1);
        return cause == unknownCause ? std::min(share, mostOfUnknown) : share;
    }

    /// The machine's findings keep their order, and the program's go before those that cost less.
    void rankFindings() {
        auto& findings = explanation_.findings;
        if (!own_.empty()) { // That nothing is wrong, or that nothing was found, is no longer true.
            std::erase_if(findings, [&](const Finding& each) {
                return each.cause == atMaxTurbo || (each.cause == unknownCause && lostShareOf(unknownCause) < 0);
            });
        }
        for (const ProgramRule& rule : programRules) {
            if (const auto own = own_.find(rule.cause); own != own_.end()) {
                const auto cheaper = std::ranges::find_if(findings, [&](const Finding& each) {
                    return (own_.contains(each.cause) ? own_.at(each.cause).lostShare : lostShareOf(each.cause)) <
                           own->second.lostShare;
                });
                findings.insert(cheaper, std::get<Finding>(own->second.ruling));
            }
        }
        if (findings.empty()) {
            findings.push_back({.evidence = "Nothing that was checked holds it back.",
                                .remedy = "The causes that were not checked say what would show more."});
        }
    }

    /// Where none of the program's own causes leads.
    Verdict onClock(const ProgramExplanation& program) {
        const std::string name = program.use.label();
        const std::string place = describePlace(program_.machine, program.use.all);
        const char* runs = program_.tense("runs", "ran");
        const auto fault = std::ranges::find_if(explanation_.findings,
                                                [&](const Finding& each) { return lostShareOf(each.cause) >= 0; });
        if (fault != explanation_.findings.end()) {
            explanation_.deciding = fault->cause;
            explanation_.health = Health::HeldBack;
            return onProgramsClock(program_.machine, explanation_, name, place, program_.past);
        }
        if (findBy(explanation_.findings, &Finding::cause, explanation_.deciding) == nullptr ||
            explanation_.health == Health::HeldBack || !program.sure) {
            explanation_.deciding = explanation_.findings.front().cause;
            explanation_.health = Health::Unclear;
        }
        if (!program.sure || !explanation_.loaded()) {
            return {fmt::format("{} {} {},", name, program_.tense("uses", "used"), describeUse(program)),
                    program.sure ? "but the clocks of its CPUs are not known."
                                 : "but was seen too seldom to tell where."};
        }
        if (explanation_.deciding == causeNamed("e-core")) { // It trades the clock for the cache.
            return {fmt::format("{} {}{},", name, runs, place), "at " + formatClock(explanation_.clockMhz) + '.'};
        }
        return onProgramsClock(program_.machine, explanation_, name, place, program_.past);
    }

    const ProgramCase& program_;
    Explanation explanation_;
    std::map<Cause, ProgramRuling> own_; ///< The program's findings.
};

} // namespace

std::string ProgramExplanation::suggestion() const {
    return tryOn ? fmt::format("Try it on {}{}?", tryOn->phrase.ends_with(" cores") ? "the " : "", tryOn->phrase) : "";
}

std::string ProgramExplanation::pinCommand() const {
    return tryOn ? fmt::format("turboscope-cli pin --pid {} --cpus {}", use.id.pid, shellQuote(tryOn->name)) : "";
}

std::optional<ProgramExplanation> explainProgram(const Timeline& timeline, TimeSpan span, ProgramId program,
                                                 double ratedMhz, bool past) {
    const auto seen = gatherEvidence(timeline, span, program);
    if (!seen) {
        return std::nullopt;
    }
    ProgramExplanation answer{.use = seen->use, .durationS = seen->durationS, .sure = seen->use.all.sure()};
    const double latestS = std::max(programsPresentS, timeline.history.within(seen->span).back()->durationS);
    const TimeSpan judged{past ? seen->span.fromS : std::max(seen->span.fromS, seen->span.toS - latestS),
                          seen->span.toS};
    const auto works = [&](const SamplePtr& sample) { return workingUse(*sample, program) != nullptr; };
    if (std::ranges::none_of(timeline.history.within(judged), works)) {
        explainSleep(answer, seen->workS > 0, past);
        return answer;
    }
    const Explanation clock = explainSpan(timeline, judged, ratedMhz, JudgedProgram{program, answer.sure});
    const ProgramCase programCase{*timeline.machine, *seen, clock, past};
    answer.facts = factsOnPlace(programCase);
    ProgramAnswers(programCase).conclude(answer);
    return answer;
}

TimeSpan recentSpanOf(const Timeline& timeline, ProgramId program) {
    constexpr double longestS = 60;
    const auto samples = timeline.history.all();
    if (samples.empty()) {
        return {};
    }
    const auto moved = std::find_if(timeline.events.rbegin(), timeline.events.rend(), [](const Event& event) {
        return event.kind == EventKind::Pin || event.kind == EventKind::Unpin;
    });
    const double movedS = moved == timeline.events.rend() ? TimeSpan().fromS : moved->timeS;
    const double nowS = samples.back()->timeS;
    TimeSpan span{nowS, nowS};
    ProgramUse sum;
    bool works = false;
    for (auto each = samples.rbegin(); each != samples.rend(); ++each) {
        const Sample& sample = **each;
        const double startS = sample.timeS - sample.durationS;
        const double reachedS = nowS - sample.timeS + sample.durationS / 2;
        const bool enough = reachedS > programsPresentS && (!works || (sum.all.sure() && sum.busiest.sure()));
        if (startS + 0.05 * sample.durationS < movedS ||
            (each != samples.rbegin() && (enough || reachedS > longestS))) {
            break;
        }
        if (const ProgramUse* use = listedUse(sample, program)) {
            sum.all.add(use->all);
            sum.busiest.add(use->busiest);
            works = works || workingUse(sample, program) != nullptr;
            span.fromS = startS;
        }
    }
    return span;
}

std::optional<ProgramId> programWorthJudging(const Timeline& timeline, TimeSpan span) {
    constexpr double leastShare = 0.6;
    std::map<ProgramId, double> runS;
    double durationS = 0;
    double busyS = 0;
    for (const SamplePtr& sample : timeline.history.within(span)) {
        if (const Programs* programs = sample->programs.get()) {
            durationS += programs->durationS;
            busyS += std::fmax(programs->busyS,
                               totalOf(programs->programs, [](const ProgramUse& use) { return use.all.runS; }));
            for (const ProgramUse& use : programs->programs) {
                runS[use.id] += use.all.runS;
            }
        }
    }
    const auto most = std::ranges::max_element(runS, {}, &decltype(runS)::value_type::second);
    const bool leads =
        most != runS.end() && most->second >= leastShare * busyS && 100 * most->second >= busyFromPct * durationS;
    return leads ? std::optional(most->first) : std::nullopt;
}

} // namespace turboscope
