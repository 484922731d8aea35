#include "knobs/definitions/definitions.h"
#include "knobs/definitions/placements.h"
#include "knobs/definitions/policies.h"

namespace turboscope {
namespace {

/// Those that are online. Empty while SMT is off.
CpuSet secondThreads(const Machine& machine) {
    return cpusWhere(machine.cpus, &Cpu::id,
                     [](const Cpu& cpu) { return cpu.firstSibling >= 0 && cpu.firstSibling != cpu.id; });
}

void describeSmt(const KnobContext& context, Knob& knob) {
    if (context.onFreeBsd()) {
        knob.reason = "it is a boot setting: machdep.hyperthreading_allowed=0 in /boot/loader.conf";
        return;
    }
    knob.choices = onOrOff;
    if (context.settings.smt.empty()) {
        knob.reason = "this machine has no SMT that the kernel can switch";
    } else if (context.settings.smt == "forceoff") {
        knob.reason = "SMT was forced off until the next boot";
    }
    knob.takesOffline["off"] = secondThreads(context.machine);
}

std::string smtObstacle(const KnobContext& context) {
    const Strings names = placementsInTheWay(context, secondThreads(context.machine));
    if (names.empty()) {
        return "";
    }
    return fmt::format("switching it would undo for good {}; unpin or end them first", join(names, ", and "));
}

/// Taking a CPU offline and back can reset any of its settings, and which ones differs by driver and kernel
/// (cpufreq_online in drivers/cpufreq/cpufreq.c). So all are saved, to be checked once the CPUs are back.
void planSmt(WritePlan& plan) {
    savePlacements(plan);
    for (const Cpu& cpu : plan.machine.cpus) {
        const std::string folder = fmt::format("{}/cpu{}/", cpuFolder, cpu.id);
        if (cpu.online) {
            plan.save(folder + "power/energy_perf_bias");
            plan.save(folder + "power/pm_qos_resume_latency_us");
            for (std::size_t state = 0; state < cpu.idleStates.size(); ++state) {
                plan.save(fmt::format("{}cpuidle/state{}/disable", folder, state));
            }
        }
    }
    for (const Policy& policy : policiesOf(plan)) {
        saveClockLimits(plan, policy);
        saveGovernorsSettings(plan, policy);
        plan.save(policy.folder + "scaling_governor");
        if (policy.now.boostOff || plan.os.text(policy.folder + "boost") == "1") { // Any other 0 may be false.
            plan.save(policy.folder + "boost");
        }
    }
    for (const Cpu& cpu : plan.machine.cpus) {
        if (!cpu.online) {
            plan.save(fmt::format("{}/cpu{}/online", cpuFolder, cpu.id)); // Switching SMT on brings it online.
        }
    }
    plan.set(cpuFolder + "/smt/control", plan.change.value);
}

} // namespace

KnobDefinition smtKnob() {
    return {.name = "smt",
            .title = "SMT",
            .describe = describeSmt,
            .planWrites = planSmt,
            .obstacle = smtObstacle,
            .moves = {"turbo", "governor", "epp", "max-mhz", "min-mhz", "idle-limit"},
            .action = "Turn SMT {} now",
            // A program may pin itself at any time of a search, and an unplugged CPU ends others' perf events.
            .tuned = Tuned::IfChosen};
}

} // namespace turboscope
