#include "knobs/definitions/definitions.h"
#include "knobs/definitions/policies.h"

namespace turboscope {
namespace {

void describeGovernor(const KnobContext& context, Knob& knob) {
    if (context.onFreeBsd()) {
        knob.reason = "FreeBSD has no governors; powerd sets the level";
        return;
    }
    describePerPolicy(context, knob, &PolicySettings::governor);
    if (!context.machine.policies.empty()) {
        knob.choices = wordList(context.os.text(context.machine.policies[0].folder + "scaling_available_governors"));
    }
    knob.reason = knob.choices.empty() ? noFrequencyDriver : "";
}

void planGovernor(WritePlan& plan) {
    for (const Policy& policy : policiesOf(plan, plan.change)) {
        saveGovernorsSettings(plan, policy);
        plan.set(policy.folder + "scaling_governor", plan.change.value);
    }
}

} // namespace

KnobDefinition governorKnob() {
    return {.name = "governor",
            .title = "Governor",
            .describe = describeGovernor,
            .planWrites = planGovernor,
            // The speed of the userspace governor, which is saved, reads no higher than the cap.
            .moves = {"epp", "max-mhz", "min-mhz"},
            .configurationLabel = "{}",
            .tuned = Tuned::Usually,
            .tlpKey = "CPU_SCALING_GOVERNOR",
            .contestedBy = "tuned tuned-ppd TLP auto-cpufreq power-profiles-daemon"};
}

} // namespace turboscope
