#include "knobs/reading/event_timers.h"
#include "knobs/reading/settings_reader.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

Powerd findPowerd(Os& os) {
    const Strings daemons = runningDaemons(os);
    if (contains(daemons, "powerd") || contains(daemons, "powerd++")) {
        return Powerd::Running;
    }
    const bool hidden = os.origin() == Origin::Capture
                            ? !os.read(captureNotes + "/daemons")
                            : !os.privileged() && (os.text("security.bsd.see_other_uids") == "0" ||
                                                   os.text("security.bsd.see_other_gids") == "0");
    return hidden ? Powerd::Unknown : Powerd::Absent;
}

} // namespace

/// Only a table driver's level is read: under hwpstate_intel a read of `freq` stalls the CPU and zeroes its counters.
void SettingsReader::readFreeBsdLevel(const FrequencyPolicy& policy, Settings& settings) {
    settings.powerd = findPowerd(os_);
    const bool isSetting = settings.powerd == Powerd::Absent;
    const double levelMhz = parseNumber(text("dev.cpu.0.freq"));
    settings.policies.push_back(
        {policy.name, policy.cpus, "", "", missing, isSetting ? levelMhz : missing, policy.levelsMhz.front()});
    // A listing that says nothing of powerd still tells at the top two levels, where powerd does not linger.
    const bool tells = isSetting || (settings.powerd == Powerd::Unknown && os_.origin() == Origin::Capture &&
                                     levelMhz >= policy.levelsMhz[1]);
    if (hasTurboMarker(policy.levelsMhz) && known(levelMhz) && tells) {
        settings.turbo = levelMhz == policy.levelsMhz.front() ? TurboState::On : TurboState::Off;
        settings.turboEvidence =
            fmt::format("dev.cpu.0.freq is {:.0f}, and turbo is level {:.0f}", levelMhz, policy.levelsMhz[0]);
    }
}

/// Only cpu_idle_acpi() in sys/x86/x86/cpu_machdep.c reaches the C-states, and acpi_cpu_idle() in
/// sys/dev/acpica/acpi_cpu.c skips those of ACPI type 3 while the event timer would stop in them.
void SettingsReader::readFreeBsdIdleLimits(const Machine& machine, Settings& settings) {
    const std::string method = text("machdep.idle");
    const std::string timer = text("kern.eventtimer.timer");
    const auto traits = readEventTimer(timer, [this](const std::string& node) { return text(node); });
    if (!method.empty() && method != "acpi") {
        settings.idleBarrier = {IdleBarrierKind::IdleMethod, "machdep.idle=" + method};
    } else if (!method.empty() && traits) {
        settings.idleBarrier.emplace();
    }
    const bool onlyHalts = settings.idleBarrier && settings.idleBarrier->kind == IdleBarrierKind::IdleMethod;
    for (const Cpu& cpu : machine.cpus) {
        std::size_t enterable = onlyHalts ? std::min<std::size_t>(cpu.idleStates.size(), 1) : cpu.idleStates.size();
        while (traits && traits->stopsInC3 && enterable > 1 && cpu.idleStates[enterable - 1].acpiType == 3) {
            --enterable;
            settings.idleBarrier = {IdleBarrierKind::EventTimer, "kern.eventtimer.timer=" + timer};
        }
        // It reads back what was asked for, which may lie past the list: Cmax gives C8.
        const std::string lowest = lowerCase(text(fmt::format("dev.cpu.{}.cx_lowest", cpu.id)));
        const auto depth = lowest == "cmax" ? 8 : parseUnsigned(lowest.substr(lowest.empty() ? 0 : 1)).value_or(0);
        if (depth > 0 && enterable > 0) {
            settings.idleLimit[cpu.id] = cpu.idleStates[std::min<std::size_t>(depth, enterable) - 1].name;
        }
    }
}

/// See sysctl_epp_select() in sys/x86/cpufreq/hwpstate_intel.c, which moves the reading thread to that CPU.
void SettingsReader::readFreeBsdEpp(const Machine& machine, Settings& settings) {
    const auto version = kernelVersion(machine);
    bool any = false;
    for (const std::string driver : {"hwpstate_intel", "hwpstate_amd"}) {
        for (const Cpu& cpu : machine.cpus) {
            const std::string device = fmt::format("dev.{}.{}", driver, cpu.id);
            if (const std::string epp = text(device + ".epp", cpu.id); !epp.empty()) {
                any = true;
                settings.policies.push_back({device, {cpu.id}, "", epp});
                // No node gives the scale. It was a percentage until FreeBSD 16, and a value above 100 is proof.
                eppScaleIsRaw_ = eppScaleIsRaw_ || driver == "hwpstate_amd" || parseNumber(epp) > 100 ||
                                 (version && version->first >= 16);
            }
        }
    }
    settings.eppScaleTop = eppScaleIsRaw_ ? 255 : 100;
    // That sysctl only allows package control. Intel's driver also needs the CPU to have it, which a paste leaves open.
    const CpuIdentity& identity = machine.identity;
    const bool cpuLacksIt = identity.vendor == Vendor::Intel && !identity.flags.empty() && !identity.has("hwp_pkg_req");
    settings.eppPackageWide = any && !cpuLacksIt && text("machdep.hwpstate_pkg_ctrl") == "1";
}

void SettingsReader::readFreeBsd(const Machine& machine, Settings& settings) {
    if (!machine.policies.empty() && !machine.policies.front().levelsMhz.empty()) {
        readFreeBsdLevel(machine.policies.front(), settings);
    }
    readFreeBsdIdleLimits(machine, settings);
    readFreeBsdEpp(machine, settings);
    settings.clocksource = text("kern.timecounter.hardware");
    if (known(machine.registerLongTermW) && !machine.cpus.empty()) {
        settings.powerLimits = {{.package = std::max(machine.cpus.front().package, 0),
                                 .longTermW = machine.registerLongTermW,
                                 .shortTermW = machine.registerShortTermW}};
    }
    settings.powerLimitLocked = machine.powerLimitLocked.value_or(false);
}

} // namespace turboscope
