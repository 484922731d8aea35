#include "analysis/rules.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// In these a core still counts as active.
bool isShallow(std::string_view state) {
    return state == "POLL" || state == "WFI" || state.ends_with("C1") || state.ends_with("C1E") ||
           state.starts_with("C1-") || state.starts_with("C1E-") || state == "C1_ACPI" || state == "C1ACPI";
}

const IdleState* firstDeepState(const Cpu& cpu) {
    const auto found = std::find_if(cpu.idleStates.begin(), cpu.idleStates.end(), [](const IdleState& state) {
        return !isShallow(state.name) && !state.offByDefault;
    });
    return found == cpu.idleStates.end() ? nullptr : &*found;
}

const IdleState* deepestState(const Cpu& cpu) {
    const auto found = std::find_if(cpu.idleStates.rbegin(), cpu.idleStates.rend(),
                                    [](const IdleState& state) { return !state.offByDefault; });
    return found == cpu.idleStates.rend() ? nullptr : &*found;
}

template <typename Matches>
CpuSet bystandersWhere(const Situation& now, Matches matches) {
    CpuSet cpus = now.bystanders;
    std::erase_if(cpus, [&](int id) {
        return firstDeepState(*now.machine.find(id)) == nullptr || !matches(*now.machine.find(id));
    });
    return cpus;
}

bool hasRatedLadder(const Situation& now) {
    return !now.machine.kinds[now.kind].ladder.empty() && !now.machine.kinds[now.kind].ladderMeasured;
}

/// Prices a finding about CPUs that are kept awake, and drops it if they cost nothing.
Verdict ifItCosts(const Situation& now, const CpuSet& awake, Finding finding) {
    if (now.machine.turbo == TurboSupport::Absent || now.machine.coreCount() == 1 || now.reaches(now.ceilingMhz)) {
        return std::nullopt;
    }
    if (hasRatedLadder(now)) {
        const CoreKind& kind = now.machine.kinds[now.kind];
        const int working = now.activeCores + now.partlyBusyCores;
        finding.costMhz =
            kind.ceilingMhz(std::max(working, 1)) - kind.ceilingMhz(std::max(working + now.coresOf(awake), 2));
        if (finding.costMhz <= 0) {
            return std::nullopt;
        }
    }
    if (now.turboIsOff()) {
        finding.costMhz = missing; // Not until turbo is on.
    }
    return finding;
}

double deepSleepPct(const Machine& machine, const CpuSample& cpu) {
    Mean deep;
    for (std::size_t i = 1; i < cpu.reachedPct.size(); ++i) {
        deep.add(cpu.reachedPct[i]);
    }
    const bool counted = known(deep.sum());
    for (std::size_t i = 0;
         !counted && machine.idleBasis != IdleBasis::Entries && i < std::min(machine.idleStates.size(), maxIdleStates);
         ++i) {
        deep.add(isShallow(machine.idleStates[i]) ? missing : cpu.statePct[i]);
    }
    return deep.sum();
}

} // namespace

Verdict idleLimit(const Situation& now) {
    const auto limitOf = [&](const Cpu& cpu) {
        const auto found = now.settings.idleLimit.find(cpu.id);
        return found == now.settings.idleLimit.end() ? "" : found->second;
    };
    const CpuSet held = bystandersWhere(now, [&](const Cpu& cpu) {
        // With a ladder we know that any deep state will do. Without one, a deeper state may still matter.
        const std::string limit = limitOf(cpu);
        const auto at = std::find_if(cpu.idleStates.begin(), cpu.idleStates.end(),
                                     [&](const auto& state) { return state.name == limit; });
        return at != cpu.idleStates.end() && (isShallow(limit) || (!hasRatedLadder(now) && &*at < deepestState(cpu)));
    });
    if (held.empty()) {
        return std::nullopt;
    }
    const Cpu& first = *now.machine.find(*held.begin());
    const std::string& deepest = deepestState(first)->name;
    return ifItCosts(now, held,
                     {"idle-limit",
                      fmt::format("{} cannot sleep deeper than {}, where an idle core {} as active and can cost a busy "
                                  "one its top turbo step.",
                                  describeCpus(held), limitOf(first),
                                  isShallow(limitOf(first)) ? "still counts" : "may still count"),
                      fmt::format("Allow {}.", deepest), missing, "idle-limit", deepest, "idle-depth"});
}

Verdict latencyRequest(const Situation& now) {
    const auto limitOf = [&](const Cpu& cpu) {
        const auto own = now.settings.resumeLatencyUs.find(cpu.id);
        return std::fmin(now.settings.latencyLimitUs,
                         own == now.settings.resumeLatencyUs.end() ? missing : own->second);
    };
    const CpuSet held =
        bystandersWhere(now, [&](const Cpu& cpu) { return limitOf(cpu) < firstDeepState(cpu)->latencyUs; });
    if (held.empty()) {
        return std::nullopt;
    }
    const Cpu& first = *now.machine.find(*held.begin());
    const bool global = limitOf(first) == now.settings.latencyLimitUs;
    const std::string who = !global                              ? "pm_qos_resume_latency_us"
                            : now.settings.latencyHolder.empty() ? "A program or driver"
                                                                 : now.settings.latencyHolder;
    return ifItCosts(
        now, held,
        {"idle-limit",
         fmt::format("{} asks for a wake-up latency of {:.0f} µs, and {} needs {:.0f} µs, so idle cores stay active.",
                     who, limitOf(first), firstDeepState(first)->name, firstDeepState(first)->latencyUs),
         global ? "Stop whatever holds /dev/cpu_dma_latency open, or change its profile."
                : "Write 0 to power/pm_qos_resume_latency_us of those CPUs."});
}

Verdict restlessCores(const Situation& now) {
    if (!now.fallsShort() || idleLimit(now) || latencyRequest(now)) {
        return std::nullopt;
    }
    double wakeRate = missing;
    const CpuSet awake = bystandersWhere(now, [&](const Cpu& cpu) {
        const CpuSample* sample = now.recent->find(cpu.id);
        const bool restless = sample != nullptr && deepSleepPct(now.machine, *sample) < 40;
        wakeRate = std::fmax(wakeRate, restless ? sample->wakeRatePerS() : missing);
        return restless;
    });
    if (awake.empty()) {
        return std::nullopt;
    }
    if (!known(wakeRate) || wakeRate < 500) {
        return ifItCosts(now, awake,
                         {"idle-limit",
                          fmt::format("There is little deep sleep on {}{}, so idle cores stay active.",
                                      describeCpus(awake), known(wakeRate) ? ", despite few wake-ups" : ""),
                          "Look for a latency request or a firmware limit on C-states; with privilege, the request's "
                          "owner is named."});
    }
    const std::string& source = now.recent->busiestInterrupt;
    return ifItCosts(now, awake,
                     {"wake-ups",
                      fmt::format("Up to {:.0f} wake-ups a second keep {} out of deep sleep{}.", wakeRate,
                                  describeCpus(awake), source.empty() ? "" : "; the busiest interrupt is " + source),
                      "Quiet that source, or steer its interrupts to the busy core."});
}

} // namespace turboscope
