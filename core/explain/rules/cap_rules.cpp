#include "base/quantities.h"
#include "explain/rules/cap_evidence.h"
#include "explain/rules/policy_search.h"
#include "explain/rules/reported_limits.h"
#include "explain/rules/rules.h"
#include "samples/sample_mean.h"

namespace turboscope {
namespace {

constexpr const char* liftToUnreadTop = "Lift the cap: write the value of cpuinfo_max_freq to scaling_max_freq. If it "
                                        "stays, the firmware or the kernel's cooling has imposed it.";

/// What a cap takes from the clock that a kind would reach without it.
double costOfCap(const Situation& now, int cpu, double capMhz, double uncappedMhz) {
    const CoreKind& kind = now.machine.kindOf(cpu);
    const double topMhz = &kind == &now.coreKind() ? now.reachableMhz() : kind.turboMhz;
    // In a paste that lacks the max turbo, the base clock stands in for it, and would understate the cost.
    const double listedTopMhz = now.machine.pasted && uncappedMhz == kind.baseMhz ? missing : uncappedMhz;
    return (now.turboIsOffOn(cpu) ? kind.baseMhz : knownOr(topMhz, listedTopMhz)) - capMhz;
}

/// What else would look like this cap, in a paste that leaves out what tells them apart. Empty if nothing would.
std::string doubtAboutCap(const Situation& now, const PolicySettings& policy) {
    const Machine& machine = now.machine;
    if (!machine.pasted || policy.firmwareCapMhz <= policy.maxMhz) {
        return "";
    }
    const double baseMhz = machine.kindOf(*policy.cpus.begin()).baseMhz;
    const bool farFromBase = std::abs(policy.maxMhz / baseMhz - 1) > 0.02;
    if (farFromBase || !machine.frequencyDriver.starts_with("intel") || now.settings.turbo == TurboState::On) {
        return "";
    }
    return " If that is the base clock, turbo may be off instead: what was read cannot tell the two apart.";
}

/// cpupower and tlp-stat show one CPU's policy for all. Whether the busy CPUs' own are left out like that.
bool busyPoliciesUnread(const Situation& now) {
    const auto hasLimit = [](const PolicySettings& policy) { return known(policy.maxMhz); };
    return now.loaded() && now.machine.pasted && !touchesBusy(now, policiesWhere(now.settings, hasLimit).first);
}

/// The lowest cap of any policy; with `onBusy`, of those of the busy CPUs.
double lowestCapMhz(const Situation& now, bool onBusy) {
    double lowestMhz = missing;
    for (const PolicySettings& policy : now.settings.policies) {
        if (!policy.cpus.empty() && (!onBusy || touchesBusy(now, policy.cpus))) {
            lowestMhz = std::fmin(lowestMhz, capInForceMhz(now, policy));
        }
    }
    return lowestMhz;
}

/// For a cap that the OS holds on `policy`.
void adviseLiftingCap(const Situation& now, const PolicySettings& policy, const CoreKind& kind, Finding& finding) {
    const double liftedMhz = maxOf(now.settings.policies, &PolicySettings::uncappedMhz);
    // Where the base clock only stands in for the max turbo, setting it would leave a cap.
    if (now.machine.pasted && liftedMhz == kind.baseMhz && !(kind.maxMhz >= liftedMhz)) {
        finding.remedy = liftToUnreadTop;
        return;
    }
    finding.remedy = known(policy.firmwareCapMhz)
                         ? "Lift the cap."
                         : "Lift the cap. If it stays, the firmware or the kernel's cooling has imposed it.";
    finding.knob = "max-mhz";
    finding.value = formatFixed(liftedMhz, 0);
}

CpuSet cappedCpus(const Situation& now) {
    return policiesWhere(now.settings, [&](const auto& policy) { return known(capInForceMhz(now, policy)); }).first;
}

/// The lowest cap is named; one on the busy CPUs comes before any other.
std::optional<std::pair<Finding, double>> policyCap(const Situation& now) {
    const CpuSet capped = cappedCpus(now);
    const bool onBusy = touchesBusy(now, capped);
    const double lowestMhz = lowestCapMhz(now, onBusy);
    const auto [cpus, first] =
        policiesWhere(now.settings, [&](const auto& policy) { return capInForceMhz(now, policy) == lowestMhz; });
    if (first == nullptr || now.programAvoids(capped)) {
        return std::nullopt;
    }
    const CoreKind& kind = now.machine.kindOf(*cpus.begin());
    const CpuSet others = without(capped, cpus);
    const bool byFirmware = first->firmwareCapMhz <= lowestMhz;
    const bool sharedByBusy = busyPoliciesUnread(now) && std::abs(now.clockMhz / lowestMhz - 1) < 0.04;
    const std::string doubt = doubtAboutCap(now, *first) + doubtFromReadings(now, first->cpus, lowestMhz);
    Finding finding{
        .evidence = fmt::format(
            "{} capped at {:.0f} MHz{}{} in {}{}{}.", capitalized(now.nameWithIs(cpus)), lowestMhz,
            now.machine.pasted && first->uncappedMhz != kind.baseMhz ? fmt::format(" of {:.0f} MHz", first->uncappedMhz)
                                                                     : "",
            byFirmware ? " by the firmware (bios_limit)," : "", first->name, cpus == first->cpus ? "" : " and others",
            others.empty() ? "" : fmt::format("; {} capped too", now.nameWithIs(others))),
        .remedy = "No setting lifts it: check the charger, the battery, the cooling and the firmware's power profile.",
        .likely = sharedByBusy || !doubt.empty(),
        .limit = lowestMhz};
    if (sharedByBusy) {
        finding.evidence += " The busy CPUs' own policies were not read, but they run at that clock.";
    } else if (now.fullySampled && intersection(capped, now.judged()).empty() && !busyPoliciesUnread(now)) {
        finding.evidence += " The work does not run there.";
    }
    finding.evidence += doubt;
    if (!now.loaded() || onBusy || sharedByBusy) {
        finding.costMhz = costOfCap(now, onBusy ? *now.busy.begin() : *cpus.begin(), lowestMhz, first->uncappedMhz);
    }
    if (!byFirmware) {
        finding.evidence += suspects(now.settings);
        adviseLiftingCap(now, *first, kind, finding);
    }
    return std::pair(finding, !now.loaded() || onBusy ? lowestMhz : missing);
}

/// A pasted limit whose highest value is not known. Nothing if there is no such limit.
std::optional<Ruling> limitWithoutItsTop(const Situation& now) {
    constexpr double lowestLikelyTopMhz = 1000;
    double mhz = missing;
    for (const PolicySettings& policy : now.settings.policies) {
        const bool settled =
            known(policy.uncappedMhz) || policy.cpus.empty() || runsAboveCap(now, policy.cpus, policy.maxMhz);
        mhz = std::fmin(mhz, settled ? missing : policy.maxMhz);
    }
    const auto [cpus, first] = policiesWhere(now.settings, [&](const auto& policy) { return policy.maxMhz == mhz; });
    if (!now.machine.pasted || now.machine.platform != Platform::Linux || first == nullptr) {
        return std::nullopt;
    }
    const double nominal = nominalMhz(now.machine, now.coreKind());
    const bool low =
        known(nominal) ? mhz < (now.machine.kinds.size() > 1 ? 0.5 : 0.8) * nominal : mhz <= lowestLikelyTopMhz;
    if (low && (!now.loaded() || std::abs(now.clockMhz / mhz - 1) < 0.1)) {
        return Finding{
            .evidence = fmt::format("{} likely capped at {:.0f} MHz in {}: the highest clock was not read, but {}.{}",
                                    capitalized(now.nameWithIs(cpus)), mhz, first->name,
                                    known(nominal) ? fmt::format("the nominal clock is {:.0f} MHz", nominal)
                                                   : "few CPUs have one so low",
                                    suspects(now.settings)),
            .remedy = liftToUnreadTop,
            .likely = true,
            .limit = mhz};
    }
    return NotChecked(fmt::format("scaling_max_freq is {:.0f} MHz, which is a cap only if {} is higher. ", mhz,
                                  now.machine.frequencyDriver == "acpi-cpufreq" ? "one of scaling_available_frequencies"
                                                                                : "cpuinfo_max_freq") +
                      needsSetting(now, "").step);
}

Finding percentCap(const Situation& now) {
    const double mhz = now.percentCapMhz();
    const double costMhz = (now.turboIsOff() ? now.coreKind().baseMhz : now.reachableMhz()) - mhz;
    return {.evidence =
                fmt::format("intel_pstate/max_perf_pct caps every CPU at {:.0f}%{}.{}{}", now.settings.maxPerfPct,
                            known(mhz) ? fmt::format(", which is {:.0f} MHz", mhz) : "",
                            now.turboIsOff() ? " Turning turbo on does not lift that." : "", suspects(now.settings)),
            .remedy = "Write 100 to /sys/devices/system/cpu/intel_pstate/max_perf_pct.",
            .costMhz = costMhz > 0 ? costMhz : missing,
            .limit = mhz};
}

/// The lower of a policy's cap and intel_pstate's, with a word on the other.
std::optional<Finding> lowestSetCap(const Situation& now) {
    const auto byPolicy = policyCap(now);
    const bool byPercent = percentCapIsInForce(now);
    if (!byPolicy) {
        return byPercent ? std::optional(percentCap(now)) : std::nullopt;
    }
    auto [finding, mhz] = *byPolicy;
    if (byPercent && known(mhz) && !(now.percentCapMhz() < mhz)) {
        finding.evidence += fmt::format(" intel_pstate/max_perf_pct is also set, to {:.0f}%.", now.settings.maxPerfPct);
    } else if (byPercent) {
        finding = percentCap(now);
        finding.evidence += " A policy's scaling_max_freq is lowered too.";
    }
    return finding;
}

Finding requestedCap(const Situation& now) {
    const bool seen = now.settings.powerd == Powerd::Running;
    const double mhz = now.requestedCapMhz();
    const char* daemon = contains(now.settings.daemons, "powerd++") ? "powerd++" : "powerd";
    return {.evidence = fmt::format("The OS asks for only {:.0f} MHz while the CPUs are busy. {}", mhz,
                                    seen ? fmt::format("{} sets that level.", daemon)
                                         : "powerd may run, hidden from this user."),
            .remedy = fmt::format("Look at {}'s mode and maximum in /etc/rc.conf, or stop it.", daemon),
            .costMhz = costOfCap(now, *now.busy.begin(), mhz, now.settings.policies.front().uncappedMhz),
            .limit = mhz};
}

Ruling capInForce(const Situation& now) {
    const Machine& machine = now.machine;
    if (auto finding = lowestSetCap(now)) {
        return std::move(*finding);
    }
    for (const auto findCap : {capByHwpRequest, capByDriversSteps}) {
        if (auto finding = findCap(now)) {
            return std::move(*finding);
        }
    }
    if (auto ruling = limitWithoutItsTop(now)) {
        return std::move(*ruling);
    }
    if (known(now.requestedCapMhz())) {
        return requestedCap(now);
    }
    if (machine.frequencyDriver == "hwpstate_intel") {
        return RuledOut("The hwpstate_intel driver takes no cap.");
    }
    if (auto ruling = capByReportedLevel(now)) {
        return std::move(*ruling);
    }
    if (machine.platform == Platform::FreeBsd && now.settings.powerd != Powerd::Absent) {
        if (!now.fullySampled) {
            return needsLoad(now);
        }
        if (!now.settings.policies.empty() &&
            meanOver(*now.recent, now.busy).requestedMhz >= now.settings.policies.front().uncappedMhz) {
            return RuledOut("The OS asks for the highest level while the CPUs are busy.");
        }
    }
    if (!holdsOn(now, machine.online(), [](const auto& policy) { return known(policy.maxMhz + policy.uncappedMhz); })) {
        return needsSetting(now, machine.platform == Platform::FreeBsd
                                     ? "dev.cpu.0.freq, or hwpstate_amd's maximum_performance"
                                     : "each policy's scaling_max_freq and cpuinfo_max_freq");
    }
    const bool mayHavePercentCap = machine.platform == Platform::Linux &&
                                   (machine.frequencyDriver.empty() || machine.frequencyDriver.starts_with("intel"));
    if (mayHavePercentCap && !known(now.settings.maxPerfPct)) {
        return needsSetting(now, "intel_pstate/max_perf_pct");
    }
    if (const CpuSet capped = cappedCpus(now); !capped.empty() && now.programAvoids(capped)) {
        return holdsOnlyElsewhere(now, "A cap is set", capped);
    }
    return RuledOut("Every policy allows its CPUs' highest clock{}.",
                    mayHavePercentCap ? ", and max_perf_pct is 100" : "");
}

} // namespace

Ruling frequencyCap(const Situation& now) {
    Ruling ruling = capInForce(now);
    const std::string unenforced = isFound(ruling) ? "" : describeUnenforcedCap(now);
    if (unenforced.empty()) {
        return ruling;
    }
    if (const auto* open = std::get_if<NotChecked>(&ruling)) {
        return NotChecked(unenforced + ' ' + open->step);
    }
    // A reading is of one instant, so only samples rule the cap out.
    return now.loaded() ? Ruling(RuledOut("{}", unenforced)) : NotChecked(unenforced + ' ' + needsLoad(now).step);
}

bool capAccountsForGap(const Situation& now, const Finding& finding) {
    return !known(now.allowedMhz) || (finding.likely && known(finding.costMhz)) || runsAtReportedLevel(now);
}

} // namespace turboscope
