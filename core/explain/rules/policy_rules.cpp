#include "explain/rules/cap_evidence.h"
#include "explain/rules/policy_search.h"
#include "explain/rules/rules.h"

namespace turboscope {
namespace {

bool powersaveFollowsLoad(const Machine& machine) {
    return contains(std::array{"intel_pstate", "amd-pstate-epp", "amd_pstate_epp"}, machine.frequencyDriver);
}

/// Any governor or preference but "performance" may choose a low clock for work that is only partly busy.
bool mayBeSlowUnderLightLoad(const Situation& now) {
    const Activity activity = activityOf(now);
    return activity == Activity::LoadUnknown || activity == Activity::Unmeasured ||
           (now.partlyBusy && now.fallsShort());
}

/// The preference as a share of its scale, where 0 is performance.
double powerSavingOf(const Settings& settings, const std::string& epp) {
    // The kernel's names, with the numbers that intel_pstate gives them.
    static const std::map<std::string, double> named{
        {"performance", 0}, {"default", 128}, {"balance_performance", 128}, {"balance_power", 192}, {"power", 255}};
    return named.contains(epp) ? named.at(epp) / 255 : parseNumber(epp) / settings.eppScaleTop;
}

} // namespace

Ruling slowGovernor(const Situation& now) {
    if (now.machine.platform == Platform::FreeBsd) {
        return RuledOut("FreeBSD has no governors.");
    }
    const bool powersavePins = !now.machine.frequencyDriver.empty() && !powersaveFollowsLoad(now.machine);
    const auto [cpus, first] = policiesWhere(now.settings, [&](const auto& policy) {
        return (policy.governor == "powersave" && powersavePins) ||
               (policy.governor == "userspace" && now.fallsShort());
    });
    if (first != nullptr && !now.loaded() && runsAboveCap(now, first->cpus, first->minMhz)) {
        return NotChecked(fmt::format("The {} governor should hold {} at {:.0f} MHz, but the clock reads higher. ",
                                      first->governor, now.nameOf(first->cpus), first->minMhz) +
                          needsLoad(now).step);
    }
    if (first != nullptr && (!now.loaded() || touchesBusy(now, cpus))) {
        return Finding{.evidence = fmt::format("The {} governor holds {} at one clock, whatever the load.{}",
                                               first->governor, now.nameOf(cpus), suspects(now.settings)),
                       .remedy = "Choose the performance or schedutil governor.",
                       .costMhz = now.shortfallMhz(),
                       .knob = "governor",
                       .value = "performance"};
    }
    const bool lightLoad = mayBeSlowUnderLightLoad(now);
    const auto followsLoad = [&](const PolicySettings& policy) {
        const bool scales = contains(std::array{"schedutil", "ondemand", "conservative"}, policy.governor) ||
                            (policy.governor == "powersave" && powersaveFollowsLoad(now.machine));
        return policy.governor == "performance" || (scales && !lightLoad);
    };
    if (holdsOn(now, now.judged(), followsLoad)) {
        return RuledOut("The {} governor gives a busy CPU its highest clock under this driver.",
                        policiesWhere(now.settings, followsLoad).second->governor);
    }
    const bool read = holdsOn(now, now.judged(), [](const auto& policy) { return !policy.governor.empty(); });
    return read && !now.machine.frequencyDriver.empty()
               ? NotChecked({"Compare with the performance governor: ",
                             "turboscope-cli with governor=performance -- COMMAND", "."})
               : needsSetting(now, "each policy's scaling_governor and scaling_driver");
}

Ruling powerSavingEpp(const Situation& now) {
    constexpr double balancePower = 192.0 / 255;
    const Settings& settings = now.settings;
    const bool freeBsd = now.machine.platform == Platform::FreeBsd;
    // Under FreeBSD's package control any CPU's copy may be the one in force, and a paste may leave that out.
    const CpuSet judged =
        settings.eppPackageWide || (freeBsd && now.machine.pasted) ? now.machine.online() : now.judged();
    const bool lightLoad = mayBeSlowUnderLightLoad(now);
    const auto harmless = [&](const PolicySettings& policy) {
        const double saving = powerSavingOf(settings, policy.epp);
        return lightLoad ? saving == 0 : saving < balancePower;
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
                                             now.nameOf(cpus), first->epp, suspects(settings)),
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

} // namespace turboscope
