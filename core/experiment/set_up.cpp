#include "experiment/set_up.h"

#include "describe/settings_differences.h"
#include "experiment/result.h"
#include "format/summary.h"
#include "knobs/registry.h"

namespace turboscope {
namespace {

/// The machine as if nothing were known of its rated clocks, which depends on privilege.
MachinePtr withoutClocks(Machine machine) {
    machine.kinds = {CoreKind()};
    machine.busMhz = missing;
    machine.turbo = TurboSupport::Unknown;
    return std::make_shared<const Machine>(std::move(machine));
}

/// What decides a run's figure, besides the machine and its settings.
NamedValues workOf(const Result& result) {
    const Plan& plan = result.plan;
    NamedValues work{{"Work", plan.hasCommand() ? plan.shellCommand + shellJoin(plan.command) : plan.workload},
                     {"CPUs", plan.cpus},
                     {"Measure", std::string(measureNames.of(plan.measure))},
                     {"Prepare", plan.prepare},
                     {"Metric", plan.metric},
                     {"Unit", plan.unit},
                     {"Run length", plan.hasCommand() ? "" : fmt::format("{} s", plan.seconds)},
                     {"Settle time", fmt::format("{} s", plan.settleS)},
                     {"Folder", printable(result.folder)}};
    for (const Factor& factor : plan.factors) {
        if ((factor.values.size() == 1 || factor.name == "workload") && !isKnobName(factor.name)) {
            const std::string name = factor.name == "cpus" ? "CPUs" : factor.name == "workload" ? "Work" : factor.name;
            std::erase_if(work, [&](const auto& each) { return each.first == name; });
            work.emplace_back(name, join(factor.values, " and "));
        }
    }
    std::erase_if(work, [](const auto& each) { return each.second.empty(); });
    return work;
}

SetUp setUpFrom(const Machine& machine, const NamedValues& settings, const NamedValues& work) {
    SetUp setUp{machineFacts(machine), {}};
    std::erase_if(setUp.values, [](const auto& each) { return each.first == bootArgumentsName; });
    if (machine.bootArguments) {
        setUp.values.emplace_back(bootArgumentsName, *machine.bootArguments);
    } else {
        // A file without boot arguments is from the first release, which did not read these settings either.
        setUp.unrecorded = {bootArgumentsName, "platform-profile", "idle-barrier", "max-perf-pct"};
    }
    setUp.values.insert(setUp.values.end(), settings.begin(), settings.end());
    setUp.values.insert(setUp.values.end(), work.begin(), work.end());
    return setUp;
}

SetUp setUpWith(const Result& result, const NamedValues& settings) {
    SetUp setUp = setUpFrom(*result.machine, settings, workOf(result));
    if (result.folder.empty()) {
        setUp.unrecorded.emplace_back("Folder");
    }
    return setUp;
}

std::string valueIn(const SetUp& setUp, const std::string& name) {
    const auto found =
        std::find_if(setUp.values.begin(), setUp.values.end(), [&](const auto& each) { return each.first == name; });
    return found != setUp.values.end() ? found->second : holds(setUp.unrecorded, name) ? notRecorded : noValue;
}

void dropSharedWords(Strings& lines) {
    const Strings whole = lines;
    for (std::string& line : lines) {
        if (line != notRecorded) {
            Strings own = wordList(line);
            std::erase_if(own, [&](const std::string& word) {
                return std::all_of(whole.begin(), whole.end(), [&](const auto& other) {
                    return other == notRecorded || holds(words(other), word);
                });
            });
            line = own.empty() ? noValue : join(own, " ");
        }
    }
}

Strings describeChanges(const SetUp& first, const SetUp& second) {
    Strings texts;
    for (const SetUpDifference& difference : differencesAmong({first, second})) {
        texts.push_back(fmt::format("{}: {} -> {}", difference.name, difference.values[0], difference.values[1]));
    }
    return texts;
}

/// As they were asked for, since turbo being off may have hidden them when the settings were read.
std::map<std::string, std::string> heldClockLimits(const Plan& plan) {
    std::map<std::string, std::string> limits;
    for (const std::string& text : plan.held) {
        if (const Change change = parseChange(text); change.knob.ends_with("-mhz")) {
            std::string& value = limits[change.knob];
            value += fmt::format("{}{}{}", value.empty() ? "" : "; ", printable(change.value),
                                 change.cpus.isAll() ? "" : " on " + describeCpus(change.cpus.listed()));
        }
    }
    return limits;
}

} // namespace

SetUp setUpOf(const Machine& machine, const Settings& settings) {
    return setUpFrom(machine, listSettings(settings), {});
}

NamedValues settingsDuring(const Result& result) {
    NamedValues settings = listSettings(*result.settings);
    const auto drop = [&](std::string_view name) {
        std::erase_if(settings, [&](const auto& each) { return each.first == name; });
    };
    const auto takes = [&](std::string_view knob, std::string_view value) {
        return std::any_of(result.plan.factors.begin(), result.plan.factors.end(),
                           [&](const Factor& factor) { return factor.name == knob && holds(factor.values, value); });
    };
    // With turbo off, the cap reads as the base clock unless it is lower, which says nothing of runs with turbo.
    const std::vector<PolicySettings>& policies = result.settings->policies;
    if (takes("turbo", "on") && result.settings->turbo == TurboState::Off &&
        std::none_of(policies.begin(), policies.end(), [](auto& each) { return each.maxMhz < each.uncappedMhz; })) {
        drop("max-mhz");
    }
    if (takes("governor", "performance") && result.machine->frequencyDriver != "intel_cpufreq") {
        drop("epp"); // That governor fixes it.
    }
    for (const auto& [knob, value] : heldClockLimits(result.plan)) {
        drop(knob);
        settings.emplace_back(knob, value);
    }
    for (const Factor& factor : result.plan.factors) {
        drop(factor.name);
        if (factor.values.size() == 1 && isKnobName(factor.name)) {
            settings.emplace_back(factor.name, factor.values.front());
        }
    }
    return settings;
}

SetUp setUpOf(const Result& result) {
    SetUp setUp = setUpWith(result, settingsDuring(result));
    for (const Factor& factor : result.plan.factors) {
        if (factor.values.size() > 1) {
            setUp.unrecorded.push_back(factor.name);
        }
    }
    return setUp;
}

std::vector<SetUpDifference> differencesAmong(const std::vector<SetUp>& setUps) {
    Strings names;
    for (const SetUp& setUp : setUps) {
        for (const auto& [name, value] : setUp.values) {
            if (!holds(names, name)) {
                names.push_back(name);
            }
        }
    }
    std::vector<SetUpDifference> differences;
    for (const std::string& name : names) {
        Strings values;
        for (const SetUp& setUp : setUps) {
            values.push_back(valueIn(setUp, name));
        }
        if (name == bootArgumentsName) {
            dropSharedWords(values);
        }
        std::set<std::string> recorded(values.begin(), values.end());
        recorded.erase(notRecorded);
        if (recorded.size() > 1) {
            differences.push_back({name, values});
        }
    }
    return differences;
}

Strings setUpDifferences(const Result& first, const Result& second) {
    return describeChanges(setUpOf(first), setUpOf(second));
}

void checkSameSetUp(const Result& result, const MachinePtr& machine, const SettingsPtr& settings) {
    const auto comparable = [&](const MachinePtr& on, const Settings& under, const std::string& folder) {
        return setUpWith({.plan = result.plan, .machine = withoutClocks(*on), .folder = folder}, listSettings(under));
    };
    const Strings changes = describeChanges(comparable(result.machine, *result.settings, result.folder),
                                            comparable(machine, *settings, commandFolder(result.plan)));
    if (!changes.empty()) {
        throw Error("cannot resume, since the set-up has changed: {}", join(changes, "; "));
    }
}

} // namespace turboscope
