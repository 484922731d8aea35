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

void addGovernorKnob(std::vector<KnobDefinition>& knobs) {
    knobs.push_back({.name = "governor",
                     .title = "Governor",
                     .describe = describeGovernor,
                     .planWrites = planGovernor,
                     .shares = {SharedState::FrequencyPolicies},
                     .configurationLabel = "{}"});
}

} // namespace turboscope
