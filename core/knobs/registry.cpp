#include "knobs/registry.h"

#include "helper/node_table.h"
#include "knobs/definitions/definitions.h"
#include "knobs/definitions/device_knobs.h"

namespace turboscope {
namespace {

KnobDefinition freeBsdSwitch(const std::string& name, const std::string& title, const std::string& node) {
    return {.name = name,
            .title = title,
            .describe = describeTunable,
            .planWrites = writeTunable,
            .tunable = Tunable{.platform = Platform::FreeBsd, .nodes = {node}, .isSwitch = true}};
}

KnobDefinition schedulerKnob(const std::string& name) {
    return {.name = "sched." + name,
            .title = "sched." + name,
            .describe = describeTunable,
            .planWrites = writeTunable,
            .tunable = Tunable{.platform = Platform::FreeBsd,
                               .nodes = {"kern.sched.ule." + name, "kern.sched." + name},
                               .listedIfAbsent = false}};
}

} // namespace

// An earlier knob resets or bounds later ones. Each node that a knob writes needs a row in helper/node_table.cpp too.
const std::vector<KnobDefinition>& knobDefinitions() {
    static const std::vector<KnobDefinition> definitions{
        smtKnob(),
        turboKnob(),
        governorKnob(),
        eppKnob(),
        maxMhzKnob(),
        minMhzKnob(),
        {.name = "event-timer",
         .title = "Event timer",
         .describe = describeTunable,
         .planWrites = writeTunable,
         .moves = {"idle-barrier", "timer-periodic"},
         .tunable = Tunable{Platform::FreeBsd, {"kern.eventtimer.timer"}, {"kern.eventtimer.choice"}},
         .configurationLabel = "{}"},
        idleLimitKnob(),
        clocksourceKnob(),
        platformProfileKnob(),
        powerLimitKnob(),
        x3dModeKnob(),
        periodicTimerKnob(),
        freeBsdSwitch("idle-tick", "Tick when idle", "kern.eventtimer.idletick"),
        schedulerKnob("affinity"),
        schedulerKnob("balance"),
        schedulerKnob("balance_interval"),
        schedulerKnob("idlespins"),
        schedulerKnob("idlespinthresh"),
        schedulerKnob("interact"),
        schedulerKnob("preempt_thresh"),
        schedulerKnob("slice"),
        schedulerKnob("steal_idle"),
        schedulerKnob("steal_thresh"),
        deviceKnob("aspm-powersave", Gate::LinkPolicy, "PCIE_ASPM", "TLP"),
        deviceKnob("audio-power-save", Gate::AudioCodec, "SOUND_POWER_SAVE", "TLP tuned tuned-ppd"),
        deviceKnob("link-l1", Gate::Link, "", ""),
        deviceKnob("sata-link", Gate::SataLink, "SATA_LINKPWR", "TLP tuned tuned-ppd"),
        deviceKnob("runtime-pm", Gate::RuntimePm, "RUNTIME_PM", "TLP"),
        deviceKnob("usb-autosuspend", Gate::UsbSuspend, "USB", "TLP"),
    };
    return definitions;
}

const KnobDefinition* findDefinition(std::string_view name) {
    const bool hasIdentity = contains(name, ":");
    const KnobDefinition* definition = findBy(knobDefinitions(), &KnobDefinition::name, takeUntil(name, ':'));
    if (definition == nullptr || definition->perDevice != hasIdentity) {
        return nullptr;
    }
    return !hasIdentity || isDeviceIdentity(name) ? definition : nullptr;
}

bool isKnobName(std::string_view name) {
    return findDefinition(name) != nullptr;
}

bool isDeviceKnob(std::string_view name) {
    const KnobDefinition* definition = findDefinition(name);
    return definition != nullptr && definition->gate;
}

Strings knobNames(std::optional<Platform> platform) {
    Strings names;
    for (const KnobDefinition& definition : knobDefinitions()) {
        if (!definition.gate && (!platform || !definition.tunable || definition.tunable->platform == platform)) {
            names.push_back(definition.name);
        }
    }
    return names;
}

std::string describeAction(const Change& change) {
    const KnobDefinition* knob = findDefinition(change.knob);
    if (knob == nullptr) {
        return describeChange(change);
    }
    if (knob->gate) {
        return change.value == "off" ? fmt::format("Turn {} off now", cureOf(*knob->gate))
                                     : fmt::format("Try {}", cureOf(*knob->gate));
    }
    return knob->action.empty() ? fmt::format("Set {} to {}{}{} now", lowerCase(knob->title), change.value,
                                              knob->unit.empty() ? "" : " ", knob->unit)
                                : fmt::format(fmt::runtime(knob->action), change.value);
}

void sortChanges(std::vector<Change>& changes) {
    std::ranges::stable_sort(changes, {}, [](const Change& change) { return findDefinition(change.knob); });
}

std::vector<Knob> describeKnobs(Os& os, const Machine& machine, const Settings& settings, std::string_view only) {
    const NamedValues listed = listSettings(settings);
    std::map<std::string, std::string> values(listed.begin(), listed.end());
    std::vector<Knob> knobs;
    for (const std::string& name : knobNames(machine.platform)) {
        const KnobDefinition& definition = *findDefinition(name);
        const std::optional<Tunable>& tunable = definition.tunable;
        const bool exists = !tunable || tunable->listedIfAbsent || values.contains(name) ||
                            (tunable->expectedOn != nullptr && tunable->expectedOn(machine));
        if (exists && (only.empty() || only == name)) {
            Knob knob{.name = name, .title = definition.title, .value = values[name], .unit = definition.unit};
            definition.describe({os, machine, settings}, knob);
            if (knob.values.empty()) {
                knob.addValue(knob.value, CpuScope::all());
            }
            knobs.push_back(std::move(knob));
        }
    }
    if (only.empty() || isDeviceKnob(only)) {
        append(knobs, describeDeviceKnobs({os, machine, settings}, only));
    }
    return knobs;
}

std::vector<Knob> listKnobs(Os& os, const Machine& machine, const Settings& settings, std::string_view only) {
    std::vector<Knob> knobs = describeKnobs(os, machine, settings, only);
    for (Knob& knob : knobs) {
        const auto obstacle = findDefinition(knob.name)->obstacle;
        if (obstacle != nullptr && knob.available() && machine.platform == Platform::Linux) {
            knob.reason = obstacle({os, machine, settings});
        }
        if (knob.gate && knob.gate->trial == TrialClass::PrintOnly) {
            knob.reason = knob.warning.empty() ? "it is too risky to try" : knob.warning;
        }
    }
    return knobs;
}

void describeTunable(const KnobContext& context, Knob& knob) {
    const Tunable tunable = findDefinition(knob.name)->tunable.value_or(Tunable());
    const std::string& node = tunable.nodes.front();
    const NodeRule& rule = *findRule(tunable.platform, node);
    if (rule.allowed == Allowed::Range) {
        knob.lowest = rule.lowest;
        knob.highest = rule.highest;
    } else {
        knob.choices = tunable.isSwitch ? onOrOff : allowedWords(context.os, rule, node);
    }
    if (!knob.numeric() && knob.choices.size() < 2) {
        knob.reason = "the kernel offers no other";
    } else if (knob.value.empty()) {
        knob.reason = context.onFreeBsd() ? "this kernel lacks the sysctl" : "this kernel or its driver lacks the file";
    }
}

void writeTunable(WritePlan& plan) {
    const Tunable tunable = findDefinition(plan.change.knob)->tunable.value_or(Tunable());
    const auto node =
        std::ranges::find_if(tunable.nodes, [&](const std::string& each) { return plan.os.open(each) != nullptr; });
    if (node == tunable.nodes.end()) {
        throw Error("this kernel has no node for {}", plan.change.knob);
    }
    const char* digit = plan.change.value == "on" ? "1" : "0";
    plan.set(*node, tunable.isSwitch ? digit : plan.change.value);
}

} // namespace turboscope
