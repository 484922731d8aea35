#include "base/quantities.h"
#include "explain/rules/rules.h"
#include "samples/sample_mean.h"

#include <bitset>

namespace turboscope {
namespace {

constexpr const char* liftToUnreadTop = "Lift the cap: write the value of cpuinfo_max_freq to scaling_max_freq. If it "
                                        "stays, the firmware or the kernel's cooling has imposed it.";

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

/// Whether each of these CPUs has a policy that matches, and no CPU can have been overlooked.
template <typename Matches>
bool holdsOn(const Situation& now, const CpuSet& cpus, Matches matches) {
    std::bitset<maxCpus> covered;
    for (const PolicySettings& policy : now.settings.policies) {
        if (!policy.cpus.empty() && matches(policy)) {
            std::for_each(policy.cpus.lower_bound(0), policy.cpus.lower_bound(maxCpus),
                          [&](int cpu) { covered.set(cpu); });
        }
    }
    const auto isCovered = [&](int cpu) { return cpu >= 0 && cpu < maxCpus && covered.test(cpu); };
    return now.machine.allCpusListed && !cpus.empty() && std::ranges::all_of(cpus, isCovered);
}

bool touchesBusy(const Situation& now, const CpuSet& cpus) {
    return !intersection(cpus, now.busy).empty();
}

const char* isOrAre(const CpuSet& cpus) {
    return cpus.size() == 1 ? "is" : "are";
}

Finding turboOffInFirmware(const Situation& now) {
    const bool hasTurbo = known(now.coreKind().turboMhz) || known(now.top.mhz);
    const std::string& evidence = now.settings.turboEvidence;
    return {.evidence = fmt::format("Turbo is off in the firmware{}{}{}.", hasTurbo ? "" : ", or this CPU has none",
                                    evidence.empty() ? "" : ": ", evidence),
            .remedy = hasTurbo ? "Turn it on in the firmware's setup (BIOS or UEFI)."
                               : "If this model has turbo, enable it in the firmware's setup (BIOS or UEFI).",
            .costMhz = now.top.mhz - now.coreKind().baseMhz,
            .likely = !hasTurbo};
}

Finding turboOffInOs(const Situation& now) {
    const CpuSet some = cpusWithBoostOff(now.settings);
    const bool everywhere = some.empty() || some == now.machine.online();
    const bool matters = everywhere || !now.loaded() || touchesBusy(now, some);
    const std::string& evidence = now.settings.turboEvidence;
    return {.evidence = fmt::format("Turbo is off in the OS{}{}{}.{}", everywhere ? "" : " for " + describeCpus(some),
                                    evidence.empty() ? "" : ": ", evidence, suspects(now.settings)),
            .remedy = now.machine.pasted && now.machine.turbo != TurboSupport::Present
                          ? "Turn turbo on. If that is refused, the firmware has disabled it."
                          : "Turn turbo on.",
            .costMhz = matters ? now.top.mhz - now.coreKind().baseMhz : missing,
            .knob = "turbo",
            .value = "on",
            .likely = now.settings.turboInDoubt};
}

/// What a cap takes from the clock that a kind would reach without it.
double costOfCap(const Situation& now, int cpu, double capMhz, double uncappedMhz) {
    const CoreKind& kind = now.machine.kindOf(cpu);
    const double topMhz = &kind == &now.coreKind() ? now.top.mhz : kind.turboMhz;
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
            lowestMhz = std::fmin(lowestMhz, now.capMhz(policy));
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

/// The lowest cap is named; one on the busy CPUs comes before any other.
std::optional<std::pair<Finding, double>> policyCap(const Situation& now) {
    const CpuSet capped =
        policiesWhere(now.settings, [&](const auto& policy) { return known(now.capMhz(policy)); }).first;
    const bool onBusy = touchesBusy(now, capped);
    const double lowestMhz = lowestCapMhz(now, onBusy);
    const auto [cpus, first] =
        policiesWhere(now.settings, [&](const auto& policy) { return now.capMhz(policy) == lowestMhz; });
    if (first == nullptr) {
        return std::nullopt;
    }
    const CoreKind& kind = now.machine.kindOf(*cpus.begin());
    const CpuSet others = without(capped, cpus);
    const bool byFirmware = first->firmwareCapMhz <= lowestMhz;
    const bool sharedByBusy = busyPoliciesUnread(now) && std::abs(now.clockMhz / lowestMhz - 1) < 0.04;
    const std::string doubt = doubtAboutCap(now, *first);
    Finding finding{
        .evidence = fmt::format(
            "{} ({}{}) {} capped at {:.0f} MHz{}{}{}.", describeCpus(cpus), first->name,
            cpus == first->cpus ? "" : " and others", isOrAre(cpus), lowestMhz,
            now.machine.pasted && first->uncappedMhz != kind.baseMhz ? fmt::format(" of {:.0f} MHz", first->uncappedMhz)
                                                                     : "",
            byFirmware ? " by the firmware (bios_limit)" : "",
            others.empty() ? "" : fmt::format("; {} {} capped too", describeCpus(others), isOrAre(others))),
        .remedy = "No setting lifts it: check the charger, the battery, the cooling and the firmware's power profile.",
        .likely = sharedByBusy || !doubt.empty()};
    if (sharedByBusy) {
        finding.evidence += " The busy CPUs' own policies were not read, but they run at that clock.";
    } else if (now.loaded() && !onBusy && !busyPoliciesUnread(now)) {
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
std::optional<Verdict> limitWithoutItsTop(const Situation& now) {
    constexpr double lowestLikelyTopMhz = 1000;
    double mhz = missing;
    for (const PolicySettings& policy : now.settings.policies) {
        mhz = std::fmin(mhz, known(policy.uncappedMhz) || policy.cpus.empty() ? missing : policy.maxMhz);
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
            .evidence = fmt::format("{} ({}) {} likely capped at {:.0f} MHz: the highest clock was not read, but {}.{}",
                                    describeCpus(cpus), first->name, isOrAre(cpus), mhz,
                                    known(nominal) ? fmt::format("the nominal clock is {:.0f} MHz", nominal)
                                                   : "few CPUs have one so low",
                                    suspects(now.settings)),
            .remedy = liftToUnreadTop,
            .likely = true};
    }
    return NotChecked(fmt::format("scaling_max_freq is {:.0f} MHz, which is a cap only if {} is higher. ", mhz,
                                  now.machine.frequencyDriver == "acpi-cpufreq" ? "one of scaling_available_frequencies"
                                                                                : "cpuinfo_max_freq") +
                      needsSetting(now, "").step);
}

Finding percentCap(const Situation& now) {
    const double mhz = now.percentCapMhz();
    const double costMhz = (now.turboIsOff() ? now.coreKind().baseMhz : now.top.mhz) - mhz;
    return {.evidence =
                fmt::format("intel_pstate/max_perf_pct caps every CPU at {:.0f}%{}.{}{}", now.settings.maxPerfPct,
                            known(mhz) ? fmt::format(", which is {:.0f} MHz", mhz) : "",
                            now.turboIsOff() ? " Turning turbo on does not lift that." : "", suspects(now.settings)),
            .remedy = "Write 100 to /sys/devices/system/cpu/intel_pstate/max_perf_pct.",
            .costMhz = costMhz > 0 ? costMhz : missing};
}

/// The lower of a policy's cap and intel_pstate's, with a word on the other.
std::optional<Finding> lowestSetCap(const Situation& now) {
    const auto byPolicy = policyCap(now);
    const bool byPercent = now.settings.maxPerfPct < 100;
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
            .costMhz = costOfCap(now, *now.busy.begin(), mhz, now.settings.policies.front().uncappedMhz)};
}

bool powersaveFollowsLoad(const Machine& machine) {
    return contains(std::array{"intel_pstate", "amd-pstate-epp", "amd_pstate_epp"}, machine.frequencyDriver);
}

/// The preference as a share of its scale, where 0 is performance.
double powerSavingOf(const Settings& settings, const std::string& epp) {
    // The kernel's names, with the numbers that intel_pstate gives them.
    static const std::map<std::string, double> named{
        {"performance", 0}, {"default", 128}, {"balance_performance", 128}, {"balance_power", 192}, {"power", 255}};
    return named.contains(epp) ? named.at(epp) / 255 : parseNumber(epp) / settings.eppScaleTop;
}

} // namespace

Verdict turboOff(const Situation& now) {
    const Machine& machine = now.machine;
    switch (now.settings.turbo) {
    case TurboState::FirmwareOff: return turboOffInFirmware(now);
    case TurboState::Off: return turboOffInOs(now);
    case TurboState::Absent: return RuledOut("This CPU has no turbo.");
    case TurboState::On:
    case TurboState::Unknown: break;
    }
    const bool oneSwitch = machine.platform == Platform::FreeBsd || machine.logged();
    if (oneSwitch && now.clockMhz > 1.02 * now.coreKind().baseMhz) {
        return RuledOut("The clock is above the base of {}.", formatClock(now.coreKind().baseMhz));
    }
    if (now.settings.turbo == TurboState::Unknown && now.settings.turboInDoubt) {
        return NotChecked(now.settings.turboEvidence + ", but on AMD it can say so wrongly. " +
                          needsSetting(now, "cpufreq/boost").step);
    }
    if (now.settings.turbo == TurboState::Unknown) {
        return machine.platform == Platform::FreeBsd
                   ? needsRegisters(now, "Load one core, and see whether it passes the base clock.")
                   : needsSetting(now, "intel_pstate/no_turbo or cpufreq/boost");
    }
    if (machine.platform == Platform::FreeBsd || machine.frequencyDriver.starts_with("intel") ||
        holdsOn(now, machine.online(), [](const auto& policy) { return policy.boostRead && !policy.boostOff; })) {
        return RuledOut("{}.",
                        now.settings.turboEvidence.empty() ? "The OS's switch is on" : now.settings.turboEvidence);
    }
    const NotChecked ownSwitches = needsSetting(now, "each policy's own boost file");
    return machine.pasted ? NotChecked("The global switch is on, but a policy's own may be off. " + ownSwitches.step)
                          : ownSwitches;
}

Verdict frequencyCap(const Situation& now) {
    const Machine& machine = now.machine;
    if (auto finding = lowestSetCap(now)) {
        return std::move(*finding);
    }
    if (auto verdict = limitWithoutItsTop(now)) {
        return std::move(*verdict);
    }
    if (known(now.requestedCapMhz())) {
        return requestedCap(now);
    }
    if (machine.frequencyDriver == "hwpstate_intel") {
        return RuledOut("The hwpstate_intel driver takes no cap.");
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
    return RuledOut("Every policy allows its CPUs' highest clock{}.",
                    mayHavePercentCap ? ", and max_perf_pct is 100" : "");
}

Verdict slowGovernor(const Situation& now) {
    if (now.machine.platform == Platform::FreeBsd) {
        return RuledOut("FreeBSD has no governors.");
    }
    const bool powersavePins = !now.machine.frequencyDriver.empty() && !powersaveFollowsLoad(now.machine);
    const auto [cpus, first] = policiesWhere(now.settings, [&](const auto& policy) {
        return (policy.governor == "powersave" && powersavePins) ||
               (policy.governor == "userspace" && now.fallsShort());
    });
    if (first != nullptr && (!now.loaded() || touchesBusy(now, cpus))) {
        return Finding{.evidence = fmt::format("The {} governor holds {} at one clock, whatever the load.{}",
                                               first->governor, describeCpus(cpus), suspects(now.settings)),
                       .remedy = "Choose the performance or schedutil governor.",
                       .costMhz = now.shortfallMhz(),
                       .knob = "governor",
                       .value = "performance"};
    }
    const auto followsLoad = [&](const PolicySettings& policy) {
        return contains(std::array{"performance", "schedutil", "ondemand", "conservative"}, policy.governor) ||
               (policy.governor == "powersave" && powersaveFollowsLoad(now.machine));
    };
    if (holdsOn(now, now.judged, followsLoad)) {
        return RuledOut("The {} governor gives a busy CPU its highest clock under this driver.",
                        policiesWhere(now.settings, followsLoad).second->governor);
    }
    const bool read = holdsOn(now, now.judged, [](const auto& policy) { return !policy.governor.empty(); });
    return read && !now.machine.frequencyDriver.empty()
               ? NotChecked({"Compare with the performance governor: ",
                             "turboscope-cli with governor=performance -- COMMAND", "."})
               : needsSetting(now, "each policy's scaling_governor and scaling_driver");
}

Verdict powerSavingEpp(const Situation& now) {
    constexpr double balancePower = 192.0 / 255;
    const Settings& settings = now.settings;
    const bool freeBsd = now.machine.platform == Platform::FreeBsd;
    // Under FreeBSD's package control any CPU's copy may be the one in force.
    const CpuSet judged = freeBsd ? now.machine.online() : now.judged;
    const auto harmless = [&](const PolicySettings& policy) {
        return powerSavingOf(settings, policy.epp) < balancePower;
    };
    if (holdsOn(now, judged, harmless)) {
        return RuledOut("The energy preference is {}.", policiesWhere(settings, harmless).second->epp);
    }
    const bool read = holdsOn(now, judged, [](const auto& policy) { return !policy.epp.empty(); });
    if (read && now.getsAllThatIsAllowed()) {
        return RuledOut("The energy preference favours power, yet the clock is as high as is allowed.");
    }
    const auto [cpus, first] = policiesWhere(settings, [&](const auto& policy) {
        return now.loaded() ? powerSavingOf(settings, policy.epp) >= balancePower
                            : powerSavingOf(settings, policy.epp) > balancePower;
    });
    if (first != nullptr &&
        (!now.loaded() || ((settings.eppPackageWide || touchesBusy(now, cpus)) && now.fallsShort()))) {
        const bool copiesDiffer = settings.eppPackageWide && cpus != now.machine.online();
        return Finding{.evidence =
                           copiesDiffer
                               ? fmt::format("The energy preference of the whole package is likely {}, so it may "
                                             "choose a low clock. The last write to any CPU steers them all, and the "
                                             "copies differ, so which is in force cannot be told.",
                                             first->epp)
                               : fmt::format("The energy preference of {} is {}, so the CPU may choose a low clock.{}",
                                             describeCpus(cpus), first->epp, suspects(settings)),
                       .remedy = "Set the energy preference to performance.",
                       .knob = "epp",
                       .value = freeBsd ? "0" : "performance",
                       .likely = copiesDiffer};
    }
    if (contains(std::array{"acpi-cpufreq", "est", "hwpstate"}, now.machine.frequencyDriver)) {
        return RuledOut("The {} driver has no energy preference.", now.machine.frequencyDriver);
    }
    if (read) {
        return now.fullySampled
                   ? NotChecked(
                         {"Compare with the other end of the scale: ", "turboscope-cli experiment --vary epp=A,B", "."})
                   : needsLoad(now);
    }
    return needsSetting(now, freeBsd ? "each CPU's epp sysctl" : "each policy's energy_performance_preference");
}

bool turboOffAccountsForGap(const Situation& now, const Finding& /*finding*/) {
    return !known(now.coreKind().baseMhz) && !now.isFarBelowNominal();
}

bool capAccountsForGap(const Situation& now, const Finding& finding) {
    return !known(now.allowedMhz) || (finding.likely && known(finding.costMhz));
}

} // namespace turboscope
