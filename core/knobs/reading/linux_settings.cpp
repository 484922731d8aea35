#include "knobs/reading/settings_reader.h"
#include "machine/top_clocks.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// From Linux 6.6 to 6.9, acpi-cpufreq shows 0 in every policy's boost file from boot, while boost is on (mended by
/// commit d92467ad9d9e). So there, zeros mean nothing unless some policy shows a 1.
bool boostFilesMayLie(const Machine& machine, const std::vector<PolicySettings>& policies) {
    const auto version = kernelVersion(machine);
    return machine.frequencyDriver == "acpi-cpufreq" && (!version || *version < std::pair(6, 10)) &&
           std::ranges::all_of(policies, &PolicySettings::boostOff);
}

/// Linux ignores an argument for an idle driver that is not in use, and intel_idle.max_cstate=0 only hands over to
/// acpi_idle. See Documentation/admin-guide/pm/cpuidle.rst.
bool limitsThisDriver(std::string_view argument, const std::string& driver) {
    const std::string_view name = takeUntil(argument, '=');
    if (name == "intel_idle.max_cstate") {
        return driver == "intel_idle" && argument != "0";
    }
    return name == "processor.max_cstate" ? driver == "acpi_idle" || (driver.empty() && parseNumber(argument) <= 1)
                                          : driver.empty();
}

void lowerTo(PackagePowerLimits& lowest, const PackagePowerLimits& other) {
    if (other.longTermW == lowest.longTermW) { // Of equal limits, the one with the shorter window binds first.
        lowest.longTermWindowS = std::fmin(lowest.longTermWindowS, other.longTermWindowS);
    } else if (other.longTermW < lowest.longTermW || !known(lowest.longTermW)) {
        lowest.longTermWindowS = other.longTermWindowS;
    }
    lowest.longTermW = std::fmin(lowest.longTermW, other.longTermW);
    lowest.shortTermW = std::fmin(lowest.shortTermW, other.shortTermW);
    lowest.unsureLongTermW = std::fmin(lowest.unsureLongTermW, other.unsureLongTermW);
    lowest.ratedW = knownOr(lowest.ratedW, other.ratedW);
}

void addWatts(double& total, double watts) {
    total = known(watts) ? knownOr(total, 0) + watts : total;
}

std::vector<std::string_view> kernelArguments(std::string_view commandLine) {
    std::vector<std::string_view> arguments = words(commandLine);
    arguments.erase(std::ranges::find(arguments, "--"), arguments.end()); // The rest is for init.
    return arguments;
}

/// The kernel takes a dash and an underscore in a name as the same.
std::string withUnderscores(std::string_view argument) {
    return replaceAll(std::string(argument), "-", "_");
}

} // namespace

Strings idleBootArguments(std::string_view commandLine) {
    Strings arguments;
    for (const std::string_view word : kernelArguments(commandLine)) {
        const std::string argument = withUnderscores(word);
        if (argument.starts_with("intel_idle.max_cstate=") || argument.starts_with("processor.max_cstate=") ||
            argument == "idle=poll" || argument == "idle=halt" || argument == "cpuidle.off=1") {
            arguments.push_back(argument);
        }
    }
    return arguments;
}

std::string speedBootArguments(std::string_view commandLine) {
    static const auto prefixes = words(
        "nohz highres skew_tick clocksource tsc notsc hpet nohpet nolapic_timer lapic noapic nmi_watchdog nowatchdog "
        "nosoftlockup watchdog_thresh idle intel_idle. processor. cpuidle intel_pstate amd_pstate amd_prefcore "
        "cpufreq. thermal. pcie_aspm isolcpus rcu irqaffinity threadirqs preempt sched noautogroup workqueue. psi "
        "nosmt maxcpus nr_cpus numa transparent_hugepage hugepage default_hugepagesz mitigations pti nopti spec "
        "nospec retbleed mds tsx l1tf mmio_stale_data srbds gather_data_sampling reg_file_data_sampling "
        "split_lock_detect init_on_ iommu intel_iommu amd_iommu audit selinux apparmor mce nomce clearcpuid");
    Strings kept;
    for (const std::string_view word : kernelArguments(commandLine)) {
        const std::string spelt = withUnderscores(word);
        if (std::ranges::any_of(prefixes, [&](auto prefix) { return spelt.starts_with(prefix); })) {
            kept.emplace_back(word);
        }
    }
    return join(kept, " ");
}

void SettingsReader::readLinuxPolicy(const FrequencyPolicy& policy, Settings& settings) {
    const auto mhzIn = [&](const char* file) { return parseNumber(text(policy.folder + file)) / 1000; };
    const double hardwareMhz = mhzIn("cpuinfo_max_freq");
    settings.policies.push_back(
        {.name = policy.name,
         .cpus = policy.cpus,
         .governor = text(policy.folder + "scaling_governor"),
         .epp = text(policy.folder + "energy_performance_preference", *policy.cpus.begin()),
         .minMhz = mhzIn("scaling_min_freq"),
         .maxMhz = mhzIn("scaling_max_freq"),
         .uncappedMhz = policy.levelsMhz.empty() ? hardwareMhz : std::fmin(hardwareMhz, policy.levelsMhz.front()),
         .firmwareCapMhz = mhzIn("bios_limit")});
}

void SettingsReader::readLinuxTurbo(const Machine& machine, Settings& settings) {
    if (const std::string barred = text(cpuFolder + "/intel_pstate/no_turbo"); !barred.empty()) {
        settings.turbo = barred == "0" ? TurboState::On : TurboState::Off;
        settings.turboEvidence = "intel_pstate/no_turbo is " + barred;
        return;
    }
    if (const std::string boost = text(cpuFolder + "/cpufreq/boost"); !boost.empty()) {
        settings.turbo = boost == "1" ? TurboState::On : TurboState::Off;
        settings.turboEvidence = "cpufreq/boost is " + boost;
    }
    if (settings.turbo == TurboState::Off) {
        return;
    }
    const auto version = kernelVersion(machine);
    const bool absenceIsProof = os_.origin() != Origin::Capture || (version && *version < std::pair(6, 6));
    for (std::size_t i = 0; i < machine.policies.size(); ++i) {
        const std::string own = text(machine.policies[i].folder + "boost");
        settings.policies[i].boostOff = own == "0" && !machine.policies[i].lacksBoost;
        settings.policies[i].boostRead = !own.empty() || absenceIsProof;
    }
    const bool doubtful = boostFilesMayLie(machine, settings.policies);
    for (PolicySettings& policy : settings.policies) {
        if (doubtful) {
            policy.boostOff = policy.boostRead = false;
        } else if (policy.boostOff && settings.turbo != TurboState::Off) {
            settings.turbo = TurboState::Off;
            settings.turboEvidence = fmt::format("cpufreq/{}/boost is 0", policy.name);
        }
    }
}

void SettingsReader::readLinuxIdleLimits(const Machine& machine, Settings& settings) {
    for (const Cpu& cpu : machine.cpus) {
        if (!cpu.online || cpu.idleStates.empty()) {
            continue;
        }
        std::size_t deepest = cpu.idleStates.size() - 1;
        while (deepest > 0 &&
               text(fmt::format("{}/cpu{}/cpuidle/state{}/disable", cpuFolder, cpu.id, deepest)) == "1") {
            --deepest;
        }
        settings.idleLimit[cpu.id] = cpu.idleStates[deepest].name;
        // Here "0" means no limit, and "n/a" a limit of zero.
        const std::string latency = text(fmt::format("{}/cpu{}/power/pm_qos_resume_latency_us", cpuFolder, cpu.id));
        if (latency == "n/a" || parseNumber(latency) > 0) {
            settings.resumeLatencyUs[cpu.id] = knownOr(parseNumber(latency), 0);
        }
    }
}

void SettingsReader::readLinuxIdleBarrier(const Machine& machine, Settings& settings) {
    if (!std::ranges::all_of(machine.idleStates, isShallowState)) {
        settings.idleBarrier.emplace();
        return;
    }
    Strings arguments = idleBootArguments(text("/proc/cmdline"));
    std::erase_if(arguments, [&](const std::string& each) { return !limitsThisDriver(each, machine.idleDriver); });
    if (!arguments.empty()) {
        settings.idleBarrier = {IdleBarrierKind::BootArgument, join(arguments, " ")};
    } else if (machine.bareMetal &&
               (!machine.idleStates.empty() || text(cpuFolder + "/cpuidle/current_driver") == "none")) {
        settings.idleBarrier = {IdleBarrierKind::NotOffered, ""};
    }
}

void SettingsReader::readLinuxPowerLimits(const Machine& machine, Settings& settings) {
    if (!powerZones_) {
        powerZones_ = listPowerZones(os_);
    }
    std::map<std::pair<int, bool>, PackagePowerLimits> summedOverDies;
    for (const PowerZone& zone : *powerZones_) {
        if (zone.longTermStem.empty()) {
            continue;
        }
        // The kernel reads an MSR zone's registers on the first CPU of its package.
        const auto first = std::ranges::find_if(
            machine.cpus, [&](const Cpu& cpu) { return cpu.online && cpu.package == zone.package; });
        const int woken = zone.mmio || first == machine.cpus.end() ? -1 : first->id;
        const auto fromMicro = [&](const std::string& stem, const char* file) -> double {
            const double value = stem.empty() ? missing : parseNumber(text(stem + file, woken)) / 1e6;
            return value > 0 ? value : missing;
        };
        PackagePowerLimits& limits = summedOverDies[{zone.package, zone.mmio}];
        const double longTermW = fromMicro(zone.longTermStem, "power_limit_uw");
        // `enabled` reads 0 for a locked limit too: see get_domain_enable() in drivers/powercap/intel_rapl_common.c.
        if (text(zone.folder + "enabled", woken) != "0" || (!zone.mmio && machine.lockedLimitEnabled)) {
            addWatts(limits.longTermW, longTermW);
            limits.longTermWindowS = std::fmin(limits.longTermWindowS, fromMicro(zone.longTermStem, "time_window_us"));
            settings.powerLimitW = std::fmin(settings.powerLimitW, longTermW);
        } else if (zone.mmio || !machine.powerLimitLocked) {
            addWatts(limits.unsureLongTermW, longTermW);
        }
        addWatts(limits.shortTermW, fromMicro(zone.shortTermStem, "power_limit_uw"));
        addWatts(limits.ratedW, fromMicro(zone.longTermStem, "max_power_uw"));
    }
    for (const auto& [key, limits] : summedOverDies) {
        if (settings.powerLimits.empty() || settings.powerLimits.back().package != key.first) {
            settings.powerLimits.push_back({.package = key.first});
        }
        lowerTo(settings.powerLimits.back(), limits);
    }
    settings.powerLimitLocked = machine.powerLimitLocked.value_or(false);
}

void SettingsReader::readLinux(const Machine& machine, Settings& settings) {
    for (const FrequencyPolicy& policy : machine.policies) {
        readLinuxPolicy(policy, settings);
    }
    readLinuxTurbo(machine, settings);
    ignoreUnprovenBoostSwitch(machine, settings);
    const bool offEverywhere = settings.turbo == TurboState::Off && cpusWithBoostOff(settings).empty();
    for (std::size_t i = 0; i < machine.policies.size(); ++i) {
        // With turbo off, some kernels lower the limit to base and leave cpuinfo_max_freq as it was.
        const bool rangeHoldsTurbo = machine.policies[i].levelsMhz.empty() || driverListsEveryClock(machine);
        if (PolicySettings& policy = settings.policies[i];
            (offEverywhere || policy.boostOff) && rangeHoldsTurbo && known(policy.uncappedMhz)) {
            policy.uncappedMhz = std::fmin(policy.uncappedMhz, machine.find(*policy.cpus.begin())->baseMhz);
        }
    }
    settings.maxPerfPct = parseNumber(text(cpuFolder + "/intel_pstate/max_perf_pct"));
    // With intel_pstate=per_cpu_perf_limits there is no such file, and so no such cap. A capture may only have left it
    // out.
    if (machine.frequencyDriver.starts_with("intel") && os_.origin() != Origin::Capture) {
        settings.maxPerfPct = knownOr(settings.maxPerfPct, 100);
    }
    readLinuxIdleLimits(machine, settings);
    readLinuxIdleBarrier(machine, settings);
    settings.smt = text(cpuFolder + "/smt/control");
    settings.smt = settings.smt.starts_with("not") ? "" : settings.smt;
    settings.clocksource = text(clocksourceFolder + "current_clocksource");
    readLinuxPowerLimits(machine, settings);
}

} // namespace turboscope
