#include "knobs/registry.h"

// Every knob, in the order of application: an earlier one resets or bounds later ones. Each line names a function,
// defined in the knob's own file, that adds its definition.
#define TURBOSCOPE_KNOBS(KNOB)                                                                                         \
    KNOB(addSmtKnob)                                                                                                   \
    KNOB(addTurboKnob)                                                                                                 \
    KNOB(addGovernorKnob)                                                                                              \
    KNOB(addEppKnob)                                                                                                   \
    KNOB(addMaxMhzKnob)                                                                                                \
    KNOB(addMinMhzKnob)                                                                                                \
    KNOB(addEventTimerKnob)                                                                                            \
    KNOB(addIdleLimitKnob)                                                                                             \
    KNOB(addClocksourceKnob)                                                                                           \
    KNOB(addPlatformProfileKnob)                                                                                       \
    KNOB(addPowerLimitKnob)                                                                                            \
    KNOB(addTickKnobs)                                                                                                 \
    KNOB(addSchedulerKnobs)

namespace turboscope {

#define TURBOSCOPE_DECLARE(add) void add(std::vector<KnobDefinition>& knobs);
TURBOSCOPE_KNOBS(TURBOSCOPE_DECLARE)

const std::vector<KnobDefinition>& knobDefinitions() {
    static const std::vector<KnobDefinition> definitions = [] {
        std::vector<KnobDefinition> knobs;
#define TURBOSCOPE_CALL(add) add(knobs);
        TURBOSCOPE_KNOBS(TURBOSCOPE_CALL)
        return knobs;
    }();
    return definitions;
}

const KnobDefinition* findDefinition(std::string_view name) {
    const auto& all = knobDefinitions();
    const auto found = std::find_if(all.begin(), all.end(), [&](const auto& each) { return each.name == name; });
    return found == all.end() ? nullptr : &*found;
}

bool isKnobName(std::string_view name) {
    return findDefinition(name) != nullptr;
}

Strings knobNames(std::optional<Platform> platform) {
    Strings names;
    for (const KnobDefinition& definition : knobDefinitions()) {
        if (!platform || !definition.tunable || definition.tunable->platform == platform) {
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
    return knob->action.empty() ? fmt::format("Set {} to {}{}{} now", lowerCase(knob->title), change.value,
                                              knob->unit.empty() ? "" : " ", knob->unit)
                                : fmt::format(fmt::runtime(knob->action), change.value);
}

void sortChanges(std::vector<Change>& changes) {
    std::stable_sort(changes.begin(), changes.end(), [](const Change& a, const Change& b) {
        return std::less<>()(findDefinition(a.knob), findDefinition(b.knob));
    });
}

std::vector<Knob> describeKnobs(Os& os, const Machine& machine, const Settings& settings, std::string_view only) {
    const NamedValues listed = listSettings(settings);
    std::map<std::string, std::string> values(listed.begin(), listed.end());
    std::vector<Knob> knobs;
    for (const std::string& name : knobNames(machine.platform)) {
        const KnobDefinition& definition = *findDefinition(name);
        const bool exists = !definition.tunable || definition.tunable->listedIfAbsent || values.contains(name);
        if (exists && (only.empty() || only == name)) {
            Knob knob{.name = name, .title = definition.title, .value = values[name], .unit = definition.unit};
            definition.describe({os, machine, settings}, knob);
            if (knob.values.empty()) {
                knob.addValue(knob.value, CpuScope::all());
            }
            knobs.push_back(std::move(knob));
        }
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
    }
    return knobs;
}

void writeTunable(WritePlan& plan) {
    const Tunable tunable = findDefinition(plan.change.knob)->tunable.value_or(Tunable());
    const auto node = std::find_if(tunable.nodes.begin(), tunable.nodes.end(),
                                   [&](const std::string& each) { return plan.os.open(each) != nullptr; });
    if (node == tunable.nodes.end()) {
        throw Error("this kernel has no node for {}", plan.change.knob);
    }
    plan.set(*node, !tunable.isSwitch ? plan.change.value : plan.change.value == "on" ? "1" : "0");
}

} // namespace turboscope
