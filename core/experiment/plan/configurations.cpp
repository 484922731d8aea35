#include "experiment/plan/configurations.h"

#include "base/quantities.h"
#include "base/units.h"
#include "experiment/plan/shell_line.h"
#include "knobs/registry.h"

namespace turboscope {
namespace {

std::string workloadOf(const Plan& plan, const Configuration& configuration) {
    return configuration.level("workload").empty() ? plan.workload : configuration.level("workload");
}

void setUnit(const Plan& plan, Configuration& configuration) {
    if (plan.measure == Measure::Clock) {
        std::tie(configuration.unit, configuration.better) = std::pair("MHz", Better::Higher);
    } else if (plan.measure == Measure::Energy) {
        configuration.unit =
            plan.hasCommand() ? "J" : "nJ/" + unitOfWork(findWorkload(workloadOf(plan, configuration)));
        configuration.better = Better::Lower;
    } else if (!plan.hasCommand()) {
        const Workload& workload = findWorkload(workloadOf(plan, configuration));
        std::tie(configuration.unit, configuration.better) =
            std::pair(workload.unit, workload.isCost ? Better::Lower : Better::Higher);
    } else {
        configuration.unit = plan.metric.empty() ? "s" : plan.unit;
        const Better byUnit = isTimeCost(configuration.unit) ? Better::Lower : Better::Higher;
        configuration.better = plan.better != Better::Unknown ? plan.better : byUnit;
    }
}

void setNames(const Plan& plan, Configuration& configuration) {
    Strings names;
    std::size_t compared = plan.factors.size() - 1;
    for (const auto& [factor, value] : configuration.levels) {
        compared = plan.factors[names.size()].values.size() > 1 ? names.size() : compared;
        names.push_back(levelName(factor, value));
    }
    if (names.empty()) {
        configuration.name = configuration.label =
            plan.hasCommand() ? plan.shellCommand + join(plan.command, " ") : plan.workload;
        return;
    }
    configuration.name = join(names, ", ");
    configuration.label = names[compared];
    names.erase(names.begin() + static_cast<std::ptrdiff_t>(compared));
    configuration.row = join(names, ", ");
}

/// In one pass, so that a value which looks like a placeholder stays as it is.
std::string fillIn(std::string_view text, const NamedValues& values) {
    std::string filled;
    while (!text.empty()) {
        const auto value =
            std::ranges::find_if(values, [&](const auto& each) { return text.starts_with('{' + each.first + '}'); });
        if (value != values.end() && filled.ends_with('$')) {
            filled.pop_back(); // Else make -j${threads} would become make -j$4, which sets no limit at all.
        }
        filled += value == values.end() ? std::string(1, text[0]) : value->second;
        text.remove_prefix(value == values.end() ? 1 : value->first.size() + 2);
    }
    return filled;
}

CpuSet cpusOf(const Plan& plan, const Configuration& configuration, const Machine& machine) {
    const std::string list = configuration.level("cpus").empty() ? plan.cpus : configuration.level("cpus");
    return list == "all" ? machine.usable() : parseCpuList(list);
}

NamedValues placeholdersOf(const Plan& plan, const Configuration& configuration, const Machine& machine) {
    const CpuSet cpus = cpusOf(plan, configuration, machine);
    NamedValues values = configuration.levels;
    values.insert(values.end(), {{"cpus", formatCpuList(cpus)}, {"threads", std::to_string(cpus.size())}});
    return values;
}

} // namespace

std::string levelName(const std::string& factor, const std::string& value) {
    if (factor == "cpus") {
        return describeCpus(tryParseCpuList(value).value_or(CpuSet()));
    }
    if (factor == "threads") {
        return countOf(parseUnsigned(value).value_or(0), "thread");
    }
    if (factor == heldChangesFactor.name && contains(heldChangesFactor.values, value)) {
        return value == heldChangesFactor.values.front() ? "As found" : "As changed";
    }
    if (const KnobDefinition* knob = findDefinition(factor);
        knob != nullptr && !knob->configurationLabel.empty() && value != presentValue) {
        return fmt::format(fmt::runtime(knob->configurationLabel), value);
    }
    return factor == "workload" || factor == "copy" ? value : factor + '=' + value;
}

std::string unitOfWork(const Workload& workload) {
    if (workload.isCost) {
        throw UsageError("{} measures a delay and does no counted work, so it has no cost for a unit of work",
                         workload.name);
    }
    const std::string_view counted = workload.unit.substr(0, workload.unit.find('/'));
    return std::string(counted.ends_with('s') ? counted.substr(0, counted.size() - 1) : counted);
}

std::string Configuration::level(std::string_view factor) const {
    const auto found = std::ranges::find(levels, factor, &NamedValues::value_type::first);
    return found == levels.end() ? "" : found->second;
}

std::vector<Configuration> configurationsOf(const Plan& plan) {
    std::vector<Configuration> configurations(1);
    for (const Factor& factor : plan.factors) {
        if (configurations.size() * factor.values.size() > Plan::maxConfigurations) {
            throw UsageError("the experiment has more than the limit of {} configurations", Plan::maxConfigurations);
        }
        std::vector<Configuration> crossed;
        for (const Configuration& configuration : configurations) {
            for (const std::string& value : factor.values) {
                crossed.emplace_back(configuration).levels.emplace_back(factor.name, value);
            }
        }
        configurations = std::move(crossed);
    }
    for (Configuration& configuration : configurations) {
        setNames(plan, configuration);
        setUnit(plan, configuration);
    }
    return configurations;
}

std::vector<Change> changesOf(const Configuration& configuration) {
    std::vector<Change> changes;
    for (const auto& [name, value] : configuration.levels) {
        if (isKnobName(name) && value != presentValue) {
            changes.push_back({name, value});
        }
    }
    sortChanges(changes);
    return changes;
}

bool changesKnobs(const Plan& plan) {
    return plan.variesHeldChanges() || !plan.variedKnobs().empty();
}

Strings knobsMovedBy(const Plan& plan) {
    Strings moved = plan.variedKnobs();
    for (const std::string& name : plan.variedKnobs()) {
        if (const KnobDefinition* knob = findDefinition(name)) {
            append(moved, knob->moves);
        }
    }
    return moved;
}

LoadSpec loadOf(const Plan& plan, const Configuration& configuration, const Machine& machine) {
    LoadSpec spec;
    spec.workload = workloadOf(plan, configuration);
    spec.cpus = cpusOf(plan, configuration, machine);
    spec.threads = static_cast<int>(parseUnsigned(configuration.level("threads")).value_or(0));
    const NamedValues values = placeholdersOf(plan, configuration, machine);
    for (const std::string& word : plan.command) {
        spec.command.push_back(fillIn(word, values));
    }
    if (!plan.shellCommand.empty()) {
        spec.command = {"/bin/sh", "-c", fillInShellLine(plan.shellCommand, values)};
    }
    return spec;
}

Strings prepareCommandOf(const Plan& plan, const Configuration& configuration, const Machine& machine) {
    return plan.prepare.empty() || machine.simulated()
               ? Strings()
               : Strings{"/bin/sh", "-c", fillInShellLine(plan.prepare, placeholdersOf(plan, configuration, machine))};
}

double estimateRunSeconds(const Plan& plan) {
    constexpr double overheadS = 0.06;
    return plan.hasCommand() ? missing : plan.seconds + plan.settleS + overheadS;
}

double estimateSeconds(const Plan& plan) {
    return (static_cast<double>(configurationsOf(plan).size()) * plan.runs + plan.warmUpRuns) *
           estimateRunSeconds(plan);
}

} // namespace turboscope
