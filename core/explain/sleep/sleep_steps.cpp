#include "explain/sleep/explain_sleep.h"
#include "explain/sleep/sleep_rules.h"

namespace turboscope {
namespace {

constexpr const char* idleLogCommand = "sudo turboscope-cli explain --idle";

bool isFreeBsd(const SleepSituation& now) {
    return now.machine.platform == Platform::FreeBsd;
}

/// Each such step ends with its command, so that no full stop is copied with it.
Prose askToPaste(const char* command) {
    return {"Leave the machine alone, run this and paste all of its output: ", command};
}

Prose askForIdleLog(const SleepSituation& now) {
    return askToPaste(isFreeBsd(now) ? idleLogCommand : "sudo turbostat sleep 30");
}

/// For what the registers of an Intel CPU show. `otherwise` is said where they are open already.
Prose stepToPackageRegisters(const SleepSituation& now, const char* otherwise) {
    const Machine& machine = now.machine;
    if (machine.virtualMachine) {
        return needsHost().step;
    }
    if (machine.identity.vendor == Vendor::Amd) {
        return "AMD's CPUs have no counters for the package's sleep, and do not show its limit.";
    }
    if (now.fromOtherTools()) {
        return askForIdleLog(now);
    }
    if (machine.identity.vendor != Vendor::Intel) {
        return "Only Intel's CPUs show the package's sleep.";
    }
    if (now.recent == nullptr) {
        return {"Run ", idleLogCommand, " on that machine."};
    }
    const std::string step = stepToRegisters(machine);
    return step.empty() ? otherwise : step;
}

} // namespace

Prose stepToPackageCounters(const SleepSituation& now) {
    return stepToPackageRegisters(now, "No counter of the package's sleep is known on this CPU.");
}

Prose stepToPackageLimit(const SleepSituation& now) {
    return stepToPackageRegisters(now, "Look for a package C-state limit in the firmware's setup (BIOS or UEFI).");
}

Prose stepToIdleStates(const SleepSituation& now) {
    if (now.machine.virtualMachine) {
        return needsHost().step;
    }
    if (now.fromOtherTools()) {
        return askToPaste(isFreeBsd(now) ? "sysctl dev.cpu machdep.idle"
                                         : "sudo turbostat sleep 30; cpupower idle-info");
    }
    if (now.recent == nullptr) {
        return {"Run ", idleLogCommand, " on that machine."};
    }
    if (now.machine.idleStates.empty()) {
        return "Load an idle driver, such as intel_idle or acpi_idle; the firmware may have to allow C-states.";
    }
    return {"With privilege, ", idleLogCommand, " names any program that asks for a short latency."};
}

Prose stepToWakers(const SleepSituation& now) {
    if (now.fromOtherTools() || now.recent == nullptr) {
        return now.wakeReport == nullptr && now.recent == nullptr && now.fromOtherTools()
                   ? askForIdleLog(now)
                   : Prose("Find the sources with ", "turboscope-cli wakers", " on that machine.");
    }
    return {"Find the sources with ", "turboscope-cli wakers", "."};
}

Prose stepToDevices(const SleepSituation& now) {
    if (isFreeBsd(now) && isPasteOnSleep(now.machine, now.settings)) {
        return "Change one suspect at a time, keep each change while you try the next, and watch the watts.";
    }
    if (isFreeBsd(now)) {
        return {"Go through the suspects, and see which links have ASPM off: ", "pciconf -lc"};
    }
    const bool listed = now.devices != nullptr && !now.devices->gates.empty();
    if (now.fromOtherTools() && !listed) {
        return askToPaste(now.machine.packageLimit && now.packageIsCounted()
                              ? "sudo lspci -vv"
                              : "sudo turbostat sleep 30; sudo lspci -vv");
    }
    if (now.fromOtherTools() && !now.packageIsCounted()) {
        return "It is not known how deeply the package sleeps. " + askForIdleLog(now);
    }
    return {"Only a trial shows what a device costs, and several may block at once. The command ", idleSearchCommand,
            " tries the safe changes, and puts them back."};
}

} // namespace turboscope
