#include "base/quantities.h"
#include "explain/rules/idle_states.h"
#include "explain/sleep/sleep_rules.h"
#include "samples/sample_mean.h"

namespace turboscope {
namespace {

/// The deepest package state that cores in this state allow. Names mislead, as C3_ACPI may be C10, so this goes by the
/// MWAIT hint, whose high digit counts C1, C3, C6, C7, C8, C9 and C10. `missing` where that is not known.
double packageDepthAllowedBy(const SleepSituation& now, const IdleState& state) {
    constexpr std::array depths{0, 3, 6, 7, 8, 9, 10};
    constexpr std::string_view mark = "MWAIT 0x";
    const std::size_t at = state.description.find(mark);
    const auto hint = at == std::string::npos || now.machine.identity.vendor == Vendor::Amd
                          ? std::nullopt
                          : parseUnsigned(state.description.substr(at + mark.size(), 2), 16);
    if (hint && *hint >> 4U < depths.size()) {
        return depths.at(*hint >> 4U);
    }
    if (isShallowState(state.name)) {
        return 0;
    }
    // ACPI's names end at C3, so a higher one is intel_idle's, which means what it says.
    const double named = state.name.starts_with('C')
                             ? parseNumber(state.name.substr(1, state.name.find_first_not_of("0123456789", 1) - 1))
                             : missing;
    return named >= 6 ? named : missing;
}

/// As the hardware counted it; 0 where it did not.
double shareFromC6Pct(const SleepSituation& now) {
    const CpuSample mean = now.recent != nullptr ? meanOverAll(*now.recent) : CpuSample();
    return knownOr(mean.reachedPct.at(2), 0) + knownOr(mean.reachedPct.at(3), 0);
}

/// Cores in C6 allow PC6, so a package that stops above that is not waiting for them.
bool coresAllowMore(const SleepSituation& now) {
    return now.packageRests() && now.depth.package.deepest < 6 && shareFromC6Pct(now) >= sleepsWellFromPct;
}

/// Drops a limit that leaves the package all that is wanted of it.
std::optional<Finding> ifItCostsSleep(const SleepSituation& now, const IdleState& deepestLeft, Finding finding) {
    finding.limit = packageDepthAllowedBy(now, deepestLeft);
    finding.limit = !known(finding.limit) && coresAllowMore(now) ? 6 : finding.limit;
    return finding.limit >= now.wantedDepth ? std::nullopt : std::optional(std::move(finding));
}

std::optional<Finding> barredAtBoot(const SleepSituation& now) {
    const IdleBarrier barrier = now.settings.idleBarrier.value_or(IdleBarrier());
    // Some CPUs have nothing deeper than C1. One that counts its package's sleep has.
    if (barrier.kind == IdleBarrierKind::None ||
        (barrier.kind == IdleBarrierKind::NotOffered && !(now.depth.package.totalPct < reachedFromPct))) {
        return std::nullopt;
    }
    Finding finding = describeBarrier(barrier);
    finding.limit = barrier.kind == IdleBarrierKind::EventTimer ? missing : 0; // That one leaves ACPI's type 2.
    return finding;
}

std::optional<Finding> switchedOffStates(const SleepSituation& now) {
    CpuSet held;
    const Cpu* lowest = nullptr;
    const auto placeOf = [&](const Cpu& cpu) { return limitOf(now.settings, cpu) - cpu.idleStates.data(); };
    for (const Cpu& cpu : now.machine.cpus) {
        const IdleState* limit = cpu.online ? limitOf(now.settings, cpu) : nullptr;
        if (limit != nullptr && deepestState(cpu) != nullptr && limit < deepestState(cpu)) {
            held.insert(cpu.id);
            lowest = lowest == nullptr || placeOf(cpu) < placeOf(*lowest) ? &cpu : lowest;
        }
    }
    if (lowest == nullptr) {
        return std::nullopt;
    }
    const IdleState& limit = *limitOf(now.settings, *lowest);
    const std::string& deepest = deepestState(*lowest)->name;
    return ifItCostsSleep(now, limit,
                          {.evidence = fmt::format("{} limited to {}, although {} is offered.",
                                                   capitalized(now.nameWithIs(held)), limit.name, deepest),
                           .remedy = fmt::format("Allow {}.", deepest),
                           .knob = "idle-limit",
                           .value = deepest});
}

std::optional<Finding> barredByLatency(const SleepSituation& now) {
    for (const Cpu& cpu : now.machine.cpus) {
        const auto barred = std::ranges::find_if(cpu.idleStates, [&](const IdleState& state) {
            return !state.offByDefault && latencyRequestUs(now.settings, cpu) < state.latencyUs;
        });
        if (cpu.online && barred != cpu.idleStates.end() && barred != cpu.idleStates.begin()) {
            Finding finding = describeLatencyRequest(now.settings, cpu, *barred);
            finding.evidence += '.';
            if (auto costly = ifItCostsSleep(now, *(barred - 1), std::move(finding))) {
                return costly;
            }
        }
    }
    // A log gives the request, but not the latency of each state.
    constexpr double barsDeepStatesBelowUs = 1000;
    if (now.settings.latencyLimitUs < barsDeepStatesBelowUs && now.depth.coresPct < restfulFromPct) {
        return Finding{
            .evidence = fmt::format(
                "A program or driver asks for a wake-up latency of {:.0f} µs, which keeps the cores out of deep sleep.",
                now.settings.latencyLimitUs),
            .remedy = {"Stop whatever holds that request. This names it: ", "sudo fuser -v /dev/cpu_dma_latency"},
            .limit = 0};
    }
    return std::nullopt;
}

/// The mean sleep is then over 5 ms, which is several times what any state needs to be worth entering.
constexpr double fewWakeUpsPerS = 200;

/// Of one CPU. A summary holds the sum over a number of CPUs that it may not give, and then this is an upper bound.
double typicalWakeRatePerS(const SleepSituation& now) {
    const auto& cpus = now.recent->cpus;
    const bool summary = cpus.size() == 1 && cpus.front().cpu < 0;
    return averageOf(cpus, &CpuSample::wakeRatePerS) /
           static_cast<double>(summary ? std::max<std::size_t>(now.machine.cpus.size(), 1) : 1);
}

/// The deepest state in which the CPUs spend much of their time. A log may leave that column out.
std::optional<IdleState> mostUsedState(const SleepSituation& now) {
    const CpuSample mean = meanOverAll(*now.recent);
    for (std::size_t i = std::min(now.machine.idleStates.size(), maxIdleStates); i-- > 0;) {
        if (mean.statePct.at(i) >= restfulFromPct) {
            const std::string& name = now.machine.idleStates[i];
            const IdleState* listed = now.machine.cpus.empty()
                                          ? nullptr
                                          : findBy(now.machine.cpus.front().idleStates, &IdleState::name, name);
            return listed != nullptr ? *listed : IdleState{name};
        }
    }
    return std::nullopt;
}

std::optional<Finding> unusedDeepestState(const SleepSituation& now) {
    if (now.recent == nullptr || now.recent->cpus.empty() || now.machine.virtualMachine) {
        return std::nullopt;
    }
    const auto& cpus = now.recent->cpus;
    const std::string deepest = now.deepestStateName(cpus.front());
    const double wakeRate = typicalWakeRatePerS(now);
    const std::optional<IdleState> used = mostUsedState(now);
    if (!used || !(wakeRate < fewWakeUpsPerS) || isShallowState(deepest) ||
        !std::ranges::all_of(cpus, [&](const CpuSample& cpu) { return now.deepestRequestedPct(cpu) < usedFromPct; })) {
        return std::nullopt;
    }
    const double idlePct = 100 - now.depth.busyPct;
    Finding finding{
        .evidence = fmt::format("{} is offered, but CPUs that {}wake {} {:.0f} times a second never enter it.",
                                printable(deepest),
                                known(idlePct) ? fmt::format("are {:.0f}% idle and ", std::floor(idlePct)) : "",
                                cpus.front().cpu < 0 ? "at most" : "about", wakeRate),
        .remedy = (now.settings.latencyLimitUs < 1e6
                       ? fmt::format("Something asks for a wake-up latency of {:.0f} µs. ", now.settings.latencyLimitUs)
                       : std::string("Look for a latency request or a disabled state. ")) +
                  stepToIdleStates(now)};
    return ifItCostsSleep(now, *used, std::move(finding));
}

std::optional<Finding> tooLittleOffered(const SleepSituation& now) {
    const IdleState* deepest = now.machine.cpus.empty() ? nullptr : deepestState(now.machine.cpus.front());
    if (deepest == nullptr) {
        return std::nullopt;
    }
    const double ceiling = packageDepthAllowedBy(now, *deepest);
    if (!now.packageIsCounted() || !(ceiling < now.usualDepth) || !now.isStoppedAt(ceiling)) {
        return std::nullopt;
    }
    return Finding{.evidence = fmt::format("The deepest idle state that is offered, {} ({}), lets the package go no "
                                           "deeper than PC{:.0f}.",
                                           printable(deepest->name), printable(deepest->description), ceiling),
                   .remedy = "Enable the deeper C-states in the firmware's setup (BIOS or UEFI).",
                   .limit = ceiling};
}

std::optional<Finding> lightSleepWithoutWakeUps(const SleepSituation& now) {
    // Each wake-up takes some work, so CPUs that do almost none are seldom woken.
    constexpr double almostNoWorkPct = 1;
    if (!now.depth.coresCounted || !(now.depth.coresPct < restfulFromPct) ||
        !(known(typicalWakeRatePerS(now)) ? typicalWakeRatePerS(now) < fewWakeUpsPerS
                                          : now.depth.busyPct < almostNoWorkPct)) {
        return std::nullopt;
    }
    return Finding{.evidence = fmt::format(
                       "The cores spend only {:.0f}% of the time deeper than C1, although they are seldom woken.",
                       now.depth.coresPct),
                   .remedy = "Look for a latency request, a disabled state, or a firmware limit on C-states. " +
                             stepToIdleStates(now),
                   .likely = true,
                   .limit = 0};
}

} // namespace

Ruling limitedIdleStates(const SleepSituation& now) {
    if (now.packageReaches(now.wantedDepth)) {
        return packageSleepsDeeply(now);
    }
    for (const auto find : {barredAtBoot, switchedOffStates, barredByLatency, unusedDeepestState, tooLittleOffered,
                            lightSleepWithoutWakeUps}) {
        // A package that went deeper than a limit allows shows that the limit does not hold.
        if (auto finding = find(now); finding && !(finding->limit < now.depth.package.deepest)) {
            return *finding;
        }
    }
    if (now.machine.virtualMachine) {
        return needsHost();
    }
    if (now.recent != nullptr && !now.recent->cpus.empty() &&
        std::ranges::all_of(now.recent->cpus,
                            [&](const CpuSample& cpu) { return now.deepestRequestedPct(cpu) >= restfulFromPct; }) &&
        !isShallowState(now.deepestStateName(now.recent->cpus.front())) && !now.machine.pasted) {
        return RuledOut("Every CPU asks for its deepest idle state, {}, much of the time.",
                        printable(now.deepestStateName(now.recent->cpus.front())));
    }
    if (coresAllowMore(now)) {
        return RuledOut("The cores spend {:.0f}% of the time in C6 or deeper, which would allow PC6.",
                        shareFromC6Pct(now));
    }
    return NotChecked(stepToIdleStates(now));
}

} // namespace turboscope
