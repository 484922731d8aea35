#include "base/quantities.h"
#include "explain/rules/firmware_rules.h"
#include "explain/rules/rules.h"
#include "machine/core_names.h"
#include "machine/cpu_models.h"
#include "machine/l3_domains.h"
#include "machine/top_clocks.h"
#include "samples/sample_mean.h"

namespace turboscope {
namespace {

const Prose rankTheCores("Rank the cores: ", "turboscope-cli experiment best-core", ".");

std::string describeWorkingCores(const Situation& now) {
    if (now.summary) {
        return "every core busy";
    }
    const std::string noun = now.machine.kinds.size() > 1 ? printable(now.coreKind().name) + " core" : "core";
    if (now.partlyBusy) {
        return fmt::format("{} partly busy", countOf(now.workingCores, noun));
    }
    const int partlyBusy = now.workingCores - now.busyCores;
    return fmt::format("{} busy{}", countOf(now.busyCores, noun),
                       partlyBusy > 0 ? fmt::format(" and {} partly busy", partlyBusy) : "");
}

/// The highest value that one of these CPUs has.
double highestOn(const Situation& now, const CpuSet& cpus, double Cpu::*field) {
    return maxOf(cpus, [&](int id) { return now.machine.find(id)->*field; });
}

/// Whether every busy CPU is known to go up to `mhz`.
bool allGoUpTo(const Situation& now, double mhz) {
    return std::ranges::all_of(now.busy, [&](int id) { return now.machine.find(id)->maxMhz >= mhz; });
}

/// Whether every online CPU of the fastest kind was seen to be nearly idle.
bool fastestKindIdles(const Situation& now) {
    bool seen = false;
    for (const Cpu& cpu : now.machine.cpus) {
        if (cpu.kind == 0 && cpu.online) {
            const CpuSample* sample = now.recent->find(cpu.id);
            if (sample == nullptr || !(sample->busyPct < workingFromPct)) {
                return false;
            }
            seen = true;
        }
    }
    return seen;
}

/// The share of max turbo that a die with V-Cache still reaches: a 7950X3D's gets about 5250 of 5700 MHz.
constexpr double cacheDieShare = 0.89;

/// The program is told to try this die while it is on the other, so here it must not be sent back.
Finding clockTradedForCache(double costMhz) {
    return {.evidence = "It runs on the die with V-Cache, whose highest clock is below the other die's.",
            .remedy = "That is by design: the die trades some clock for its cache. Only the program's own speed can "
                      "show which of the two it gains more from.",
            .costMhz = costMhz};
}

/// One sample's part of what program_rules.cpp judges over a span.
Ruling programOnSlowerKind(const Situation& now) {
    const double costMhz = highestClockMhz(now.machine, now.machine.kinds.front()) - now.top.mhz;
    if (now.programIsOnCacheDie()) {
        return clockTradedForCache(costMhz);
    }
    const Room room = now.roomOnFasterCores();
    if (room.most == 0 || !worksHard(*now.program, now.recent->programs->durationS)) {
        return RuledOut("Its work is light, or no core of a better kind has room.");
    }
    if (room.least == 0) {
        return needsLoad(now);
    }
    return Finding{.evidence = fmt::format("It runs most on {} cores, while cores of a higher clock have room.",
                                           printable(now.coreKind().name)),
                   .costMhz = costMhz};
}

/// For a Ryzen X3D, both of whose dies are listed with the faster one's top.
Ruling slowerDie(const Situation& now, const CacheDie& die) {
    const CpuSet elsewhere = without(now.busy, die.cpus);
    if (elsewhere == now.busy && !die.assumed) {
        return RuledOut("The work runs on the die without V-Cache, which has the higher clock.");
    }
    const bool mayReachTop = now.allowedMhz > cacheDieShare * now.top.mhz && now.clockMhz > now.coreKind().baseMhz;
    if ((!elsewhere.empty() && !now.programIsOnCacheDie()) || !now.fallsShort() || !mayReachTop) {
        return NotChecked(rankTheCores);
    }
    const double costMhz = now.allowedMhz - std::max(now.clockMhz, cacheDieShare * now.top.mhz);
    if (now.programIsOnCacheDie()) {
        return clockTradedForCache(costMhz);
    }
    return Finding{.evidence = fmt::format(
                       "The work {}runs on the die with V-Cache, {}, whose highest clock is below the other die's.",
                       die.assumed ? "likely " : "", now.nameOf(die.cpus)),
                   .remedy = fmt::format(
                       "Try it on {}. Games often gain more from the cache than from the clock, so compare its speed.",
                       describeCores(now.machine, without(now.machine.online(), die.cpus), CpuNumbers::Always)),
                   .costMhz = costMhz,
                   .preset = "best-core",
                   .likely = die.assumed};
}

/// The idle CPUs whose rank can be set against the busy ones'. Between an X3D's dies the ranking follows amd_x3d_mode,
/// which can put the slower die first.
CpuSet rivalsInRank(const Situation& now) {
    const CpuSet cacheDie = findCacheDie(now.machine).cpus;
    return without(now.busy, cacheDie).empty() ? intersection(now.idleNeighbours(), cacheDie)
                                               : without(now.idleNeighbours(), cacheDie);
}

std::string whyTurboLimitsAreUnknown(const Machine& machine) {
    const std::string unknown = describeUnknownModel(machine.identity);
    return unknown.empty() ? "" : ", since " + unknown;
}

NotChecked needsTurboLimits(const Situation& now) {
    if (now.coreKind().ladderMeasured && now.ladder.empty() && !now.coreKind().topIsRated) {
        return NotChecked("The measured turbo limits count only if one core reached the rated clock in them. Give that "
                          "clock with --rated-mhz, or measure them again.");
    }
    return NotChecked({"Measure the turbo limits: ", "turboscope-cli experiment turbo-ladder", "."});
}

bool coresWorkInTurns(const Situation& now) {
    return (now.partlyBusy || now.workingCores > now.busyCores) && now.clockMhz > 1.02 * now.ceilingMhz;
}

/// No turbo limit is below the base clock, and none takes much for a second core.
bool looksLikeLowerStep(const Situation& now) {
    const double lowestLikelyMhz = now.top.mhz * (now.workingCores == 2 ? 0.9 : 0.7);
    return now.workingCores > 1 && now.allowedMhz > now.top.mhz - 1 && !now.reaches(now.top.mhz) &&
           now.clockMhz > 1.01 * now.coreKind().baseMhz && now.clockMhz > lowestLikelyMhz &&
           !now.machine.virtualMachine;
}

/// Of many busy cores AMD promises only the base clock, which on a laptop is under half the rated one.
bool isUsualForManyRatedCores(const Situation& now) {
    if (!now.coreKind().topIsRated || !now.loaded() || !now.ladder.empty()) {
        return false;
    }
    const double baseMhz = knownOr(nominalMhz(now.machine, now.coreKind()), 0.4 * now.top.mhz);
    const bool many = now.summary || (now.workingCores > 1 && now.workingCores >= std::ssize(now.coresOnLadder()) / 2);
    return looksLikeLowerStep(now) || (many && now.fallsShort() && now.clockMhz > 1.01 * baseMhz);
}

bool isLowerStepLikely(const Situation& now) {
    return ((now.coreKind().ladder.empty() && looksLikeLowerStep(now)) || isUsualForManyRatedCores(now)) &&
           !firmwareNamesLimit(now);
}

} // namespace

Ruling tooManyActiveCores(const Situation& now) {
    const CoreKind& kind = now.coreKind();
    const double firstStepMhz = now.ladder.empty() ? missing : std::fmin(now.ladder.front().mhz, now.top.mhz);
    if (now.fullySampled && now.workingCores == 1) {
        return RuledOut("Only one core is working{}.",
                        now.activeCores() > 1 ? "; the other active ones are idle but awake" : "");
    }
    if (now.fullySampled && (now.ceilingMhz >= firstStepMhz || now.reaches(now.top.mhz))) {
        return RuledOut("With {}, {}.", describeWorkingCores(now),
                        now.reaches(now.top.mhz) ? fmt::format("the clock still reaches the {}", now.top.name)
                                                 : "the turbo limits still allow the highest step");
    }
    if (now.partlyBusy && (now.fallsShort() || !known(now.ceilingMhz))) {
        return NotChecked("Run a full load: so light a one may not raise the clock to any turbo limit.");
    }
    if (now.loaded() && now.turboIsOff()) {
        return NotChecked("Turn turbo on first: without it, the number of active cores costs nothing.");
    }
    Finding finding{.remedy = "That is by design: the higher steps need fewer busy cores.", .preset = "turbo-ladder"};
    if (now.ceilingMhz < firstStepMhz && !now.reaches(firstStepMhz)) {
        finding.evidence =
            fmt::format("With {}, the {} limits allow {}{}.", describeWorkingCores(now),
                        kind.ladderMeasured ? "measured turbo" : "turbo ratio", formatClock(now.ceilingMhz),
                        coresWorkInTurns(now) ? " while all of them work at once, and more while some rest" : "");
        finding.costMhz = firstStepMhz - std::max(now.ceilingMhz, now.clockMhz);
        nameWakersOfLightWork(now, finding);
        return finding;
    }
    if (isLowerStepLikely(now)) {
        finding.evidence =
            fmt::format("With {}, a lower turbo step is likely: on most CPUs the highest clock falls as more "
                        "cores work. This CPU's turbo limits are not known{}.",
                        describeWorkingCores(now), whyTurboLimitsAreUnknown(now.machine));
        finding.remedy = "Measure the turbo limits to be sure.";
        finding.likely = true;
        nameWakersOfLightWork(now, finding);
        return finding;
    }
    return now.fullySampled ? needsTurboLimits(now) : needsLoad(now);
}

/// A known step is already taken off what is allowed, so only a guessed one can account for a gap below that.
bool activeCoresAccountForGap(const Situation& /*now*/, const Finding& finding) {
    return finding.likely;
}

Ruling slowerKind(const Situation& now) {
    const Machine& machine = now.machine;
    const CoreKind& fastest = machine.kinds.front();
    const auto isFastest = [&](int id) { return machine.find(id)->kind == 0; };
    if (now.kind != 0 && now.program != nullptr) {
        return programOnSlowerKind(now);
    }
    if (now.kind != 0 && now.fullySampled && std::ranges::any_of(now.judged(), isFastest)) {
        return RuledOut("The faster {} cores are busy too.", fastest.name);
    }
    if (now.loaded() && now.kind != 0) {
        const bool free = fastestKindIdles(now);
        return Finding{
            .evidence = fmt::format("The work runs on {}, {}.", now.nameOf(now.busy),
                                    free ? fmt::format("while the faster {} cores idle", fastest.name)
                                         : fmt::format("and the {} cores are faster", fastest.name)),
            .remedy = fmt::format("Pin it to the {} cores{}.", fastest.name, free ? "" : ", if they have room for it"),
            .costMhz = highestClockMhz(machine, fastest) - now.top.mhz,
            .preset = "best-core"};
    }
    if (!now.fullySampled) {
        return needsLoad(now);
    }
    if (const CacheDie die = now.reaches(now.allowedMhz) ? CacheDie() : findCacheDie(machine); !die.cpus.empty()) {
        return slowerDie(now, die);
    }
    // A turbostat log may not tell the kinds apart, and then gives every CPU the P-cores' max turbo.
    const bool kindsAreKnown = !machine.logged() || machine.kinds.size() > 1;
    if (now.reaches(now.ceilingMhz) || (kindsAreKnown && allGoUpTo(now, 0.85 * fastest.maxMhz))) {
        return RuledOut("The work runs on the fastest kind of core.");
    }
    return machine.virtualMachine ? needsRegisters(now, rankTheCores) : NotChecked(rankTheCores);
}

/// A slower kind is judged against its own top, so only the slower die of an X3D leaves a gap to account for.
bool slowerKindAccountsForGap(const Situation& now, const Finding& /*finding*/) {
    return now.kind == 0 && now.clockMhz >= cacheDieShare * now.top.mhz;
}

Ruling unfavouredCore(const Situation& now) {
    if (now.getsAllThatIsAllowed()) {
        return RuledOut("This core reaches all that the settings and the turbo ratio limits allow it.");
    }
    Finding finding{.remedy = "Rank the cores, and pin the work to the best.", .preset = "best-core"};
    const double ownTopMhz = highestOn(now, now.busy, &Cpu::maxMhz);
    if (now.fallsShort() && ownTopMhz < now.allowedMhz - 1 && ownTopMhz < now.coreKind().maxMhz - 1 &&
        ownTopMhz >= now.coreKind().baseMhz + 2 && now.reaches(ownTopMhz) && now.clockMhz < 1.03 * ownTopMhz) {
        finding.evidence = fmt::format("Only the favoured cores reach the max turbo; {} can reach {}.",
                                       now.nameOf(now.busy), formatClock(ownTopMhz));
        finding.costMhz = now.allowedMhz - ownTopMhz;
        return finding;
    }
    // AMD's cores differ by a few percent, so their ranking accounts for no larger gap.
    CpuSet best = rivalsInRank(now);
    const double bestRank = highestOn(now, best, &Cpu::preference);
    if (highestOn(now, now.busy, &Cpu::preference) < bestRank && !now.reaches(now.allowedMhz) && !now.partlyBusy &&
        now.clockMhz > 0.92 * now.top.mhz) {
        std::erase_if(best, [&](int id) { return now.machine.find(id)->preference != bestRank; });
        finding.evidence =
            fmt::format("The firmware ranks {} above {}, so the work would likely get a higher clock there.",
                        now.nameOf(best), now.nameOf(now.busy));
        finding.likely = true;
        return finding;
    }
    // Only intel_pstate lists each core's own max turbo.
    if (now.fullySampled && !now.machine.logged() && now.machine.frequencyDriver.starts_with("intel") &&
        !known(now.discreditedMhz) && allGoUpTo(now, now.coreKind().turboMhz - 1)) {
        return RuledOut("The driver lists the max turbo for each busy core.");
    }
    return now.fullySampled ? NotChecked(rankTheCores) : needsLoad(now);
}

Ruling busySibling(const Situation& now) {
    const bool shared = static_cast<int>(now.busy.size()) > now.busyCores;
    if (shared && now.partlyBusy) {
        return NotChecked("Run a full load: partly busy threads of one core may be taking turns.");
    }
    if (shared && now.hasIdleNeighbours) {
        return Finding{
            .evidence =
                "Busy threads share a core while other cores idle: each gets the clock, but only a part of the core.",
            .remedy = "Give each thread a core of its own.",
            .preset = "affinity"};
    }
    if (!now.fullySampled) {
        return needsLoad(now);
    }
    return shared ? RuledOut("Threads share cores only because no core is free.")
                  : RuledOut("Each busy thread has a core of its own.");
}

Ruling hypervisor(const Situation& now) {
    if (!now.machine.virtualMachine && now.machine.bareMetal) {
        return RuledOut("This is no virtual machine.");
    }
    if (!now.machine.virtualMachine) {
        return NotChecked(now.machine.pasted && now.machine.platform == Platform::Linux
                              ? Prose("Run this and paste its output: ", "lscpu")
                              : "Run systemd-detect-virt there, or on FreeBSD sysctl kern.vm_guest.");
    }
    if (now.fullySampled && now.reaches(now.top.mhz)) {
        return RuledOut("This is a virtual machine, but the host grants the highest clock.");
    }
    if (!now.loaded() || now.reaches(now.top.mhz)) {
        return needsLoad(now);
    }
    const double stolenPct = meanOver(*now.recent, now.busy).stolenPct;
    return Finding{.evidence =
                       fmt::format("This is a virtual machine, so the host and its other guests decide the clock{}.",
                                   stolenPct >= 1 ? fmt::format(", and take {:.0f}% of the time", stolenPct) : ""),
                   .remedy = "Measure the turbo limits to see what the host grants.",
                   .preset = "turbo-ladder"};
}

} // namespace turboscope
