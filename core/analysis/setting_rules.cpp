#include "analysis/rules.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

std::string suspects(const Settings& settings) {
    return settings.daemons.empty() ? "" : fmt::format(" {} may have set that.", join(settings.daemons, " or "));
}

/// The CPUs of the policies that match, and the first such policy.
template <typename Matches>
std::pair<CpuSet, const PolicySettings*> policiesWhere(const Settings& settings, Matches matches) {
    std::pair<CpuSet, const PolicySettings*> found{{}, nullptr};
    for (const PolicySettings& policy : settings.policies) {
        if (!policy.cpus.empty() && matches(policy)) {
            found.first.insert(policy.cpus.begin(), policy.cpus.end());
            found.second = found.second != nullptr ? found.second : &policy;
        }
    }
    return found;
}

bool touchesBusy(const Situation& now, const CpuSet& cpus) {
    return without(cpus, now.busy) != cpus;
}

} // namespace

Verdict turboOff(const Situation& now) {
    const double costMhz = now.topMhz - now.machine.kinds[now.kind].baseMhz;
    if (now.settings.turbo == TurboState::FirmwareOff) {
        return Finding{"turbo-off",
                       fmt::format("Turbo is off, most likely in the firmware{}{}.",
                                   now.settings.turboEvidence.empty() ? "" : ": ", now.settings.turboEvidence),
                       "Turn it on in the firmware's set-up (BIOS or UEFI).", costMhz};
    }
    if (now.settings.turbo == TurboState::Off) {
        return Finding{"turbo-off",
                       fmt::format("Turbo is off in the OS: {}.{}", now.settings.turboEvidence, suspects(now.settings)),
                       "Turn turbo on.",
                       costMhz,
                       "turbo",
                       "on"};
    }
    return std::nullopt;
}

Verdict frequencyCap(const Situation& now) {
    if (now.settings.maxPerfPct < 100 && !now.turboIsOff()) {
        return Finding{"frequency-cap",
                       fmt::format("intel_pstate/max_perf_pct caps every CPU at {:.0f}%.{}", now.settings.maxPerfPct,
                                   suspects(now.settings)),
                       "Write 100 to /sys/devices/system/cpu/intel_pstate/max_perf_pct.",
                       now.topMhz * (1 - now.settings.maxPerfPct / 100)};
    }
    const CpuSet capped = policiesWhere(now.settings, [&](const auto& policy) { return now.isCapped(policy); }).first;
    // The lowest cap is named; one on the busy CPUs comes before any other.
    const bool onBusy = touchesBusy(now, capped);
    const auto matters = [&](const PolicySettings& policy) {
        return now.isCapped(policy) && (!onBusy || touchesBusy(now, policy.cpus));
    };
    double lowestMhz = missing;
    double liftedMhz = missing;
    for (const PolicySettings& policy : now.settings.policies) {
        lowestMhz = std::fmin(lowestMhz, matters(policy) ? policy.maxMhz : missing);
        liftedMhz = std::fmax(liftedMhz, policy.uncappedMhz);
    }
    const auto [cpus, first] =
        policiesWhere(now.settings, [&](const auto& policy) { return matters(policy) && policy.maxMhz == lowestMhz; });
    if (first == nullptr) {
        return std::nullopt;
    }
    const auto verbFor = [](const CpuSet& subject) { return subject.size() == 1 ? "is" : "are"; };
    const CpuSet others = without(capped, cpus);
    const CoreKind& kind = now.machine.kindOf(*cpus.begin());
    const double fromMhz = now.turboIsOff() ? kind.baseMhz : knownOr(kind.turboMhz, first->uncappedMhz);
    return Finding{
        "frequency-cap",
        fmt::format("{} ({}{}) {} capped at {:.0f} MHz{}.{}", describeCpus(cpus), first->name,
                    cpus == first->cpus ? "" : " and others", verbFor(cpus), lowestMhz,
                    others.empty() ? "" : fmt::format("; {} {} capped too", describeCpus(others), verbFor(others)),
                    suspects(now.settings)),
        "Lift the cap.",
        !now.loaded() || onBusy ? fromMhz - lowestMhz : missing,
        "max-mhz",
        formatFixed(liftedMhz, 0)};
}

Verdict slowGovernor(const Situation& now) {
    // Under these drivers "powersave" follows the load; under the others it pins the lowest clock.
    const bool dynamic =
        holds(std::array{"intel_pstate", "amd-pstate-epp", "amd_pstate_epp"}, now.machine.frequencyDriver);
    const auto [cpus, first] = policiesWhere(now.settings, [&](const auto& policy) {
        return !dynamic && (policy.governor == "powersave" || (policy.governor == "userspace" && now.fallsShort()));
    });
    if (first == nullptr || (now.loaded() && !touchesBusy(now, cpus))) {
        return std::nullopt;
    }
    return Finding{"governor",
                   fmt::format("The {} governor holds {} at one clock, whatever the load.{}", first->governor,
                               describeCpus(cpus), suspects(now.settings)),
                   "Choose the performance or schedutil governor.",
                   now.allowedMhz - now.clockMhz,
                   "governor",
                   "performance"};
}

Verdict thriftyEpp(const Situation& now) {
    const double mostThrifty = now.machine.platform == Platform::FreeBsd ? 75 : 192;
    const auto [cpus, first] = policiesWhere(now.settings, [&](const auto& policy) {
        return policy.epp == "power" || parseNumber(policy.epp) > mostThrifty ||
               (policy.epp == "balance_power" && now.loaded());
    });
    if (first == nullptr || (now.loaded() && !(touchesBusy(now, cpus) && now.fallsShort()))) {
        return std::nullopt;
    }
    return Finding{"epp",
                   fmt::format("The energy preference of {} is {}, so the CPU may choose a low clock.{}",
                               describeCpus(cpus), first->epp, suspects(now.settings)),
                   "Set the energy preference to performance.",
                   missing,
                   "epp",
                   now.machine.platform == Platform::FreeBsd ? "0" : "performance"};
}

} // namespace turboscope
