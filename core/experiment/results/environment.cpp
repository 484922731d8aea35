#include "experiment/results/environment.h"

#include "experiment/results/result.h"
#include "knobs/registry.h"
#include "machine/devices/power_supply.h"

namespace turboscope {
namespace {

/// The machine as if nothing were known of its rated clocks, which depends on privilege.
MachinePtr withoutClocks(Machine machine) {
    machine.kinds = {CoreKind()};
    machine.busMhz = missing;
    machine.turbo = TurboSupport::Unknown;
    return std::make_shared<const Machine>(std::move(machine));
}

constexpr const char* folderFactName = "Folder";
constexpr const char* powerSourceFactName = "Power source";

Fact settingFact(const std::string& name, const std::string& value) {
    return {name, value, FactKey::Setting, value == noValue || value == "unknown" ? "" : name + ' ' + value};
}

/// What decides a run's figure, besides the machine and its settings.
std::vector<Fact> workFactsOf(const Result& result) {
    const auto workFact = [](const std::string& work) { return Fact{"Work", work, FactKey::Work, work}; };
    const auto cpusFact = [](const std::string& cpus) { return Fact{"CPUs", cpus, FactKey::Cpus, "CPUs " + cpus}; };
    const Plan& plan = result.plan;
    std::vector<Fact> facts{workFact(plan.hasCommand() ? plan.commandLine() : plan.workload),
                            cpusFact(plan.cpus),
                            {"Measure", std::string(measureNames.of(plan.measure))},
                            {"Prepare", plan.prepare},
                            {"Metric", plan.metric, FactKey::Metric},
                            {"Unit", plan.unit},
                            {"Run length", plan.hasCommand() ? "" : fmt::format("{} s", plan.seconds)},
                            {"Settle time", fmt::format("{} s", plan.settleS)},
                            {folderFactName, printable(result.folder)}};
    const auto replace = [&](const Fact& fact) {
        std::erase_if(facts, [&](const Fact& each) { return each.key == fact.key; });
        facts.push_back(fact);
    };
    for (const auto& [name, values] : plan.factors) {
        if (name == "workload") {
            replace(workFact(join(values, " and ")));
        } else if (values.size() == 1 && name == "cpus") {
            replace(cpusFact(values.front()));
        } else if (values.size() == 1 && !isKnobName(name)) {
            facts.push_back(settingFact(name, values.front()));
        }
    }
    std::erase_if(facts, [](const Fact& fact) { return fact.value.empty(); });
    return facts;
}

bool isUnknown(const Fact& fact, const Machine& machine) {
    return fact.value == "unknown" || (fact.key == FactKey::Processor && machine.identity.brand.empty()) ||
           (fact.key == FactKey::MaxClock && !known(machine.kinds.front().maxMhz));
}

Environment environmentFrom(const Machine& machine, const NamedValues& settings, PowerSource source) {
    Environment environment{keyedMachineFacts(machine), {}};
    std::vector<Fact>& facts = environment.facts;
    std::stable_partition(facts.begin(), facts.end(),
                          [](const Fact& fact) { return fact.key != FactKey::BootArguments; });
    if (!machine.bootArguments) {
        // A file without boot arguments is from the first release, which did not read these settings either.
        environment.unrecorded = {facts.back().name, "idle-barrier", "max-perf-pct"};
        for (const KnobDefinition& knob : knobDefinitions()) {
            if (knob.tunable && knob.tunable->platform == Platform::Linux) {
                environment.unrecorded.push_back(knob.name);
            }
        }
        facts.pop_back();
    }
    for (const auto& [name, value] : settings) {
        facts.push_back(settingFact(name, value));
    }
    if (const std::string described(describePowerSource(source)); described.empty()) {
        environment.unrecorded.emplace_back(powerSourceFactName);
    } else {
        facts.push_back({powerSourceFactName, described, FactKey::Setting, described});
    }
    environment.partial = machine.pasted || machine.logged();
    std::erase_if(facts, [&](const Fact& fact) { return environment.partial && isUnknown(fact, machine); });
    return environment;
}

Environment environmentWith(const Result& result, const NamedValues& settings, PowerSource source) {
    Environment environment = environmentFrom(*result.machine, settings, source);
    append(environment.facts, workFactsOf(result));
    if (result.folder.empty()) {
        environment.unrecorded.emplace_back(folderFactName);
    }
    return environment;
}

const Fact* findFact(const std::vector<Fact>& facts, const Fact& like) {
    const auto found =
        std::ranges::find_if(facts, [&](const Fact& fact) { return fact.key == like.key && fact.name == like.name; });
    return found == facts.end() ? nullptr : &*found;
}

void dropSharedWords(Strings& lines) {
    const Strings whole = lines;
    for (std::string& line : lines) {
        if (line != notRecorded) {
            Strings own = wordList(line);
            std::erase_if(own, [&](const std::string& word) {
                return std::ranges::all_of(
                    whole, [&](const auto& other) { return other == notRecorded || contains(words(other), word); });
            });
            line = own.empty() ? noValue : join(own, " ");
        }
    }
}

EnvironmentDifference valuesAmong(const std::vector<Environment>& environments, const Fact& wanted) {
    EnvironmentDifference all{.name = wanted.name, .key = wanted.key};
    for (const Environment& environment : environments) {
        const bool unrecorded = environment.partial || contains(environment.unrecorded, wanted.name);
        const Fact absent{.value = unrecorded ? notRecorded : noValue};
        const Fact* found = findFact(environment.facts, wanted);
        const Fact& fact = found != nullptr ? *found : absent;
        all.values.push_back(fact.value);
        all.briefs.push_back(fact.brief);
    }
    if (wanted.key == FactKey::BootArguments) {
        dropSharedWords(all.values);
        std::replace_copy_if(
            all.values.begin(), all.values.end(), all.briefs.begin(),
            [](const std::string& value) { return value == notRecorded || value == noValue; }, "");
    }
    return all;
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

/// FreeBSD's knobs that set each other: one level is both turbo and the cap, and a timer may have only one mode.
Strings settingsMovedOnFreeBsd(const Result& result) {
    Strings moved;
    for (const Factor& factor : result.plan.factors) {
        if (const KnobDefinition* knob = findDefinition(factor.name);
            knob != nullptr && result.machine->platform == Platform::FreeBsd) {
            append(moved, knob->moves);
        }
    }
    if (result.settings->idleBarrier.value_or(IdleBarrier()).kind == IdleBarrierKind::IdleMethod ||
        result.plan.findFactor("event-timer") == nullptr) {
        std::erase(moved, "idle-barrier"); // No other knob lifts one.
    }
    return moved;
}

} // namespace

Environment environmentOf(const Machine& machine, const Settings& settings) {
    return environmentFrom(machine, listSettings(settings), settings.powerSource);
}

NamedValues settingsDuring(const Result& result) {
    NamedValues settings = listSettings(*result.settings);
    const auto drop = [&](std::string_view name) {
        std::erase_if(settings, [&](const auto& each) { return each.first == name; });
    };
    const auto takes = [&](std::string_view knob, std::string_view value) {
        const Factor* factor = result.plan.findFactor(knob);
        return factor != nullptr && contains(factor->values, value);
    };
    // With turbo off, the cap reads as the base clock unless it is lower, which says nothing of runs with turbo.
    const std::vector<PolicySettings>& policies = result.settings->policies;
    if (takes("turbo", "on") && result.settings->turbo == TurboState::Off &&
        std::ranges::none_of(policies, [](auto& each) { return each.maxMhz < each.uncappedMhz; })) {
        drop("max-mhz");
    }
    if (takes("governor", "performance") && result.machine->frequencyDriver != "intel_cpufreq") {
        drop("epp"); // That governor fixes it.
    }
    for (const std::string& name : settingsMovedOnFreeBsd(result)) {
        drop(name);
    }
    for (const auto& [knob, value] : heldClockLimits(result.plan)) {
        drop(knob);
        settings.emplace_back(knob, value);
    }
    for (const std::string& name : result.plan.variesHeldChanges() ? knobsMovedBy(result.plan) : Strings()) {
        drop(name);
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
    Environment environment = environmentWith(result, settingsDuring(result), result.settings->powerSource);
    append(environment.unrecorded, settingsMovedOnFreeBsd(result));
    if (result.plan.variesHeldChanges()) {
        append(environment.unrecorded, knobsMovedBy(result.plan));
    }
    for (const Factor& factor : result.plan.factors) {
        if (factor.values.size() > 1) {
            environment.unrecorded.push_back(factor.name);
        }
    }
    return environment;
}

std::vector<EnvironmentDifference> differencesAmong(const std::vector<Environment>& environments) {
    std::vector<Fact> distinct;
    for (const Environment& environment : environments) {
        for (const Fact& fact : environment.facts) {
            if (findFact(distinct, fact) == nullptr) {
                distinct.push_back(fact);
            }
        }
    }
    std::vector<EnvironmentDifference> differences;
    for (const Fact& fact : distinct) {
        EnvironmentDifference all = valuesAmong(environments, fact);
        std::set<std::string> recorded(all.values.begin(), all.values.end());
        recorded.erase(notRecorded);
        if (recorded.size() > 1) {
            differences.push_back(std::move(all));
        }
    }
    return differences;
}

void checkSameEnvironment(const Result& result, const MachinePtr& machine, const SettingsPtr& settings) {
    const auto comparable = [&](const MachinePtr& on, const Settings& under, const std::string& folder) {
        return environmentWith({.plan = result.plan, .machine = withoutClocks(*on), .folder = folder},
                               listSettings(under), under.powerSource);
    };
    const Environment then = comparable(result.machine, *result.settings, result.folder);
    const Environment now = comparable(machine, *settings, commandFolder(result.plan));
    Strings changes;
    for (const EnvironmentDifference& difference : differencesAmong({then, now})) {
        changes.push_back(fmt::format("{}: {} -> {}", difference.name, difference.values[0], difference.values[1]));
    }
    if (!changes.empty()) {
        throw Error("cannot resume, since the environment has changed: {}", join(changes, "; "));
    }
}

} // namespace turboscope
