#include "knobs/definitions/device_knobs.h"

#include "base/quantities.h"
#include "helper/node_table.h"

namespace turboscope {
namespace {

/// The knob comes with its gate.
void describeDeviceKnob(const KnobContext& /*context*/, Knob& knob) {
    const DeviceGate gate = knob.gate.value_or(DeviceGate());
    knob.value = gate.saving ? "on" : "off";
    knob.addValue(knob.value, CpuScope::all());
    knob.choices = onOrOff;
    knob.warning = gate.risk;
    if (findDefinition(knob.name)->perDevice) {
        knob.scope = nameOfDevice(gate);
        knob.title += " of " + knob.scope;
    }
}

/// The driver sets every codec anew, even one that a user or its own deny list had set apart (snd_hda_set_power_save).
void saveCodecs(WritePlan& plan) {
    const std::string folder = "/sys/bus/hdaudio/devices";
    for (const std::string& codec : plan.os.list(folder)) {
        if (codec.starts_with("hdaudio")) { // The others belong to other drivers.
            plan.save(fmt::format("{}/{}/power/control", folder, codec));
            plan.save(fmt::format("{}/{}/power/autosuspend_delay_ms", folder, codec));
        }
    }
}

/// Barring L1 bars its substates too, and allowing it again does not allow them (aspm_attr_store_common).
void saveSubstates(WritePlan& plan, const std::string& linkNode) {
    for (const char* file : {"l1_1_aspm", "l1_2_aspm", "l1_1_pcipm", "l1_2_pcipm"}) {
        plan.save(siblingOf(linkNode, file));
    }
}

/// The list of choices as it reads with this one in brackets.
std::string withChoiceInBrackets(const std::string& listed, const std::string& choice) {
    const auto marked = [&](std::string_view word) { return word == choice ? '[' + choice + ']' : std::string(word); };
    return join(mapped(words(listed, " []"), marked), " ");
}

void planDeviceKnob(WritePlan& plan) {
    const LiveGate gate = gateOfKnob(plan, plan.change.knob);
    const bool on = plan.change.value == "on";
    for (const GateNode& node : gate.nodes) {
        const std::string found = plan.os.text(node.node);
        // Another value that saves power, such as a longer delay or a deeper policy, stays.
        if ((gate.saving || found == node.saving) == on) {
            plan.alreadySet.push_back({node.node, found});
            continue;
        }
        if (node.node.ends_with("/power_save")) {
            saveCodecs(plan);
        } else if (isLinkNode(node.node) && !on) {
            saveSubstates(plan, node.node);
        }
        const std::string value = valueOfGateNode(node, plan.change.value);
        if (Write* write = plan.set(node.node, value); write != nullptr && gate.gate == Gate::LinkPolicy) {
            write->expected = withChoiceInBrackets(found, value);
        }
    }
}

} // namespace

KnobDefinition deviceKnob(const std::string& name, Gate gate, const std::string& tlpKey,
                          const std::string& contestedBy) {
    return {.name = name,
            .title = capitalized(std::string(cureOf(gate))),
            .describe = describeDeviceKnob,
            .planWrites = planDeviceKnob,
            .tlpKey = tlpKey,
            .contestedBy = contestedBy,
            .gate = gate,
            .perDevice = gate != Gate::LinkPolicy && gate != Gate::AudioCodec};
}

bool isDeviceIdentity(std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789abcdef:.") == std::string_view::npos;
}

std::vector<Knob> describeDeviceKnobs(const KnobContext& context, std::string_view only) {
    std::vector<Knob> knobs;
    for (const LiveGate& gate : gatesWithKnobs(context.os, context.machine)) {
        const KnobDefinition* definition = findDefinition(gate.knob);
        if (definition != nullptr && (only.empty() || only == gate.knob)) {
            knobs.push_back(
                {.name = gate.knob, .title = definition->title, .gate = static_cast<const DeviceGate&>(gate)});
            definition->describe(context, knobs.back());
        }
    }
    std::ranges::stable_sort(knobs, {}, [](const Knob& knob) { return findDefinition(knob.name); });
    return knobs;
}

LiveGate gateOfKnob(const KnobContext& context, const std::string& knob) {
    const std::vector<LiveGate> gates = gatesWithKnobs(context.os, context.machine);
    const LiveGate* gate = findBy(gates, &LiveGate::knob, knob);
    if (gate == nullptr) {
        throw Error("{} cannot be changed: its device has gone", knob);
    }
    return *gate;
}

std::string valueOfGateNode(const GateNode& node, const std::string& knobValue) {
    if (knobValue == "on") {
        return node.saving;
    }
    if (node.node.ends_with("/power/control")) {
        return "on";
    }
    if (node.node.ends_with("/link_power_management_policy")) {
        return "max_performance";
    }
    return node.node.ends_with("/policy") ? "default" : "0";
}

bool isLinkNode(std::string_view node) {
    return node.ends_with("/link/l1_aspm");
}

} // namespace turboscope
