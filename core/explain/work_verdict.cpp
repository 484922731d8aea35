#include "explain/verdict_parts.h"

#include "explain/onset.h"
#include "explain/rules/rules.h"

namespace turboscope {
namespace {

/// The work that a verdict is about, now or over some episodes.
struct JudgedWork : Telling {
    Episode mean;        ///< Its span is not used.
    int cores = 0;       ///< 0 where they were not counted, or changed on the way.
    std::string program; ///< Its name, where the work is one program's.
    std::string place;   ///< Where that program runs.

    [[nodiscard]] std::string clock() const { return formatClock(mean.busyMhz); }
    [[nodiscard]] const char* likely() const { return mean.likely ? "likely " : ""; }
    [[nodiscard]] const char* them() const { return cores > 1 ? "them" : "it"; }
    [[nodiscard]] const char* they() const { return cores > 1 ? "they" : "it"; }
    [[nodiscard]] const char* run() const { return tense(cores > 1 ? "run" : "runs", "ran"); }
    /// "one core", "8 P cores" or "the work".
    [[nodiscard]] std::string who() const {
        const std::string noun = mean.kindName.empty() ? "core" : printable(mean.kindName) + " core";
        if (cores == 0) {
            return program.empty() ? "the work" : program;
        }
        return cores == 1 ? "one " + noun : countOf(cores, noun);
    }
    /// At the start of a sentence, where a program's name stays as it is.
    [[nodiscard]] std::string subject() const { return program.empty() ? capitalized(who()) : program; }
};

JudgedWork presentWork(const Explanation& explanation) {
    const Finding* own = findBy(explanation.findings, &Finding::cause, explanation.deciding);
    const Finding& deciding = own != nullptr ? *own : explanation.findings.front();
    JudgedWork work;
    work.mean = {.cause = deciding.cause,
                 .health = explanation.health,
                 .busyMhz = explanation.clockMhz,
                 .likely = deciding.likely,
                 .limit = deciding.limit,
                 .ceilingMhz = explanation.ceilingMhz,
                 .kindName = explanation.kindName,
                 .limitName = deciding.limitName};
    work.cores = explanation.busyCores;
    return work;
}

/// The episodes that one cause held back. They keep only the limit and the kind of core that they all share.
JudgedWork workHeldBackBy(const Explanation& explanation, Cause cause) {
    JudgedWork work;
    work.seconds = 0;
    Mean clockMhz;
    double ceilingMegacycles = 0;
    for (const Episode& episode : explanation.episodes) {
        if (episode.cause != cause || episode.health != Health::HeldBack) {
            continue;
        }
        work.mean = work.seconds == 0 ? episode : work.mean;
        work.mean.likely = work.mean.likely || episode.likely;
        work.mean.limit = work.mean.limit == episode.limit ? episode.limit : missing;
        work.mean.limitName = work.mean.limitName == episode.limitName ? episode.limitName : "";
        work.mean.kindName = work.mean.kindName == episode.kindName ? episode.kindName : "";
        work.seconds += episode.span.lengthS();
        clockMhz.add(episode.busyMhz, episode.span.lengthS());
        ceilingMegacycles += episode.ceilingMhz * episode.span.lengthS();
    }
    work.mean.busyMhz = explanation.episodes.size() == 1 ? explanation.clockMhz : clockMhz.value();
    work.mean.ceilingMhz = ceilingMegacycles / work.seconds;
    return work;
}

/// What the costliest fault held back; without one, all the work. A thread's moments on a slower core are no news.
JudgedWork pastWork(const Explanation& explanation) {
    std::optional<JudgedWork> costliest;
    const auto lostMegacycles = [](const JudgedWork& work) {
        return (work.mean.ceilingMhz - work.mean.busyMhz) * work.seconds;
    };
    for (const Finding& finding : explanation.findings) {
        const JudgedWork held = workHeldBackBy(explanation, finding.cause);
        const bool counts = held.seconds > (isMisplaced(held.mean) ? negligibleShare * explanation.workS : 0);
        // Where the limit is not known, the findings' own order decides.
        if (counts &&
            (!costliest || (!isMisplaced(costliest->mean) && lostMegacycles(held) > lostMegacycles(*costliest)))) {
            costliest = held;
        }
    }
    if (costliest) {
        return *costliest;
    }
    JudgedWork work = presentWork(explanation);
    work.seconds = explanation.workS;
    work.cores = 0;
    if (isMisplaced(work.mean) && explanation.episodes.size() > 1) {
        const Episode& longest = *std::ranges::max_element(explanation.episodes, {},
                                                           [](const Episode& each) { return each.span.lengthS(); });
        work.mean.cause = longest.cause;
        work.mean.health = longest.health;
        work.mean.likely = longest.likely;
    }
    return work;
}

Verdict onSlowerCores(const Machine& machine, const Explanation& explanation, const JudgedWork& work) {
    const std::string fastest = printable(machine.kinds.front().name);
    const std::string runs = fmt::format("{} {}{}", work.program.empty() ? "The work" : work.program, work.likely(),
                                         work.tense("runs", "ran"));
    if (work.mean.cause == causeNamed("slower-core")) {
        return {fmt::format("{} on a less favoured core{},", runs, work.duration()), "at " + work.clock() + '.'};
    }
    if (machine.kinds.size() == 1) {
        return {fmt::format("{} on the die with V-Cache{},", runs, work.duration()),
                fmt::format("at {}; the other die reaches a higher clock.", work.clock())};
    }
    const std::string kind = work.mean.kindName.empty() ? "slower" : printable(work.mean.kindName);
    const bool topIsKnown = explanation.gapEndMhz > work.mean.busyMhz && !machine.kinds.front().topIsEstimate();
    const std::string others = topIsKnown
                                   ? fmt::format("{} cores reach {}", fastest, formatClock(explanation.gapEndMhz))
                                   : fastest + " cores are faster";
    if (work.cores > 0 && work.mean.busyMhz >= 0.99 * work.mean.ceilingMhz) {
        return {fmt::format("{} {} at full speed,", work.subject(), work.run()),
                fmt::format("{}, but {}.", work.clock(), others)};
    }
    return {fmt::format("{} on {} cores{},", runs, kind, work.duration()),
            fmt::format("at {}; {}.", work.clock(), others)};
}

Verdict onHeldBackWork(const JudgedWork& work) {
    const double gapMhz = roundedClockGap(work.mean.ceilingMhz - work.mean.busyMhz);
    const std::string gap =
        gapMhz > 0 ? fmt::format("{} below what {} may reach.", formatClockGap(gapMhz), work.they()) : "";
    const char* stop = gap.empty() ? "." : ",";
    if (work.mean.cause == causeNamed("turbo-off")) {
        return {fmt::format("Turbo {} {}off{},", work.tense("is", "was"), work.likely(), work.duration()),
                std::string(trim(fmt::format("so {} {} at {}{} {}", work.who(), work.run(), work.clock(), stop, gap)))};
    }
    return {fmt::format("{} {}{} {} at {}{}{}",
                        capitalized(agentOf(work.mean.cause, work.mean.limit, work.mean.limitName)), work.likely(),
                        work.tense("holds", "held"), work.who(), work.clock(), work.duration(), stop),
            gap};
}

Verdict onHealthyWork(const Explanation& explanation, const JudgedWork& work) {
    if (!work.mean.limitName.empty()) {
        return {fmt::format("{} {}{} at {}{},", work.subject(), work.run(), work.place, work.clock(), work.duration()),
                fmt::format("which is usual: the {} {}{} the clock.", work.mean.limitName, work.likely(),
                            work.tense("sets", "set"))};
    }
    std::string why = fmt::format(", the {}", explanation.top.name);
    if ((work.past() || !work.program.empty()) && explanation.episodes.size() > 1) {
        why = " on average";
    } else if (work.mean.cause == causeNamed("active-cores")) {
        why = work.cores > 1 && explanation.activeCores <= work.cores
                  ? fmt::format(", the limit with {} cores busy", work.cores)
                  : ", the limit with so many cores awake";
    } else if (explanation.top.estimate) {
        why = fmt::format(", near the estimated {}", explanation.top.name);
    } else if (explanation.gapMhz > 0 && work.mean.busyMhz < 0.99 * explanation.top.mhz) {
        why = fmt::format(", near the {}", explanation.top.name);
    } else if (work.mean.busyMhz > 1.01 * explanation.top.mhz) {
        why = fmt::format(", above the {}", explanation.top.name);
    }
    return {fmt::format("{} {}{}{} at full speed{},", work.subject(), work.likely(), work.run(), work.place,
                        work.duration()),
            work.clock() + why + '.'};
}

Verdict onUnclearWork(const Explanation& explanation, const JudgedWork& work) {
    const bool light = explanation.activity == Activity::PartlyBusy;
    const std::string runs = fmt::format("{} {}{} at {}{}", work.subject(), work.run(), work.place, work.clock(),
                                         work.past() ? work.duration() : "");
    const std::string lead = runs + (light ? ", partly busy." : ".");
    if (work.mean.cause == causeNamed("hypervisor")) {
        return {lead, "In a virtual machine, the host decides the clock."};
    }
    if (const Finding* suspect = firstSuspect(explanation)) {
        return {lead, fmt::format("{} may {} {} back.", capitalized(agentOf(suspect->cause, suspect->limit)),
                                  work.tense("hold", "have held"), work.them())};
    }
    if (work.mean.cause == causeNamed("active-cores") && explanation.episodes.size() < 2) {
        return {lead, "That is likely the turbo step for so many cores."};
    }
    if (light && !(work.mean.busyMhz >= 0.99 * work.mean.ceilingMhz)) {
        return {lead, "So light a load may not raise the clock."};
    }
    const bool ratingIsKnown = known(explanation.top.mhz) && !explanation.top.estimate;
    return {lead, ratingIsKnown ? "No fault was found." : "No fault was found, but the rated clock is not known."};
}

/// The cores of one kind in one package are judged, and the verdict must not pass over the other busy ones.
std::string describeOtherBusyCores(const Machine& machine, const Explanation& explanation) {
    std::vector<Mean> clocksMhz(machine.kinds.size());
    std::vector<CpuSet> cores(machine.kinds.size());
    for (const CpuSample& cpu : explanation.judged.cpus) {
        if (const Cpu* place = cpu.busyPct >= busyFromPct && known(cpu.busyMhz) ? machine.find(cpu.cpu) : nullptr) {
            clocksMhz[place->kind].add(cpu.busyMhz);
            cores[place->kind].insert(place->firstSibling < 0 ? cpu.cpu : place->firstSibling);
        }
    }
    std::string text;
    for (std::size_t kind = 0; kind < machine.kinds.size(); ++kind) {
        const std::string& name = machine.kinds[kind].name;
        const int count = static_cast<int>(cores[kind].size());
        if (machine.kinds.size() > 1 && name != explanation.kindName && count > 0) {
            text += fmt::format(" {} {} at {}.", countOf(count, printable(name) + " core"), count == 1 ? "runs" : "run",
                                formatClock(clocksMhz[kind].value()));
        } else if (const int more = count - explanation.busyCores; more > 0 && explanation.busyCores > 0) {
            text += fmt::format(" That is in one package; {} more {} busy elsewhere.", more, more == 1 ? "is" : "are");
        }
    }
    return text;
}

/// Where a second fault has a part in the gap, the first must not get the blame for all of it.
std::string describeSecondFault(const Explanation& explanation, const JudgedWork& work) {
    const double gapMhz = work.mean.ceilingMhz - work.mean.busyMhz;
    for (const Finding& finding : explanation.findings) {
        const Rule* rule = ruleFor(finding.cause);
        const bool meanwhile = !work.past() || explanation.episodes.size() == 1;
        if (meanwhile && finding.cause != work.mean.cause && rule != nullptr && rule->nature == Nature::Setting &&
            !finding.likely && finding.costMhz > 0 && finding.costMhz < gapMhz) {
            return fmt::format(" {} {} {} of that.", capitalized(subjectOf(finding.cause)), work.tense("costs", "cost"),
                               formatClockGap(finding.costMhz));
        }
    }
    return "";
}

Verdict onWork(const Machine& machine, const Explanation& explanation, const JudgedWork& work) {
    if (work.mean.health == Health::Healthy) {
        return onHealthyWork(explanation, work);
    }
    if (work.mean.health == Health::Unclear) {
        return onUnclearWork(explanation, work);
    }
    return isMisplaced(work.mean) ? onSlowerCores(machine, explanation, work) : onHeldBackWork(work);
}

} // namespace

Verdict onMachinesWork(const Machine& machine, const Explanation& explanation) {
    const JudgedWork work = known(explanation.spanS) ? pastWork(explanation) : presentWork(explanation);
    Verdict verdict = onWork(machine, explanation, work);
    const std::string second =
        work.mean.health == Health::HeldBack && !isMisplaced(work.mean) ? describeSecondFault(explanation, work) : "";
    verdict.rest =
        trim(verdict.rest + (second.empty() && !work.past() ? describeOtherBusyCores(machine, explanation) : second));
    if (work.mean.health != Health::Healthy) {
        verdict.rest = std::string(trim(verdict.rest + ' ' + describeOnsetOf(explanation, work.mean.cause)));
    }
    verdict.cause = work.mean.cause;
    verdict.misplaced = isMisplaced(work.mean);
    verdict.health = work.mean.health;
    return verdict;
}

Verdict onProgramsClock(const Machine& machine, const Explanation& explanation, const std::string& name,
                        const std::string& place, bool past) {
    const bool heldBack = explanation.health == Health::HeldBack;
    JudgedWork work = heldBack ? workHeldBackBy(explanation, explanation.deciding) : presentWork(explanation);
    work.seconds = heldBack ? work.seconds : explanation.workS;
    // A fault that is over is told in the past even in a verdict on the present.
    if (!past && (!heldBack || explanation.episodes.back().cause == explanation.deciding)) {
        work.seconds = missing;
    }
    work.cores = 0;
    work.program = name;
    work.place = place;
    return onWork(machine, explanation, work);
}

} // namespace turboscope
