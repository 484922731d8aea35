#include "explain/rules/reported_limits.h"
#include "explain/rules/rules.h"
#include "machine/cpu_models.h"
#include "machine/top_clocks.h"

namespace turboscope {
namespace {

constexpr const char* askTheHost = "Run Turboscope on the host: a virtual machine cannot see this.";
// Each ends with its command, so that no full stop is copied with it.
constexpr const char* logCommand = "sudo turbostat -n 1";
constexpr const char* linuxSettingsCommand = "grep -rs . /sys/devices/system/cpu/{online,intel_pstate,cpufreq}";
constexpr const char* freeBsdSettingsCommand = "sysctl -i hw.ncpu dev.cpu dev.cpufreq dev.hwpstate_intel machdep.idle";

NotChecked askForLog() {
    return NotChecked(Prose("While the machine is busy, run this and paste all of its output: ", logCommand));
}

bool isPrivileged(const Machine& machine) {
    return machine.privileged || machine.sourceUsable("perf") || machine.sourceUsable("msr") ||
           machine.sourceUsable("energy");
}

Strings whatRegistersShow(const Machine& machine) {
    const bool intel = machine.identity.vendor == Vendor::Intel;
    // RAPL came with Sandy Bridge, which also brought the 100 MHz bus, and with Zen.
    const bool hasRapl = intel ? machine.busMhz == 100 : machine.identity.family >= 0x17;
    Strings shown{
        findModel(machine.identity) != nullptr && machine.turbo != TurboSupport::Absent ? "the turbo ratio limits" : "",
        intel ? "the CPU's own throttling flags" : "whether the firmware has disabled boost",
        hasRapl && !machine.sourceUsable("energy") ? "the watts" : "",
        machine.platform == Platform::Linux && !isPrivileged(machine) ? "latency requests" : ""};
    std::erase(shown, "");
    return shown;
}

} // namespace

std::string stepToRegisters(const Machine& machine) {
    if (machine.identity.vendor == Vendor::Other || machine.sourceUsable("msr")) {
        return "";
    }
    const bool freeBsd = machine.platform == Platform::FreeBsd;
    if (!isPrivileged(machine)) {
        return freeBsd && !machine.cpuctlLoaded ? "Run kldload cpuctl as root, then unlock or use sudo."
                                                : "Unlock, or use sudo.";
    }
    const CoreKind& kind = machine.kinds.front();
    if (!kind.ladder.empty() && !kind.ladderMeasured) {
        return ""; // The turbo ratio limits came from a register.
    }
    if (!describeUnknownModel(machine.identity).empty()) {
        return "";
    }
    return freeBsd ? "Load the cpuctl module: sudo kldload cpuctl." : "Load the msr module: sudo modprobe msr.";
}

Prose askForLogAndSettings() {
    return {"Load every core fully, and paste all the output of: ",
            fmt::format("{}; {}", logCommand, linuxSettingsCommand)};
}

NotChecked needsMoreLooks() {
    return NotChecked("Watch it for longer: it was seen too seldom to tell where it runs.");
}

NotChecked needsHost() {
    return NotChecked(askTheHost);
}

Ruling holdsOnlyElsewhere(const Situation& now, std::string_view setting, const CpuSet& cpus) {
    if (!now.placeIsSure) {
        return needsMoreLooks();
    }
    return RuledOut("{} only for {}, where the program does not run.", setting, now.nameOf(cpus));
}

NotChecked needsLoad(const Situation& now) {
    // turbostat runs only on x86.
    if (isPastedRaspberryPi(now) || (now.recent == nullptr && driverListsEveryClock(now.machine))) {
        return NotChecked({"Run ", "turboscope-cli explain", " on that machine while it is busy."});
    }
    if (now.machine.pasted && now.machine.platform == Platform::Linux) {
        return askForLog();
    }
    if (now.recent == nullptr) {
        return NotChecked(
            {"Run ", "turboscope-cli explain",
             fmt::format(" on that machine while it is busy{}.",
                         now.machine.platform == Platform::FreeBsd ? "" : ", or open a turbostat log of it")});
    }
    if (now.machine.logged()) {
        return askForLog();
    }
    return NotChecked(now.loaded() ? "Sample every CPU: leave out --passive and --untouched."
                                   : Prose("Run a load, such as ", "turboscope-cli load integer --cpus 0", "."));
}

NotChecked needsSetting(const Situation& now, std::string_view listing) {
    if (now.machine.virtualMachine) {
        return NotChecked(askTheHost);
    }
    if (now.machine.pasted || now.machine.logged()) {
        return NotChecked(Prose("Run this and paste its output: ", now.machine.platform == Platform::Linux
                                                                       ? linuxSettingsCommand
                                                                       : freeBsdSettingsCommand));
    }
    if (now.machine.origin == Origin::Capture) {
        return NotChecked({fmt::format("Add {} to the capture, if the machine has it; ", listing),
                           "turboscope-cli capture", " writes all that is needed."});
    }
    if (now.machine.frequencyDriver.empty() && now.machine.platform == Platform::Linux) {
        return NotChecked(
            fmt::format("Load a frequency driver, such as {}; the firmware may have to allow it.",
                        now.machine.identity.vendor == Vendor::Other ? "cppc_cpufreq or cpufreq-dt" : "acpi-cpufreq"));
    }
    return NotChecked(fmt::format("Look at {}, which could not be read.", listing));
}

NotChecked needsRegisters(const Situation& now, const Prose& otherwise) {
    if (now.machine.virtualMachine) {
        return NotChecked(askTheHost);
    }
    if (!now.loaded()) {
        return needsLoad(now);
    }
    if (now.machine.logged() && !known(now.machine.busMhz) && now.machine.identity.vendor != Vendor::Amd) {
        return askForLog(); // Its banner is missing.
    }
    if (now.machine.logged()) {
        return NotChecked({"Run ", "sudo turboscope-cli explain", " on that machine while it is busy."});
    }
    const std::string step = stepToRegisters(now.machine);
    if (const std::string unknown = describeUnknownModel(now.machine.identity); !unknown.empty()) {
        return NotChecked(fmt::format("{}, so most of its registers are not read. ", unknown) +
                          (step.empty() ? otherwise : Prose(step)));
    }
    return NotChecked(step.empty() ? otherwise : step);
}

std::string describeUnseen(const Situation& now) {
    const Machine& machine = now.machine;
    if (machine.origin != Origin::Native || machine.virtualMachine || stepToRegisters(machine).empty()) {
        return "";
    }
    return fmt::format("With {}, {} would show too. {}",
                       !isPrivileged(machine) ? "privilege" : "access to the CPU's registers",
                       joinWithAnd(whatRegistersShow(machine)), stepToRegisters(machine));
}

} // namespace turboscope
