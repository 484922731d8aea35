#include "knobs/definitions/definitions.h"
#include "knobs/definitions/policies.h"

namespace turboscope {
namespace {

constexpr const char* fixedByGovernor = "the performance governor fixes it; choose another governor first";

std::string freeBsdEppNode(Os& os, int cpu) {
    return fmt::format("dev.hwpstate_{}.{}.epp", os.open("dev.hwpstate_amd.0.epp") ? "amd" : "intel", cpu);
}

/// Under package control a write steers the whole package, but updates only that CPU's copy of the value
/// (sysctl_epp_select in sys/x86/cpufreq/hwpstate_intel.c).
bool eppCopiesDiffer(const KnobContext& context) {
    std::map<int, std::string> byPackage;
    return std::ranges::any_of(context.machine.cpus, [&](const Cpu& cpu) {
        const std::string copy = context.os.text(freeBsdEppNode(context.os, cpu.id));
        return !copy.empty() && byPackage.try_emplace(cpu.package, copy).first->second != copy;
    });
}

void describeFreeBsdEpp(const KnobContext& context, Knob& knob) {
    if (!context.os.open(freeBsdEppNode(context.os, 0))) {
        knob.reason = "only hwpstate_intel, and hwpstate_amd under CPPC, have an energy preference";
        return;
    }
    knob.lowest = 0;
    knob.highest = context.settings.eppScaleTop;
    knob.perCpu = !context.settings.eppPackageWide;
    knob.scope = knob.perCpu ? "each CPU" : "the whole package";
    if (context.settings.eppPackageWide && eppCopiesDiffer(context)) {
        knob.reason = "the CPUs of a package share one EPP but show different ones, so the one in force is unknown and "
                      "could not be put back; first set the same value on every CPU with sysctl";
    }
}

void describeEpp(const KnobContext& context, Knob& knob) {
    describePerPolicy(context, knob, &PolicySettings::epp);
    if (context.onFreeBsd()) {
        describeFreeBsdEpp(context, knob);
        return;
    }
    const std::vector<Policy> policies = policiesOf(context);
    if (policies.empty() || !context.os.open(policies[0].folder + "energy_performance_preference")) {
        knob.reason = "the frequency driver has no energy preference";
        return;
    }
    // Not from the kernel's list, which on AMD shrinks to one entry under the performance governor.
    knob.choices = {"performance", "balance_performance", "balance_power", "power"};
    // In intel_pstate's passive mode no governor fixes it (store_energy_performance_preference in intel_pstate.c).
    if (context.machine.frequencyDriver == "intel_cpufreq") {
        return;
    }
    if (std::ranges::all_of(policies, [](auto& each) { return each.now.governor == "performance"; })) {
        knob.reason = fixedByGovernor;
        knob.blockedChoices = knob.choices;
    }
    knob.conflict = [policies](const Change& change, const std::vector<Change>& earlier) {
        const bool fixed = std::ranges::any_of(policies, [&](const Policy& policy) {
            return change.cpus.overlaps(policy.cpus) &&
                   valueAfter(earlier, "governor", policy.cpus).value_or(policy.now.governor) == "performance";
        });
        return fixed && change.value != "performance" ? fixedByGovernor : "";
    };
}

void planEpp(WritePlan& plan) {
    if (plan.onFreeBsd()) {
        for (const int cpu : plan.change.cpus.among(plan.machine.online())) {
            plan.set(freeBsdEppNode(plan.os, cpu), plan.change.value, 1); // A percentage is rounded.
        }
        return;
    }
    for (const Policy& policy : policiesOf(plan, plan.change)) {
        plan.set(policy.folder + "energy_performance_preference", plan.change.value);
    }
}

} // namespace

KnobDefinition eppKnob() {
    return {.name = "epp",
            .title = "Energy preference",
            .describe = describeEpp,
            .planWrites = planEpp,
            .readingWakesCpus = true,
            .tuned = Tuned::Usually,
            .tlpKey = "CPU_ENERGY_PERF_POLICY",
            .contestedBy = "tuned tuned-ppd TLP auto-cpufreq power-profiles-daemon"};
}

} // namespace turboscope
