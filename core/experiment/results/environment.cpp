#include "experiment/results/environment.h"

#include "experiment/results/result.h"
#include "knobs/registry.h"
#include "machine/settings_differences.h"
#include "machine/summary.h"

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

Environment environmentFrom(const Machine& machine, const NamedValues& settings, const NamedValues& work) {
    Environment environment{machineFacts(machine), {}};
    std::erase_if(environment.values, [](const auto& each) { return each.first == bootArgumentsName; });
    if (machine.bootArguments) {
        environment.values.emplace_back(bootArgumentsName, *machine.bootArguments);
    } else {
        // A file without boot arguments is from the first release, which did not read these settings either.
        environment.unrecorded = {bootArgumentsName, "platform-profile", "idle-barrier", "max-perf-pct"};
    }
    environment.values.insert(environment.values.end(), settings.begin(), settings.end());
    environment.values.insert(environment.values.end(), work.begin(), work.end());
    return environment;
}

Environment environmentWith(const Result& result, const NamedValues& settings) {
    Environment environment = environmentFrom(*result.machine, settings, workOf(result));
    if (result.folder.empty()) {
        environment.unrecorded.emplace_back("Folder");
    }
    return environment;
}

std::string valueIn(const Environment& environment, const std::string& name) {
    const auto found = std::find_if(environment.values.begin(), environment.values.end(),
                                    [&](const auto& each) { return each.first == name; });
    return found != environment.values.end()        ? found->second
           : contains(environment.unrecorded, name) ? notRecorded
                                                    : noValue;
}

void dropSharedWords(Strings& lines) {
    const Strings whole = lines;
    for (std::string& line : lines) {
        if (line != notRecorded) {
            Strings own = wordList(line);
            std::erase_if(own, [&](const std::string& word) {
                return std::all_of(whole.begin(), whole.end(), [&](const auto& other) {
                    return other == notRecorded || contains(words(other), word);
                });
            });
            line = own.empty() ? noValue : join(own, " ");
        }
    }
}

Strings describeChanges(const Environment& first, const Environment& second) {
    Strings texts;
    for (const EnvironmentDifference& difference : differencesAmong({first, second})) {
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

Environment environmentOf(const Machine& machine, const Settings& settings) {
    return environmentFrom(machine, listSettings(settings), {});
}

NamedValues settingsDuring(const Result& result) {
    NamedValues settings = listSettings(*result.settings);
    const auto drop = [&](std::string_view name) {
        std::erase_if(settings, [&](const auto& each) { return each.first == name; });
    };
    const auto takes = [&](std::string_view knob, std::string_view value) {
        return std::any_of(result.plan.factors.begin(), result.plan.factors.end(),
                           [&](const Factor& factor) { return factor.name == knob && contains(factor.values, value); });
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

Environment environmentOf(const Result& result) {
    Environment environment = environmentWith(result, settingsDuring(result));
    for (const Factor& factor : result.plan.factors) {
        if (factor.values.size() > 1) {
            environment.unrecorded.push_back(factor.name);
        }
    }
    return environment;
}

std::vector<EnvironmentDifference> differencesAmong(const std::vector<Environment>& environments) {
    Strings names;
    for (const Environment& environment : environments) {
        for (const auto& [name, value] : environment.values) {
            if (!contains(names, name)) {
                names.push_back(name);
            }
        }
    }
    std::vector<EnvironmentDifference> differences;
    for (const std::string& name : names) {
        Strings values;
        for (const Environment& environment : environments) {
            values.push_back(valueIn(environment, name));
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

Strings environmentDifferences(const Result& first, const Result& second) {
    return describeChanges(environmentOf(first), environmentOf(second));
}

void checkSameEnvironment(const Result& result, const MachinePtr& machine, const SettingsPtr& settings) {
    const auto comparable = [&](const MachinePtr& on, const Settings& under, const std::string& folder) {
        return environmentWith({.plan = result.plan, .machine = withoutClocks(*on), .folder = folder},
                               listSettings(under));
    };
    const Strings changes = describeChanges(comparable(result.machine, *result.settings, result.folder),
                                            comparable(machine, *settings, commandFolder(result.plan)));
    if (!changes.empty()) {
        throw Error("cannot resume, since the environment has changed: {}", join(changes, "; "));
    }
}

} // namespace turboscope
