#include "knobs/definitions/definitions.h"
#include "knobs/definitions/policies.h"

namespace turboscope {
namespace {

constexpr const char* noTurboFile = "/sys/devices/system/cpu/intel_pstate/no_turbo";
constexpr const char* boostFile = "/sys/devices/system/cpu/cpufreq/boost";

void describeTurbo(const KnobContext& context, Knob& knob) {
    const std::vector<FrequencyPolicy>& policies = context.machine.policies;
    const bool marker = !policies.empty() && hasTurboMarker(policies.front().levelsMhz);
    knob.choices = onOrOff;
    if (!cpusWithBoostOff(context.settings).empty()) {
        for (const PolicySettings& policy : context.settings.policies) {
            knob.addValue(policy.boostOff ? "off" : "on", policy.cpus);
        }
    }
    if (context.settings.turbo == TurboState::Absent) {
        knob.value = "";
        knob.reason = "this CPU reports no turbo";
    } else if (context.settings.turbo == TurboState::FirmwareOff) {
        knob.value = "off";
        knob.reason = "the firmware has disabled turbo; enable it in the firmware setup";
    } else if (context.onFreeBsd() ? marker : context.os.open(noTurboFile) || context.os.open(boostFile)) {
        warnOfPowerd(context.settings, knob);
    } else if (policies.empty()) {
        knob.reason = "there is no frequency driver to switch turbo";
    } else {
        knob.reason = marker ? "the frequency driver has no turbo switch; a max-mhz at the base clock ends turbo"
                             : "the frequency driver has no turbo switch";
    }
}

/// The other drivers may overwrite the user's cap as they switch (cpufreq_boost_set_sw in drivers/cpufreq/cpufreq.c).
std::string turboObstacle(const KnobContext& context) {
    const std::string& driver = context.machine.frequencyDriver;
    return driver.starts_with("intel") || driver == "acpi-cpufreq" ? "" : hiddenCapObstacle(context);
}

/// Turbo is the first level, and any other level has it off.
void planFreeBsdTurbo(WritePlan& plan, bool on) {
    const std::vector<double>& levelsMhz = plan.machine.policies.front().levelsMhz;
    const double mhz = on ? levelsMhz[0] : std::fmin(levelsMhz[1], plan.os.number(freeBsdLevelNode));
    if (plan.set(freeBsdLevelNode, formatFixed(mhz, 0)) == nullptr && !on) {
        plan.alreadySet.back().anyUpTo = levelsMhz[1];
    }
}

void planTurbo(WritePlan& plan) {
    const bool on = plan.change.value == "on";
    if (plan.onFreeBsd()) {
        planFreeBsdTurbo(plan, on);
        return;
    }
    for (const Policy& policy : policiesOf(plan)) {
        // The switch rewrites the limits, or hides those above base from a later max-mhz or min-mhz.
        saveClockLimits(plan, policy);
        // The global switch overwrites each policy's own (cpufreq_boost_trigger_state in cpufreq.c). A 0 there counts
        // only with `boostOff`: Linux 6.6 to 6.9 can show 0 with boost on, and writing it back would turn boost off.
        if (policy.now.boostOff && on) {
            plan.set(policy.folder + "boost", "1");
        } else if (policy.now.boostOff) {
            plan.save(policy.folder + "boost");
        }
    }
    if (plan.os.open(noTurboFile)) {
        plan.save(cpuFolder + "/intel_pstate/min_perf_pct"); // store_no_turbo in intel_pstate.c may lower it.
        plan.set(noTurboFile, on ? "0" : "1");
    } else {
        plan.set(boostFile, on ? "1" : "0");
    }
}

} // namespace

KnobDefinition turboKnob() {
    return {.name = "turbo",
            .title = "Turbo",
            .describe = describeTurbo,
            .planWrites = planTurbo,
            .obstacle = turboObstacle,
            .moves = {"max-mhz", "min-mhz", "max-perf-pct"},
            .action = "Turn turbo {} now",
            .tuned = Tuned::Usually,
            .tlpKey = "CPU_BOOST",
            .contestedBy = "tuned tuned-ppd TLP auto-cpufreq power-profiles-daemon thermald powerd powerd++"};
}

} // namespace turboscope
