#include "base/quantities.h"
#include "explain/rules/idle_states.h"
#include "explain/rules/rules.h"
#include "samples/active_cores.h"

#include <iterator>

namespace turboscope {
namespace {

const IdleState* firstDeepState(const Cpu& cpu) {
    const auto found = std::ranges::find_if(
        cpu.idleStates, [](const IdleState& state) { return !isShallowState(state.name) && !state.offByDefault; });
    return found == cpu.idleStates.end() ? nullptr : &*found;
}

std::string deepSleepName(const Cpu& cpu) {
    const IdleState* first = firstDeepState(cpu);
    return first == nullptr ? "deep sleep" : first->name + (first == deepestState(cpu) ? "" : " or deeper");
}

template <typename Matches>
CpuSet idleNeighboursWhere(const Situation& now, Matches matches) {
    CpuSet cpus;
    std::ranges::copy_if(now.idleNeighbours(), std::inserter(cpus, cpus.end()),
                         [&](int id) { return matches(*now.machine.find(id)); });
    return cpus;
}

template <typename Matches>
bool allIdleNeighbours(const Situation& now, Matches matches) {
    return std::ranges::all_of(now.idleNeighbours(), [&](int id) { return matches(*now.machine.find(id)); });
}

bool hasRatedLadder(const Situation& now) {
    return !now.coreKind().ladder.empty() && !now.coreKind().ladderMeasured;
}

/// What these idle CPUs take from the busy ones by counting as active: 0 if nothing, `missing` if that is not known.
double costOfAwake(const Situation& now, const CpuSet& awake) {
    if (awake.empty() || now.machine.turbo == TurboSupport::Absent || now.machine.coreCount() == 1 ||
        now.reaches(now.ceilingMhz)) {
        return 0;
    }
    if (!hasRatedLadder(now)) {
        return missing;
    }
    const double costMhz = now.coreKind().ceilingMhz(std::max(now.workingCores, 1)) -
                           now.coreKind().ceilingMhz(std::max(now.workingCores + now.coresOf(awake), 2));
    return costMhz > 0 && now.turboIsOff() ? missing : std::max(costMhz, 0.0); // It costs nothing until turbo is on.
}

/// Prices a finding about CPUs that are kept awake, and drops it if they cost nothing.
std::optional<Finding> ifItCosts(const Situation& now, const CpuSet& awake, Finding finding) {
    finding.costMhz = costOfAwake(now, awake);
    return finding.costMhz == 0 ? std::nullopt : std::optional(std::move(finding));
}

/// Where the CPU states its turbo limits, any deep state will do. Elsewhere, a deeper state may still matter.
bool isDeepEnough(const Situation& now, const Cpu& cpu, const IdleState& limit) {
    return !isShallowState(limit.name) &&
           (hasRatedLadder(now) || deepestState(cpu) == nullptr || &limit >= deepestState(cpu));
}

CpuSet heldByTheirLimit(const Situation& now) {
    return idleNeighboursWhere(now, [&](const Cpu& cpu) {
        const IdleState* limit = limitOf(now.settings, cpu);
        return limit != nullptr && firstDeepState(cpu) != nullptr && !isDeepEnough(now, cpu, *limit);
    });
}

std::optional<Finding> barrier(const Situation& now) {
    const IdleBarrier found = now.settings.idleBarrier.value_or(IdleBarrier());
    // Some CPUs have nothing deeper than C1, so that is named only for a gap.
    if (found.kind == IdleBarrierKind::None ||
        (found.kind == IdleBarrierKind::NotOffered && !(now.fallsShort() && known(now.allowedMhz)))) {
        return std::nullopt;
    }
    Finding finding = describeBarrier(found);
    finding.evidence += " An idle core then still counts as active, and can cost a busy one a turbo step.";
    return ifItCosts(now, found.kind == IdleBarrierKind::EventTimer ? heldByTheirLimit(now) : now.idleNeighbours(),
                     std::move(finding));
}

std::optional<Finding> disabledStates(const Situation& now) {
    const CpuSet held = heldByTheirLimit(now);
    if (held.empty()) {
        return std::nullopt;
    }
    const Cpu& first = *now.machine.find(*held.begin());
    const std::string& limit = limitOf(now.settings, first)->name;
    const std::string& deepest = deepestState(first)->name;
    return ifItCosts(now, held,
                     {.evidence = fmt::format("{} limited to {}, where an idle core {} as active and can cost a busy "
                                              "one a turbo step.",
                                              capitalized(now.nameWithIs(held)), limit,
                                              isShallowState(limit) ? "still counts" : "may still count"),
                      .remedy = fmt::format("Allow {}.", deepest),
                      .knob = "idle-limit",
                      .value = deepest,
                      .preset = "idle-depth"});
}

std::optional<Finding> latencyRequest(const Situation& now) {
    const CpuSet held = idleNeighboursWhere(now, [&](const Cpu& cpu) {
        return firstDeepState(cpu) != nullptr && latencyRequestUs(now.settings, cpu) < firstDeepState(cpu)->latencyUs;
    });
    if (held.empty()) {
        return std::nullopt;
    }
    const Cpu& first = *now.machine.find(*held.begin());
    Finding finding = describeLatencyRequest(now.settings, first, *firstDeepState(first));
    finding.evidence += ", so idle cores stay active.";
    return ifItCosts(now, held, std::move(finding));
}

std::optional<Finding> limitingSetting(const Situation& now) {
    for (const auto find : {barrier, disabledStates, latencyRequest}) {
        if (auto finding = find(now)) {
            return finding;
        }
    }
    return std::nullopt;
}

/// The idle CPUs that get little deep sleep, and the highest rate of wake-ups among them.
std::pair<CpuSet, double> restlessCpus(const Situation& now) {
    double wakeRate = missing;
    CpuSet awake = idleNeighboursWhere(now, [&](const Cpu& cpu) {
        const CpuSample* sample = now.fallsShort() && !now.partlyBusy ? now.recent->find(cpu.id) : nullptr;
        const bool restless = sample != nullptr && deepSleepPct(now.machine, *sample) < restfulFromPct;
        wakeRate = std::fmax(wakeRate, restless ? sample->wakeRatePerS() : missing);
        return restless;
    });
    // Where the cores are not known, these may be the working CPUs' siblings, which cannot sleep.
    if (now.machine.coreCount() == 0 && static_cast<int>(awake.size()) <= now.workingCores) {
        awake.clear();
    }
    return {std::move(awake), wakeRate};
}

/// Needs `fullySampled`. An Intel CPU may refuse the state that the OS asks for, so there only its own counters prove
/// deep sleep, or a clock that shows that it does not matter. AMD's have no such counters.
bool isProvenAsleep(const Situation& now, const Cpu& cpu) {
    const CpuSample& sample = *now.recent->find(cpu.id);
    const bool counted = std::any_of(sample.reachedPct.begin() + 1, sample.reachedPct.end(), known);
    // A core that was kept awake for only a part of the sample may still have cost the clock that is missing.
    constexpr double soundlyFromPct = 85;
    const double deepPct = deepSleepPct(now.machine, sample);
    // The states that a guest asks for say nothing of how the hardware sleeps.
    return (counted || !now.machine.virtualMachine) && deepPct >= restfulFromPct &&
           (now.getsAllThatIsAllowed() || deepPct + sample.busyPct >= soundlyFromPct) &&
           (counted || now.machine.identity.vendor == Vendor::Amd || now.reaches(now.ceilingMhz));
}

Ruling noIdleCore(const Situation& now) {
    if (const std::string setting = whatMakesIdleCpusSpin(now.settings); !setting.empty()) {
        return NotChecked(fmt::format("Let idle CPUs sleep: with {} they spin, which can pass for work.", setting));
    }
    return RuledOut("Every core of this kind in the package is working, so none could sleep.");
}

NotChecked needsResidency(const Situation& now) {
    return now.fullySampled
               ? needsRegisters(now, {"Compare the idle states: ", "turboscope-cli experiment idle-depth", "."})
               : needsLoad(now);
}

} // namespace

Ruling idleLimit(const Situation& now) {
    if (auto finding = limitingSetting(now)) {
        return *finding;
    }
    if (const auto [awake, wakeRate] = restlessCpus(now); !(wakeRate >= manyWakeUpsPerS)) {
        if (auto finding = ifItCosts(
                now, awake,
                {.evidence = fmt::format("There is little deep sleep on {}{}, so idle cores stay active.",
                                         now.nameOf(awake), known(wakeRate) ? ", despite few wake-ups" : ""),
                 .remedy = "Look for a latency request or a firmware limit on C-states; with privilege, the request's "
                           "owner is named."})) {
            return *finding;
        }
    }
    const bool allowed = allIdleNeighbours(now, [&](const Cpu& cpu) {
        return limitOf(now.settings, cpu) != nullptr && isDeepEnough(now, cpu, *limitOf(now.settings, cpu));
    });
    if (now.fullySampled && !now.hasIdleNeighbours) {
        return noIdleCore(now);
    }
    if (now.fullySampled && (allowed || now.machine.logged()) &&
        allIdleNeighbours(now, [&](const Cpu& cpu) { return isProvenAsleep(now, cpu); })) {
        return RuledOut("The idle cores spend at least {:.0f}% of the time in deep sleep.", restfulFromPct);
    }
    if (now.fullySampled && now.reaches(now.ceilingMhz) &&
        allIdleNeighbours(now, [&](const Cpu& cpu) { return limitOf(now.settings, cpu) != nullptr; })) {
        return RuledOut("The clock is as high as it can be with every idle core asleep.");
    }
    return needsResidency(now);
}

Ruling wakeUps(const Situation& now) {
    if (now.fullySampled && !now.hasIdleNeighbours) {
        return noIdleCore(now);
    }
    if (now.fullySampled && allIdleNeighbours(now, [&](const Cpu& cpu) {
            return now.recent->find(cpu.id)->wakeUpsPerS < manyWakeUpsPerS || isProvenAsleep(now, cpu);
        })) {
        return RuledOut("The idle CPUs sleep deeply, or wake fewer than {:.0f} times a second.", manyWakeUpsPerS);
    }
    if (limitingSetting(now)) {
        return now.loaded() ? NotChecked("Lift the idle limit first: it hides what wake-ups would cost.")
                            : needsLoad(now);
    }
    if (const auto [awake, wakeRate] = restlessCpus(now); wakeRate >= manyWakeUpsPerS) {
        const std::string& source = now.recent->busiestInterrupt;
        if (auto finding =
                ifItCosts(now, awake,
                          {.evidence = fmt::format("Up to {:.0f} wake-ups a second keep {} out of deep sleep{}.",
                                                   wakeRate, now.nameOf(awake),
                                                   source.empty() ? "" : "; the busiest interrupt is " + source),
                           .remedy = {"Find the source with ", "turboscope-cli wakers",
                                      "; then quiet it, or move it to the busy core."}})) {
            nameWakersOfIdleCpus(now, awake, deepSleepName(*now.machine.find(*awake.begin())), *finding);
            return *finding;
        }
    }
    return needsResidency(now);
}

bool awakeCoresAccountForGap(const Situation& now, const Finding& finding) {
    return known(finding.costMhz) ? now.reaches(now.ceilingMhz - finding.costMhz)
                                  : !(now.clockMhz < 0.99 * now.coreKind().baseMhz);
}

} // namespace turboscope
