#include "knobs/knobs.h"
#include "machine/core_groups.h"

namespace turboscope {
namespace {

std::string checkedValue(const Knob& knob, const std::string& value) {
    for (const Strings* choices : {&knob.choices, &knob.blockedChoices}) {
        for (const std::string& choice : *choices) {
            if (lowerCase(choice) == lowerCase(value)) {
                return choice;
            }
        }
    }
    const double number = parseNumber(value);
    if (knob.numeric() && number >= std::floor(knob.lowest) &&
        number <= knob.highest + (knob.unit == "MHz" ? 0.5 : 0) &&
        (!knob.unit.empty() || number == std::floor(number))) {
        return fmt::format("{}", number);
    }
    throw UsageError("{} is not a value of {}: choose {}", quote(value), knob.name, knob.validValues());
}

Change checkedChange(const Knob& knob, Change change, const std::vector<Change>& earlier, const CpuSet& online) {
    if (knob.numeric() || !knob.choices.empty()) {
        change.value = checkedValue(knob, change.value);
    }
    if (!knob.available() && knob.blockedChoices.empty()) {
        throw Error("{} cannot be changed: {}", knob.name, knob.reason);
    }
    if (change.cpus.isNone()) {
        throw UsageError("{} cannot be set, since no CPU is chosen", knob.name);
    }
    if (!change.cpus.isAll() && !knob.perCpu) {
        throw UsageError("{} takes no CPU list: it holds for {}", knob.name, knob.scope);
    }
    if (const CpuSet absent = change.cpus.absentFrom(online); !absent.empty()) {
        throw UsageError("{} cannot be set on {}: the online CPUs are {}", knob.name, describeCpus(absent),
                         formatCpuList(online));
    }
    if (const std::string why = knob.conflict ? knob.conflict(change, earlier) : ""; !why.empty()) {
        if (!knob.available() && earlier.empty()) {
            throw Error("{} cannot be changed: {}", knob.name, why);
        }
        throw Conflict("{} cannot be set: {}", describeChange(change), why);
    }
    return change;
}

/// The change for all CPUs, and what follows its @, if it has one.
std::pair<Change, std::optional<std::string_view>> splitChange(std::string_view text) {
    if (!contains(text, "=")) {
        throw UsageError("{} is not KNOB=VALUE", quote(text));
    }
    Change change;
    change.knob = takeUntil(text, '=');
    const bool scoped = contains(text, "@");
    change.value = takeUntil(text, '@');
    return {change, scoped ? std::optional(text) : std::nullopt};
}

} // namespace

std::string Knob::validValues() const {
    if (numeric()) {
        return fmt::format("a number from {:.7g} to {:.7g}{}{}", lowest, highest, unit.empty() ? "" : " ", unit);
    }
    return join(choices, ", ") + (narrowedBy.empty() ? "" : " (" + narrowedBy + ')');
}

void Knob::addValue(const std::string& text, const CpuScope& cpus) {
    const auto same = std::ranges::find(values, text, &ValueOnCpus::value);
    if (same != values.end()) {
        same->cpus.add(cpus);
    } else if (!text.empty()) {
        values.push_back({text, cpus});
    }
}

const Knob* findKnob(const std::vector<Knob>& knobs, std::string_view name) {
    return findBy(knobs, &Knob::name, name);
}

Change parseChange(std::string_view text) {
    auto [change, cpus] = splitChange(text);
    change.cpus = cpus ? parseCpuList(*cpus) : CpuScope::all();
    return change;
}

std::vector<Change> parseChanges(const std::vector<Knob>& knobs, const Machine& machine, const Strings& texts) {
    const auto plain = [](const std::string& text) {
        const Change change = splitChange(text).first;
        return Change{change.knob, lowerCase(change.value)};
    };
    const CpuSet online = onlineAfter(knobs, machine, mapped(texts, plain));
    Machine afterwards = machine;
    for (Cpu& cpu : afterwards.cpus) {
        cpu.online = online.contains(cpu.id);
    }
    return mapped(texts, [&](const std::string& text) {
        auto [change, cpus] = splitChange(text);
        change.cpus = cpus ? parseCpuScope(afterwards, *cpus) : CpuScope::all();
        return change;
    });
}

void checkChangeText(std::string_view text) {
    if (const auto cpus = splitChange(text).second) {
        checkedCpuText(*cpus);
    }
}

std::string spellChange(const Change& change) {
    return fmt::format("{}={}{}", change.knob, change.value,
                       change.cpus.isAll() ? "" : '@' + formatCpuList(change.cpus.listed()));
}

std::string describeChange(const Change& change) {
    return fmt::format("{}={}{}", change.knob, change.value,
                       change.cpus.isAll() ? "" : " on " + describeCpus(change.cpus.listed()));
}

std::vector<Change> checkChanges(const std::vector<Knob>& knobs, const Machine& machine, std::vector<Change> changes) {
    sortChanges(changes);
    std::vector<Change> checked;
    for (const Change& change : changes) {
        const Knob* knob = findKnob(knobs, change.knob);
        if (knob == nullptr && isDeviceKnob(change.knob)) {
            throw Error("{} cannot be changed: its device has gone, or this machine has none with that setting; "
                        "turboscope-cli knobs lists those that it has",
                        change.knob);
        }
        if (knob == nullptr) {
            Strings names = mapped(knobs, &Knob::name);
            const bool hasDevices = std::erase_if(names, isDeviceKnob) > 0;
            throw UsageError("{} is not a knob: choose {}{}", quote(change.knob), join(names, ", "),
                             hasDevices ? ", or a device's from turboscope-cli knobs" : "");
        }
        checked.push_back(checkedChange(*knob, change, checked, onlineAfter(knobs, machine, checked)));
    }
    return checked;
}

CpuSet onlineAfter(const std::vector<Knob>& knobs, const Machine& machine, const std::vector<Change>& changes) {
    CpuSet online = machine.online();
    for (const Knob& knob : knobs) {
        const auto lost = knob.takesOffline.find(valueAfter(changes, knob.name).value_or(""));
        if (lost != knob.takesOffline.end()) {
            online = without(online, lost->second);
        }
    }
    return online;
}

std::optional<std::string> valueAfter(const std::vector<Change>& changes, std::string_view knob, const CpuScope& cpus) {
    const auto last = std::find_if(changes.rbegin(), changes.rend(),
                                   [&](const Change& each) { return each.knob == knob && each.cpus.overlaps(cpus); });
    return last == changes.rend() ? std::nullopt : std::optional(last->value);
}

} // namespace turboscope
