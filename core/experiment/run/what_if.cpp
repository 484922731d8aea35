#include "experiment/run/what_if.h"

#include "base/quantities.h"
#include "experiment/plan/experiment_titles.h"
#include "knobs/registry.h"

namespace turboscope {
namespace {

/// What the change's CPUs had before, other than its own value.
Strings valuesReplaced(const ChangeInForce& each) {
    Strings values;
    for (const auto& [value, cpus] : each.found) {
        if (value != each.change.value && each.change.cpus.overlaps(cpus)) {
            values.push_back(value);
        }
    }
    return values;
}

Knob knobOf(const std::vector<Knob>& knobs, const std::string& name) {
    if (const Knob* knob = findKnob(knobs, name)) {
        return *knob;
    }
    const KnobDefinition* definition = findDefinition(name);
    return definition != nullptr ? Knob{.name = name, .title = definition->title, .unit = definition->unit}
                                 : Knob{.name = name, .title = name};
}

bool areAllAmong(const CpuScope& cpus, const CpuSet& others) {
    return !cpus.isAll() && without(cpus.listed(), others).empty();
}

/// A word that is KNOB or KNOB=VALUE, perhaps with punctuation after it, under the knob's title. Others stay.
std::string wordWithTitle(const std::vector<Knob>& knobs, std::string_view word) {
    const std::size_t end = word.find_last_not_of(",.:;") + 1;
    std::string_view value = word.substr(0, end);
    const std::string name = lowerCase(takeUntil(value, '='));
    const bool isEnglish = contains(Strings{"turbo", "governor", "clocksource"}, name);
    if (!isKnobName(name) || (isEnglish && value.empty())) {
        return std::string(word);
    }
    const Knob knob = knobOf(knobs, name);
    const std::string shown = known(parseNumber(value)) ? describeValue(knob, std::string(value)) : std::string(value);
    return fmt::format("{}{}{}{}", knob.title, value.empty() ? "" : " ", shown, word.substr(end));
}

std::string onItsCpus(const Change& change) {
    return change.cpus.isAll() ? "" : " on " + describeCpus(change.cpus.listed());
}

/// Empty where one busy core shows most.
CpuSet cpusThatFeel(const std::vector<Change>& changes, const Machine& machine) {
    if (limitsPower(changes) || valueAfter(changes, "smt")) {
        return machine.usable();
    }
    CpuSet cpus;
    for (const Change& change : changes) {
        if (!change.cpus.isAll() && change.knob != "idle-limit") { // Deeper sleep helps the other cores.
            cpus.merge(CpuSet(change.cpus.listed()));
        }
    }
    return cpus;
}

/// A built-in workload counts as one load, on all the CPUs that run it.
LoadSpec loadToBenchmark(const std::vector<LoadSpec>& loads, const CpuSet& selected) {
    const auto onSelected =
        std::ranges::find_if(loads, [&](const LoadSpec& each) { return !intersection(each.cpus, selected).empty(); });
    LoadSpec load = onSelected != loads.end() ? *onSelected : loads.back();
    for (const LoadSpec& other : loads) {
        if (load.command.empty() && other.command.empty() && other.workload == load.workload) {
            load.cpus.insert(other.cpus.begin(), other.cpus.end());
        }
    }
    return load;
}

} // namespace

bool limitsPower(const std::vector<Change>& changes) {
    return valueAfter(changes, "power-limit") || valueAfter(changes, "platform-profile");
}

std::string describeValue(const Knob& knob, const std::string& value) {
    if (value.empty()) {
        return "unknown";
    }
    if (value == knob.valueForNoLimit) {
        return "none (turbo)";
    }
    return knob.unit.empty() ? value : value + ' ' + knob.unit;
}

std::string describeSetting(const std::vector<Knob>& knobs, const Change& change) {
    const Knob knob = knobOf(knobs, change.knob);
    if (knob.gate && findDefinition(knob.name)->perDevice) { // Its full title is too long for a mark on a chart.
        return fmt::format("{} {} for {}", capitalized(cureOf(knob.gate->gate)), change.value,
                           shortNameOfDevice(*knob.gate));
    }
    const bool isSwitch = change.value == "on" || change.value == "off";
    return knob.title + (isSwitch ? " " : ": ") + describeValue(knob, change.value) + onItsCpus(change);
}

std::string withTitles(const std::vector<Knob>& knobs, std::string_view message) {
    std::string text;
    bool afterFlag = false;
    while (!message.empty()) {
        const bool last = !contains(message, " ");
        const std::string_view word = takeUntil(message, ' ');
        if (text.empty() && isOwnExperiment(lowerCase(word))) {
            text = experimentTitle(lowerCase(word));
        } else {
            text += afterFlag ? std::string(word) : wordWithTitle(knobs, word);
        }
        text += last ? "" : " ";
        afterFlag = word.starts_with("--");
    }
    return text;
}

bool isUncapped(const Knob& knob) {
    return !knob.values.empty() &&
           std::ranges::all_of(knob.values, [&](const auto& each) { return areAllAmong(each.cpus, knob.uncapped); });
}

double numberToShow(const Knob& knob) {
    if (knob.uncapped.empty()) {
        return knob.values.empty() ? missing : parseNumber(knob.values.front().value);
    }
    const bool anyCap = !isUncapped(knob);
    return maxOf(knob.values, [&](const ValueOnCpus& each) {
        return anyCap && areAllAmong(each.cpus, knob.uncapped) ? missing : parseNumber(each.value);
    });
}

std::string describeUndo(const std::vector<Knob>& knobs, const std::string& knob) {
    return knob.empty() ? "All undone" : knobOf(knobs, knob).title + " undone";
}

bool needsConsent(const DeviceGate& gate, const Change& change) {
    return gate.trial == TrialClass::Ask && change.value != "off";
}

void checkMayTry(const Knob& knob, const Change& change, bool riskAccepted) {
    if (!knob.gate) {
        return;
    }
    const DeviceGate& gate = *knob.gate;
    if (gate.trial == TrialClass::PrintOnly) {
        throw Error("{} for {} is too risky to try", cureOf(gate.gate), nameOfDevice(gate));
    }
    if (needsConsent(gate, change) && !riskAccepted) {
        throw Error("{} for {} is tried only once you have accepted its risk", cureOf(gate.gate), nameOfDevice(gate));
    }
}

std::vector<ChangeInForce> changesThatDiffer(std::vector<ChangeInForce> changes) {
    std::erase_if(changes, [](const ChangeInForce& each) {
        return !each.wrote && each.overwritten.empty() && !each.found.empty() && valuesReplaced(each).empty();
    });
    return changes;
}

std::string describeChangeInForce(const std::vector<Knob>& knobs, const ChangeInForce& change) {
    const Knob knob = knobOf(knobs, change.change.knob);
    Strings old;
    for (const auto& [value, cpus] : change.found) {
        if (change.change.cpus.overlaps(cpus)) {
            // The unit is said once, after the new value, unless that is no number.
            const bool bare = value != knob.valueForNoLimit && change.change.value != knob.valueForNoLimit;
            const std::string shown = bare ? value : describeValue(knob, value);
            const bool uncapped =
                !cpus.isAll() && areAllAmong(change.change.cpus.among(cpus.listed()), change.foundUncapped);
            addOnce(old, uncapped ? "not capped" : shown);
        }
    }
    constexpr std::size_t mostNamed = 2;
    const std::string before = old.size() > mostNamed ? "various" : join(old, " and ");
    return fmt::format("{}: {} → {}{}{}", knob.title, old.empty() ? "unknown" : before,
                       describeValue(knob, change.change.value), onItsCpus(change.change),
                       change.overwritten.empty() ? "" : ". " + withTitles(knobs, change.overwritten));
}

Strings describeDroppedChanges(const std::vector<Knob>& knobs, const std::vector<ChangeInForce>& before,
                               const std::vector<ChangeInForce>& after, const std::string& knobActedOn) {
    Strings notes;
    for (const ChangeInForce& was : changesThatDiffer(before)) {
        const bool stays = std::ranges::any_of(after, [&](const ChangeInForce& is) {
            return is.change.knob == was.change.knob && is.change.value == was.change.value;
        });
        if (!stays && !knobActedOn.empty() && was.change.knob != knobActedOn) {
            notes.push_back(fmt::format("“{}” was undone, since it cannot hold with this value of {}",
                                        describeSetting(knobs, was.change), knobOf(knobs, knobActedOn).title));
        }
    }
    return notes;
}

void holdChangesInForce(Plan& plan, const std::vector<ChangeInForce>& changes, bool triesPresentValues) {
    for (const std::string& held : plan.held) {
        const Change wanted = parseChange(held);
        if (std::ranges::none_of(changes, [&](const auto& each) { return each.change == wanted; })) {
            throw Error("{} is to run with {}: make that change first", plan.name, printable(describeChange(wanted)));
        }
    }
    plan.held.clear();
    for (const ChangeInForce& each : changesThatDiffer(changes)) {
        const Factor* factor = plan.findFactor(each.change.knob);
        const bool setByEveryConfiguration = factor != nullptr && !contains(factor->values, presentValue);
        if (!setByEveryConfiguration || triesPresentValues) {
            plan.held.push_back(spellChange(each.change));
        }
    }
}

Plan planForChanges(const std::vector<Change>& changes, const Machine& machine, const CpuSet& selected,
                    const std::vector<LoadSpec>& loads) {
    Plan plan{.name = benchmarkName, .runs = 8, .factors = {heldChangesFactor}, .held = mapped(changes, spellChange)};
    CpuSet cpus = selected.empty() ? cpusThatFeel(changes, machine) : selected;
    if (!loads.empty()) {
        const LoadSpec load = loadToBenchmark(loads, selected);
        cpus = load.cpus;
        plan.command = load.command;
        plan.workload = load.command.empty() ? load.workload : plan.workload;
    }
    if (limitsPower(changes)) {
        plan.seconds = 3;
    }
    cpus = intersection(cpus, machine.usable());
    if (cpus == machine.usable()) {
        return plan;
    }
    if (valueAfter(changes, "smt")) { // The same CPUs must be online on both sides.
        std::erase_if(
            cpus, [&](int id) { return machine.find(id)->firstSibling >= 0 && machine.find(id)->firstSibling != id; });
    }
    plan.cpus = cpus.empty() ? "one-core" : formatCpuList(cpus);
    return plan;
}

} // namespace turboscope
