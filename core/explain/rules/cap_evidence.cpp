#include "explain/rules/cap_evidence.h"

#include "base/quantities.h"
#include "explain/rules/policy_search.h"
#include "explain/rules/rules.h"

namespace turboscope {
namespace {

/// Drivers round a cap up to their next step.
bool isClearlyAbove(double mhz, double capMhz) {
    return mhz > 1.05 * capMhz + 100;
}

/// A reading that names no CPU may be of one that has no cap, unless all such readings, or all policies, agree.
bool unnamedReadingsCount(const Settings& settings, double capMhz) {
    std::size_t unnamed = 0;
    bool allAbove = true;
    for (const ClockReading& reading : settings.clockReadings) {
        unnamed += reading.cpu < 0 ? 1 : 0;
        allAbove = allAbove && (reading.cpu >= 0 || isClearlyAbove(reading.mhz, capMhz));
    }
    const auto asLow = [&](const PolicySettings& policy) { return policy.maxMhz <= capMhz; };
    return allAbove || policiesWhere(settings, asLow).first.size() >= unnamed;
}

/// The fastest of the readings of these CPUs that lie above the cap, and are doubtful or not.
std::optional<ClockReading> readingAboveCap(const Settings& settings, const CpuSet& cpus, double capMhz,
                                            bool doubtful) {
    std::optional<ClockReading> fastest;
    const bool unnamedCount = !settings.clockReadings.empty() && unnamedReadingsCount(settings, capMhz);
    for (const ClockReading& reading : settings.clockReadings) {
        if (reading.mayBeNominal == doubtful && isClearlyAbove(reading.mhz, capMhz) &&
            (reading.cpu < 0 ? unnamedCount : cpus.contains(reading.cpu)) && (!fastest || reading.mhz > fastest->mhz)) {
            fastest = reading;
        }
    }
    return fastest;
}

/// Samples come before readings, which are of another moment.
std::optional<ClockReading> clockAboveCap(const Situation& now, const CpuSet& cpus, double capMhz) {
    if (!known(capMhz) || now.summary) {
        return std::nullopt;
    }
    if (!now.loaded()) {
        return readingAboveCap(now.settings, cpus, capMhz, false);
    }
    for (const int id : cpus) {
        const CpuSample* cpu = now.recent->find(id);
        if (cpu != nullptr && cpu->busyPct >= workingFromPct && isClearlyAbove(cpu->busyMhz, capMhz)) {
            return ClockReading{id, cpu->busyMhz};
        }
    }
    return std::nullopt;
}

/// With turbo off, or a governor that pins the clock, intel_pstate lowers the request although no cap is set.
bool hwpRequestHasAnotherCause(const Situation& now, const HwpCap& cap) {
    const auto pins = [](const PolicySettings& policy) {
        return policy.governor == "powersave" || policy.governor == "userspace";
    };
    return (now.turboIsOffOn(cap.cpu) && !(cap.mhz < 0.98 * now.machine.kindOf(cap.cpu).baseMhz)) ||
           (now.machine.frequencyDriver == "intel_cpufreq" && std::ranges::any_of(now.settings.policies, pins));
}

bool hwpCapHoldsOn(const Situation& now, const HwpCap& cap, int cpu) {
    const double mhz = now.recent->find(cpu)->busyMhz;
    const Cpu* own = now.machine.find(cap.cpu);
    const Cpu& other = *now.machine.find(cpu);
    const bool alike = own == nullptr || (own->package == other.package && own->kind == other.kind);
    return (cpu == cap.cpu || (alike && mhz > 0.95 * cap.mhz)) && mhz < 1.05 * cap.mhz &&
           !hwpRequestHasAnotherCause(now, cap);
}

Finding describeHwpCap(const Situation& now, const HwpCap& cap, const CpuSet& held) {
    const double baseMhz = now.machine.kindOf(cap.cpu).baseMhz;
    const bool mayBeTurboOff = now.settings.turbo == TurboState::Unknown && !(std::abs(cap.mhz / baseMhz - 1) > 0.02);
    const double topMhz = now.turboIsOffOn(cap.cpu) ? baseMhz : now.reachableMhz();
    return {.evidence = fmt::format(
                "{} capped{}: its MSR_HWP_REQUEST allows level {} of {}.{}{}", capitalized(now.nameWithIs({cap.cpu})),
                known(cap.mhz) ? fmt::format(" at {:.0f} MHz", cap.mhz) : "", cap.level, cap.highestLevel,
                without(held, {cap.cpu}).empty()
                    ? ""
                    : " The other busy CPUs' requests are not in the log, but they run at that clock.",
                mayBeTurboOff ? " If that is the base clock, turbo may be off instead." : ""),
            .remedy =
                "Lift the cap. The OS asks for it, through scaling_max_freq or max_perf_pct, which a daemon such as "
                "TLP or thermald may have lowered. " +
                needsSetting(now, "").step,
            .costMhz = topMhz - cap.mhz,
            .likely = mayBeTurboOff || (now.loaded() && !held.contains(cap.cpu))};
}

} // namespace

bool runsAboveCap(const Situation& now, const CpuSet& cpus, double capMhz) {
    return clockAboveCap(now, cpus, capMhz).has_value();
}

double capInForceMhz(const Situation& now, const PolicySettings& policy) {
    const double mhz = now.capMhz(policy);
    return runsAboveCap(now, policy.cpus, mhz) ? missing : mhz;
}

bool percentCapIsInForce(const Situation& now) {
    return now.settings.maxPerfPct < 100 && !runsAboveCap(now, now.busyOrAll(), now.percentCapMhz());
}

std::string describeUnenforcedCap(const Situation& now) {
    double lowestMhz = missing;
    ClockReading proof;
    const auto consider = [&](const CpuSet& cpus, double capMhz) {
        if (const auto above = capMhz >= lowestMhz ? std::nullopt : clockAboveCap(now, cpus, capMhz)) {
            lowestMhz = capMhz;
            proof = *above;
        }
    };
    for (const PolicySettings& policy : now.settings.policies) {
        // Under acpi-cpufreq, boost lies above a limit that is no cap.
        const bool mayBeCap = !known(policy.uncappedMhz) && now.machine.frequencyDriver != "acpi-cpufreq";
        consider(policy.cpus, mayBeCap ? policy.maxMhz : now.capMhz(policy));
    }
    consider(now.busyOrAll(), now.percentCapMhz());
    if (!known(lowestMhz)) {
        return "";
    }
    return fmt::format("The limit of {:.0f} MHz is set but not in force, since {} {} {:.0f} MHz. It costs nothing.",
                       lowestMhz, proof.cpu < 0 ? "a CPU" : now.nameOf({proof.cpu}), now.loaded() ? "runs at" : "reads",
                       proof.mhz);
}

std::string doubtFromReadings(const Situation& now, const CpuSet& cpus, double capMhz) {
    const auto above = now.loaded() ? std::nullopt : readingAboveCap(now.settings, cpus, capMhz, true);
    return above
               ? fmt::format(" The reading of {:.0f} MHz is above that, so the cap may not be in force; but Linux can "
                             "give the nominal clock for an idle CPU.",
                             above->mhz)
               : "";
}

bool runsAtSomeLimit(const Situation& now) {
    return now.settings.maxPerfPct < 100 || std::ranges::any_of(now.settings.policies, [&](const auto& policy) {
               return std::fmin(policy.maxMhz, policy.firmwareCapMhz) < 1.2 * now.clockMhz;
           });
}

double hwpCapMhzOn(const Situation& now, int cpu) {
    const auto& caps = now.settings.hwpCaps;
    const auto found = std::ranges::find_if(caps, [&](const HwpCap& cap) { return hwpCapHoldsOn(now, cap, cpu); });
    return found == caps.end() ? missing : found->mhz;
}

std::optional<Finding> capByHwpRequest(const Situation& now) {
    for (const HwpCap& cap : now.settings.hwpCaps) {
        const CpuSet held = cpusWhere(now.busy, std::identity(), [&](int cpu) { return hwpCapHoldsOn(now, cap, cpu); });
        const bool unjudged = !now.loaded() || !known(cap.mhz);
        if (!held.empty() || (unjudged && !hwpRequestHasAnotherCause(now, cap))) {
            return describeHwpCap(now, cap, held);
        }
    }
    return std::nullopt;
}

std::optional<Finding> capByDriversSteps(const Situation& now) {
    const Machine& machine = now.machine;
    // Only acpi-cpufreq hides boost above its steps.
    if (!machine.pasted || machine.platform != Platform::Linux || machine.frequencyDriver.empty() ||
        machine.frequencyDriver == "acpi-cpufreq") {
        return std::nullopt;
    }
    for (const FrequencyPolicy& policy : machine.policies) {
        const Cpu* cpu = policy.cpus.empty() ? nullptr : machine.find(*policy.cpus.begin());
        if (cpu == nullptr || policy.levelsMhz.empty() || !(policy.levelsMhz.front() < 0.98 * cpu->maxMhz) ||
            runsAboveCap(now, policy.cpus, policy.levelsMhz.front()) ||
            (now.loaded() && !touchesBusy(now, policy.cpus))) {
            continue;
        }
        return Finding{
            .evidence =
                fmt::format("The clock of {} is capped at {:.0f} MHz of {:.0f} MHz: the steps of the {} driver "
                            "lack the hardware's highest clock.",
                            now.nameOf(policy.cpus), policy.levelsMhz.front(), cpu->maxMhz, machine.frequencyDriver),
            .remedy =
                "The steps come from the kernel and the device tree or firmware, so try another release of those. "
                "If the driver has boost steps, turn boost on and lift the cap.",
            .costMhz = cpu->maxMhz - policy.levelsMhz.front()};
    }
    return std::nullopt;
}

} // namespace turboscope
