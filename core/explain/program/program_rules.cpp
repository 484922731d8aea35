#include "explain/program/program_rules.h"

#include "base/quantities.h"
#include "machine/core_names.h"
#include "machine/top_clocks.h"

namespace turboscope {
namespace {

/// Of its running time. One of five busy threads has more.
constexpr double notableShare = 0.15;
constexpr double notableWaitPct = 10;

double shareOf(double seconds, const RunTime& time) {
    const double placedS = totalOf(time.cpus, &CpuTime::runS);
    return placedS > 0 ? std::min(seconds / placedS, 1.0) : 0;
}

/// A loss of the whole program and of its busiest thread, as far as their shares are sure.
struct JudgedLoss {
    JudgedLoss(const ProgramUse& use, const LostTime& ofAll, const LostTime& ofBusiest)
        : all(use.all.sure() ? shareOf(ofAll.leastS, use.all) : 0),
          busiest(use.all.sure() && use.busiest.sure() ? shareOf(ofBusiest.leastS, use.busiest) : 0),
          most(std::max(shareOf(ofAll.mostS, use.all),
                        shareOf((use.busiest.sure() ? ofBusiest : ofAll).mostS, use.busiest))),
          sure(use.all.sure() && use.busiest.sure()),
          excluded(use.all.sure() && use.busiest.runS > 0 && most < notableShare),
          barred((all >= notableShare && ofAll.barredS >= ofAll.leastS / 2) ||
                 (busiest >= notableShare && ofBusiest.barredS >= ofBusiest.leastS / 2)) {}

    [[nodiscard]] double least() const { return std::max(all, busiest); }
    [[nodiscard]] bool found() const { return least() >= notableShare; }
    [[nodiscard]] bool onlyBusiest() const { return all < notableShare; }

    double all;
    double busiest;
    double most;
    bool sure;
    bool excluded;
    bool barred;
};

std::string subjectOfLoss(const ProgramUse& use, bool onlyBusiest) {
    return onlyBusiest ? "The busiest thread of " + use.label() : use.label();
}

NotChecked needsEveryLoad() {
    return NotChecked("Sample every CPU: leave out --passive and --untouched.");
}

/// "7 P cores sleep". `core` is such as "P core", and `where` follows it.
std::string describeRoom(const ProgramCase& program, const BetterPlace& place, const std::string& core,
                         const std::string& where) {
    const auto idle = static_cast<std::size_t>(std::lround(knownOr(place.idleCores.value(), 0)));
    const auto sleeping = static_cast<std::size_t>(std::lround(knownOr(place.sleepingCores.value(), 0)));
    if (idle == 0) {
        return fmt::format("{}s{} {} room", core, where, program.tense("have", "had"));
    }
    if (2 * sleeping > idle) {
        return fmt::format("{}{} {}", countOf(sleeping, core), where,
                           program.tense(sleeping == 1 ? "sleeps" : "sleep", "slept"));
    }
    return fmt::format("{}{} {}", countOf(idle, core), where, program.tense(idle == 1 ? "idles" : "idle", "idled"));
}

/// A pin to fewer CPUs than it has busy threads would make them wait.
bool fitsOn(const ProgramEvidence& seen, const CoreGroup& group) {
    return runnableThreads(seen.use.all, seen.workS) < static_cast<double>(group.cpus.size()) + 0.5;
}

/// All but the remedy and the cost.
ProgramRuling awayFrom(const ProgramCase& program, const BetterPlace& place, const JudgedLoss& loss,
                       const std::string& room, Finding finding) {
    const ProgramUse& use = program.seen.use;
    const RunTime& time = loss.onlyBusiest() ? use.busiest : use.all;
    const std::string clock = describeClockOn(time, place.from.cpus);
    const Verdict verdict{fmt::format("{} {}{},", subjectOfLoss(use, loss.onlyBusiest()), program.tense("runs", "ran"),
                                      describeShareOn(time, place.from)),
                          fmt::format("{}while {}.", clock.empty() ? "" : clock + ", ", room)};
    finding.evidence =
        fmt::format("{} spends {:.0f}% of its running time on {} while there is room on {}.",
                    loss.onlyBusiest() ? "Its busiest thread" : "It",
                    100 * (loss.onlyBusiest() ? loss.busiest : loss.all), place.from.phrase, place.to.phrase);
    const bool offered = !place.to.name.empty() && fitsOn(program.seen, place.to);
    return {.ruling = std::move(finding),
            .verdict = verdict,
            .barred = loss.barred,
            .tryOn = offered ? std::optional(place.to) : std::nullopt};
}

/// For a better place that it was not found to be missing.
Ruling withoutBetterPlace(const ProgramCase& program, const BetterPlace& place, const JudgedLoss& loss) {
    const ProgramEvidence& seen = program.seen;
    if (!loss.excluded) {
        if (!loss.sure) {
            return needsMoreLooks();
        }
        return seen.hardWorkS == 0 && !seen.waitRead
                   ? NotChecked("Its work looks light, but the time that it waits for a CPU is not counted here.")
                   : needsEveryLoad();
    }
    const double awayPct = seen.use.all.pctOn(place.from.cpus);
    if (awayPct < 0.5) {
        return RuledOut("It does not run on {}.", place.from.phrase);
    }
    if (seen.hardWorkS == 0) {
        return RuledOut("Its work is light, so it loses little on {}.", place.from.phrase);
    }
    if (awayPct < 100 * notableShare) {
        return RuledOut("It runs only {:.0f}% on {}.", awayPct, place.from.phrase);
    }
    return RuledOut("It runs {:.0f}% on {}, but while it works hard there is little or no room on {}.", awayPct,
                    place.from.phrase, place.to.phrase);
}

ProgramRuling foundOnSlowerKind(const ProgramCase& program, const BetterPlace& place, const JudgedLoss& loss) {
    // Such a core also does less in each cycle.
    constexpr double leastLostShare = 0.3;
    const Machine& machine = program.machine;
    const CoreKind& better = machine.kindOf(*place.to.cpus.begin());
    const double betterMhz = highestClockMhz(machine, better);
    const double costMhz = betterMhz - highestClockMhz(machine, machine.kindOf(*place.from.cpus.begin()));
    ProgramRuling found = awayFrom(
        program, place, loss, describeRoom(program, place, printable(better.name) + " core", ""),
        {.remedy = fitsOn(program.seen, place.to)
                       ? fmt::format("Try it on the {}.", place.to.phrase)
                       : fmt::format("It has more busy threads than the {} can take, so let it use them as well.",
                                     place.to.phrase),
         .costMhz = better.topIsEstimate() ? missing : costMhz});
    found.lostShare = loss.least() * std::fmax(costMhz / betterMhz, leastLostShare);
    return found;
}

/// Where the machine has no dies with and without V-Cache that could be named.
Ruling withoutCacheDie(const Machine& machine) {
    if (machine.identity.vendor == Vendor::Intel) {
        return RuledOut("Only AMD's CPUs have V-Cache.");
    }
    if (machine.virtualMachine) {
        return needsHost();
    }
    CpuSet unread = machine.online();
    for (const L3Domain& domain : machine.l3Domains) {
        unread = known(domain.kib) || domain.cpus == machine.online() ? without(unread, domain.cpus) : unread;
    }
    if (unread.empty() && !machine.l3Domains.empty()) {
        return RuledOut("The caches show no die with V-Cache beside one without.");
    }
    return NotChecked(
        "The sizes of the L3 caches were not read. Look up whether this CPU has V-Cache on only one die.");
}

bool waitsNotably(const RunTime& time, double workS) {
    // A thread that runs for microseconds waits as long for its CPU to wake, and loses nothing by it.
    return time.waitPct() >= notableWaitPct && 100 * time.waitS >= thinEvidenceBelowPct * workS;
}

struct WhyItWaits {
    std::string clause; ///< Ends the verdict.
    std::string evidence;
    std::string remedy;
};

WhyItWaits whyItWaits(const ProgramCase& program) {
    const ProgramEvidence& seen = program.seen;
    const double threads = runnableThreads(seen.use.all, seen.workS);
    const std::size_t cpus =
        seen.heldTo && !seen.onlyBusiestHeld ? seen.heldTo->size() : program.machine.online().size();
    // A rival counts if it had its CPUs for a good part of the time that a thread of it waited.
    const double leastS = 0.2 * seen.use.all.waitS / std::max(threads, 1.0);
    const Strings rivals = seen.use.all.sure() ? seen.rivals.metFor(leastS) : Strings();
    const std::string others = fmt::format("{} ran on its CPUs too", joinWithAnd(rivals));
    if (threads > static_cast<double>(cpus) + 0.5) {
        const std::string own = fmt::format("{:.0f} busy threads for {}", threads, countOf(cpus, "CPU"));
        return {"with " + own + '.', fmt::format("It has {}{}.", own, rivals.empty() ? "" : ", and " + others),
                "Give it more CPUs, or have it start fewer threads."};
    }
    if (seen.cpusBusyPct.value() < busyFromPct && rivals.empty()) {
        return {"although its CPUs " + std::string(program.tense("are", "were")) + " often idle.",
                fmt::format("Its CPUs are only {:.0f}% busy, and no rival was seen on them.", seen.cpusBusyPct.value()),
                "A CPU quota shows as waiting too, so look at cpu.max in its cgroup."};
    }
    if (!rivals.empty()) {
        return {fmt::format("and {} CPUs with {}.", program.tense("shares its", "shared its"), rivals.front()),
                "Meanwhile " + others + '.',
                "Stop what else runs there, lower its priority with renice, or keep the two on different CPUs."};
    }
    if (!seen.use.all.sure()) {
        return {"", "It was seen too seldom to tell who else ran on its CPUs.", "Watch it for longer."};
    }
    return {"",
            fmt::format("No rival was seen on its CPUs{}{}.", seen.hidden == HiddenTasks::None ? "" : ", but ",
                        describeHiddenTasks(seen.hidden)),
            "Look for short-lived programs, for threads of its own that share a CPU, and for a quota in its cgroup's "
            "cpu.max."};
}

} // namespace

std::string describeShareOn(const RunTime& time, const CoreGroup& group) {
    const double pct = time.pctOn(group.cpus);
    return fmt::format("{} on {}", pct < 99.5 ? fmt::format(" {:.0f}%", pct) : "", group.phrase);
}

std::string describeClockOn(const RunTime& time, const CpuScope& cpus) {
    const double mhz = time.busyMhz(cpus);
    return known(mhz) ? "at " + formatClock(mhz) : "";
}

std::optional<ProgramRuling> onSlowerKind(const ProgramCase& program) {
    std::optional<ProgramRuling> answer;
    for (const BetterPlace& place : program.seen.fasterKinds) {
        const JudgedLoss loss(program.seen.use, place.all, place.busiest);
        if (loss.found()) {
            return foundOnSlowerKind(program, place, loss);
        }
        if (!answer || !loss.excluded) {
            answer = {withoutBetterPlace(program, place, loss)};
        }
    }
    return answer;
}

std::optional<ProgramRuling> awayFromCache(const ProgramCase& program) {
    // Behind any fault that costs more than the differences between cores.
    constexpr double nominalLostShare = 0.05;
    if (!program.seen.cacheDie) {
        return {{withoutCacheDie(program.machine)}};
    }
    const BetterPlace& place = *program.seen.cacheDie;
    const JudgedLoss loss(program.seen.use, place.all, place.busiest);
    if (!loss.found()) {
        return {{withoutBetterPlace(program, place, loss)}};
    }
    ProgramRuling found =
        awayFrom(program, place, loss, describeRoom(program, place, "core", " with V-Cache"),
                 {.remedy = fmt::format("That is no proven fault: some programs, such as many games, gain from the "
                                        "cache, and others from this die's higher clock. {}",
                                        fitsOn(program.seen, place.to)
                                            ? "The die with V-Cache is worth a try."
                                            : "It has more busy threads than the die with V-Cache can take."),
                  .likely = true});
    found.lostShare = nominalLostShare;
    return found;
}

std::optional<ProgramRuling> besideBusySibling(const ProgramCase& program) {
    constexpr double lostToSibling = 0.35;
    const ProgramEvidence& seen = program.seen;
    const Machine& machine = program.machine;
    const JudgedLoss loss(seen.use, seen.shared, seen.busiestShared);
    if (loss.found()) {
        const double leastS = 0.25 * seen.shared.leastS;
        Strings with = seen.siblings.metFor(leastS);
        if (seen.sharedWithItselfS >= leastS) {
            with.emplace_back("another of its own threads");
        }
        const std::string whom = with.empty() ? "other work" : joinWithAnd(with);
        const double pct = 100 * (loss.onlyBusiest() ? loss.busiest : loss.all);
        return {
            {.ruling = Finding{.evidence =
                                   fmt::format("For {:.0f}% of {} running time it shares a core with {}, while a whole "
                                               "core has room. Each gets the clock, but only a part of the core.",
                                               pct, loss.onlyBusiest() ? "its busiest thread's" : "its", whom),
                               .remedy = "Give each busy thread a core of its own.",
                               .preset = "affinity"},
             .verdict = {fmt::format("{} {} a core {:.0f}% of the time,", subjectOfLoss(seen.use, loss.onlyBusiest()),
                                     program.tense("shares", "shared"), pct),
                         fmt::format("with {}, while a whole core {} room.", whom, program.tense("has", "had"))},
             .lostShare = lostToSibling * loss.least(),
             .barred = loss.barred}};
    }
    if (machine.virtualMachine) {
        return {{needsHost()}};
    }
    if (!machine.allCpusListed ||
        std::ranges::any_of(machine.cpus, [](const Cpu& cpu) { return cpu.online && cpu.firstSibling < 0; })) {
        return {{NotChecked("It is not known which CPUs share a core.")}};
    }
    if (machine.coreCount() == machine.online().size()) {
        return {{RuledOut("No core runs two threads.")}};
    }
    if (loss.excluded) {
        return {{RuledOut("It has its cores to itself for at least {:.0f}% of the time in which a whole core has room.",
                          100 * (1 - notableShare))}};
    }
    return {{loss.sure ? NotChecked("Ask again under a full load: partly busy threads of one core may be taking turns.")
                       : needsMoreLooks()}};
}

std::optional<ProgramRuling> waitsForCpu(const ProgramCase& program) {
    const ProgramEvidence& seen = program.seen;
    const bool all = waitsNotably(seen.use.all, seen.workS);
    if (!all && !waitsNotably(seen.use.busiest, seen.workS)) {
        if (!seen.waitRead || !known(seen.use.busiest.waitS)) {
            return {{NotChecked(
                program.machine.platform == Platform::FreeBsd
                    ? "FreeBSD does not count the time spent waiting for a CPU."
                    : "The time spent waiting for a CPU was not read. It takes a kernel with CONFIG_SCHED_INFO.")}};
        }
        const double pct = seen.use.all.waitPct();
        return {{pct < notableWaitPct ? RuledOut("It waits for {}% of the time in which it wants to run.",
                                                 pct < 0.5 ? "under 1" : formatFixed(pct, 0))
                                      : RuledOut("It waits for only {:.0f} ms in each second.",
                                                 1000 * seen.use.all.waitS / seen.workS)}};
    }
    const double pct = (all ? seen.use.all : seen.use.busiest).waitPct();
    const WhyItWaits why = whyItWaits(program);
    const bool barred = seen.waited.barredS > 0 && seen.waited.barredS >= seen.waited.leastS / 2;
    const CoreGroup allCpus{"all", "All CPUs", "all CPUs", program.machine.usable()};
    return {{.ruling = Finding{.evidence = fmt::format("{} waits for {:.0f}% of the time in which it wants a CPU. {}",
                                                       all ? "It" : "Its busiest thread", pct, why.evidence),
                               .remedy = why.remedy},
             .verdict = {fmt::format("{} {} for a CPU {:.0f}% of the time{}", subjectOfLoss(seen.use, !all),
                                     program.tense("waits", "waited"), pct, why.clause.empty() ? '.' : ','),
                         why.clause},
             .lostShare = pct / 100,
             .barred = barred,
             .tryOn = barred && !seen.heldByOurPin ? std::optional(allCpus) : std::nullopt}};
}

std::optional<ProgramRuling> heldByMask(const ProgramCase& program) {
    const ProgramEvidence& seen = program.seen;
    if (!seen.heldTo) {
        return {{seen.masksRead ? Ruling(RuledOut("It may run on every CPU."))
                                : NotChecked({"Its affinity was not read. Look at it with ",
                                              fmt::format(fmt::runtime(program.machine.platform == Platform::FreeBsd
                                                                           ? "cpuset -g -p {}"
                                                                           : "taskset -acp {}"),
                                                          seen.use.id.pid)})}};
    }
    const auto group = groupOfExactly(program.machine, *seen.heldTo);
    const std::string held =
        fmt::format("{} holds {} to {}", seen.heldByOurPin ? "Turboscope's pin" : "Its affinity, or a cpuset,",
                    seen.onlyBusiestHeld ? "its busiest thread" : "it",
                    group ? fmt::format("{} ({})", group->phrase, describeCpus(group->cpus))
                          : describeCores(program.machine, *seen.heldTo, CpuNumbers::Always));
    const auto clockRulesOut = [&](Cause cause) {
        return findBy(program.clock.checks, &Check::cause, cause)->state == CheckState::RuledOut;
    };
    // On the die with V-Cache, a lower clock is the price of the cache.
    bool harmless = seen.masksRead && clockRulesOut(causeNamed("slower-core")) &&
                    (!seen.fasterKinds.empty() || seen.cacheDie || clockRulesOut(causeNamed("e-core")));
    std::optional<ProgramRuling> costliest;
    const char* keptOff = "";
    for (const auto& [judge, what] :
         {std::pair(&onSlowerKind, "cores of a higher clock"), std::pair(&waitsForCpu, "idle cores"),
          std::pair(&besideBusySibling, "idle cores"), std::pair(&awayFromCache, "the die with V-Cache")}) {
        const auto other = judge(program);
        harmless = harmless && (!other || std::holds_alternative<RuledOut>(other->ruling));
        if (other && other->barred && (!costliest || other->lostShare > costliest->lostShare)) {
            costliest = other;
            keptOff = what;
        }
    }
    if (!costliest) {
        return {{harmless ? Ruling(RuledOut("{}, where it lacks nothing.", held))
                          : NotChecked(held + ". Free it to see whether that costs anything.")}};
    }
    return {{.ruling = Finding{.evidence = fmt::format("{}, which keeps it off {}.", held, keptOff),
                               .remedy = seen.heldByOurPin ? "Undo the pin."
                                                           : "Look at what set that: taskset, a service's CPUAffinity "
                                                             "or AllowedCPUs, a container, or the program itself.",
                               .likely = std::get<Finding>(costliest->ruling).likely},
             .verdict = costliest->verdict,
             .lostShare = costliest->lostShare}};
}

} // namespace turboscope
