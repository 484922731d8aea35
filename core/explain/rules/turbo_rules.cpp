#include "base/quantities.h"
#include "explain/rules/cap_evidence.h"
#include "explain/rules/policy_search.h"
#include "explain/rules/rules.h"
#include "machine/top_clocks.h"

namespace turboscope {
namespace {

Finding turboOffInFirmware(const Situation& now) {
    const bool hasTurbo = known(now.coreKind().turboMhz) || known(now.top.mhz);
    const std::string& evidence = now.settings.turboEvidence;
    return {.evidence = fmt::format("Turbo is off in the firmware{}{}{}.", hasTurbo ? "" : ", or this CPU has none",
                                    evidence.empty() ? "" : ": ", evidence),
            .remedy = hasTurbo ? "Turn it on in the firmware's setup (BIOS or UEFI)."
                               : "If this model has turbo, enable it in the firmware's setup (BIOS or UEFI).",
            .costMhz = now.reachableMhz() - now.coreKind().baseMhz,
            .likely = !hasTurbo};
}

Finding turboOffInOs(const Situation& now) {
    const CpuSet some = cpusWithBoostOff(now.settings);
    const bool everywhere = some.empty() || some == now.machine.online();
    const bool matters = everywhere || !now.loaded() || touchesBusy(now, some);
    const std::string& evidence = now.settings.turboEvidence;
    return {.evidence = fmt::format("Turbo is off in the OS{}{}{}.{}", everywhere ? "" : " for " + now.nameOf(some),
                                    evidence.empty() ? "" : ": ", evidence, suspects(now.settings)),
            .remedy = now.machine.pasted && now.machine.turbo != TurboSupport::Present
                          ? "Turn turbo on. If that is refused, the firmware has disabled it."
                          : "Turn turbo on.",
            .costMhz = matters ? now.reachableMhz() - now.coreKind().baseMhz : missing,
            .knob = "turbo",
            .value = "on",
            .likely = now.settings.turboInDoubt};
}

/// A paste's switch and its clocks are of different moments, and some drivers ignore the switch.
Finding weighedAgainstClock(const Situation& now, Finding off) {
    const double baseMhz = now.coreKind().baseMhz;
    if (now.machine.pasted && now.turboIsOff() && runsAboveCap(now, now.busyOrAll(), baseMhz)) {
        off.evidence += fmt::format(" But the clock is above the base of {}, so turbo was on when the clock was read.",
                                    formatClock(baseMhz));
        off.remedy = askForLogAndSettings();
        off.costMhz = missing;
        off.knob = off.value = "";
        off.likely = true;
    }
    return off;
}

} // namespace

Ruling turboOff(const Situation& now) {
    const Machine& machine = now.machine;
    if (const CpuSet off =
            now.program != nullptr && now.settings.turbo == TurboState::Off ? cpusWithBoostOff(now.settings) : CpuSet();
        !off.empty() && now.programAvoids(off) &&
        holdsOn(now, now.programCpus, [](const auto& policy) { return policy.boostRead; })) {
        return holdsOnlyElsewhere(now, "Turbo is off", off);
    }
    switch (now.settings.turbo) {
    case TurboState::FirmwareOff: return weighedAgainstClock(now, turboOffInFirmware(now));
    case TurboState::Off: return weighedAgainstClock(now, turboOffInOs(now));
    case TurboState::Absent: return RuledOut("This CPU has no turbo.");
    case TurboState::On:
    case TurboState::Unknown: break;
    }
    const bool oneSwitch = machine.platform == Platform::FreeBsd || machine.logged();
    if (oneSwitch && now.clockMhz > 1.02 * now.coreKind().baseMhz) {
        return RuledOut("The clock is above the base of {}.", formatClock(now.coreKind().baseMhz));
    }
    if (now.settings.turbo == TurboState::Unknown && now.settings.turboInDoubt) {
        return NotChecked(now.settings.turboEvidence + ", but without root or on AMD it can say so wrongly. " +
                          needsSetting(now, "cpufreq/boost").step);
    }
    if (now.settings.turbo == TurboState::Unknown) {
        return machine.platform == Platform::FreeBsd
                   ? needsRegisters(now, "Load one core, and see whether it passes the base clock.")
                   : needsSetting(now, driverListsEveryClock(machine)
                                           ? "scaling_boost_frequencies or acpi_cppc/highest_perf"
                                           : "intel_pstate/no_turbo or cpufreq/boost");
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

bool turboOffAccountsForGap(const Situation& now, const Finding& /*finding*/) {
    return !known(now.coreKind().baseMhz) && !now.isFarBelowNominal();
}

} // namespace turboscope
