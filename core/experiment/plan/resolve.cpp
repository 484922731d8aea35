#include "experiment/plan/configurations.h"
#include "experiment/plan/cpu_choices.h"
#include "machine/core_groups.h"

#include <random>

namespace turboscope {
namespace {

Strings expandCpus(const std::string& value, const Machine& machine) {
    const std::vector<int> cores = fastestCores(machine);
    const auto firstCores = [&](std::size_t count) {
        return CpuSet(cores.begin(), cores.begin() + static_cast<std::ptrdiff_t>(std::min(count, cores.size())));
    };
    std::vector<CpuSet> sets;
    if (value == "@classes") {
        sets = affinityClasses(machine);
    } else if (value == "@each-core") {
        for (const int cpu : onePerCore(machine)) {
            sets.push_back({cpu});
        }
    } else if (value == "@core-counts") {
        for (const int count : sampledCounts(static_cast<int>(cores.size()))) {
            sets.push_back(firstCores(count));
        }
        append(sets, setsBeyondFastestCores(machine));
    } else if (value == "one-core" || value == "two-cores") {
        sets = {firstCores(value == "one-core" ? 1 : 2)};
    } else if (value.starts_with('@')) {
        throw UsageError("{} is not a sweep of CPUs: choose @classes, @each-core or @core-counts", quote(value));
    } else {
        sets = {parseCpus(machine, value)};
    }
    if (sets.empty() || sets.front().empty()) {
        throw Error("every usable CPU is isolated, so {} finds none: name the CPUs", quote(value));
    }
    Strings lists;
    for (const CpuSet& cpus : sets) {
        requireUsable(machine, cpus);
        lists.push_back(formatCpuList(cpus));
    }
    return lists;
}

Strings expandThreads(const std::string& value, int cpus) {
    if (value != "@up-to-double") {
        const auto count = parseUnsigned(value);
        if (!count || *count < 1 || *count > 2 * std::uint64_t{maxCpus}) {
            throw UsageError("{} is not a number of threads: give 1 to {}, or @up-to-double", quote(value),
                             2 * maxCpus);
        }
        return {value};
    }
    std::set<int> counts{cpus, cpus * 3 / 2, cpus * 2, std::max(cpus * 3 / 4, 1), std::max(cpus / 2, 1)};
    for (int count = 1; count < cpus; count *= 2) {
        counts.insert(count);
    }
    Strings values;
    std::ranges::transform(counts, std::back_inserter(values), [](int count) { return std::to_string(count); });
    return values;
}

Strings expandKnob(const Knob& knob, const std::string& value, const Machine& machine) {
    if (value == "@all" && knob.choices.empty() && knob.numeric()) {
        return {formatFixed(std::ceil(knob.lowest), 0), formatFixed(std::floor(knob.highest), 0)};
    }
    if (value == "@all") {
        Strings choices = knob.choices;
        std::erase(choices, "POLL"); // It spins, so it is no depth of sleep.
        return choices;
    }
    if (value == "@top") {
        return {formatFixed(std::floor(knob.highest), 0)};
    }
    if (value != "@below-base") {
        return {value};
    }
    const double baseMhz = knownOr(machine.kinds.front().baseMhz, 0.8 * knob.highest);
    const auto level =
        std::ranges::find_if(knob.choices, [&](const auto& each) { return parseNumber(each) < baseMhz - 2; });
    return {level != knob.choices.end() ? *level : formatFixed(std::max(baseMhz - 100, std::ceil(knob.lowest)), 0)};
}

Strings expandValue(const Plan& plan, const std::string& factor, const std::string& value, const Machine& machine,
                    const std::vector<Knob>& knobs) {
    if (factor == "cpus") {
        return expandCpus(value, machine);
    }
    if (factor == "threads") {
        return expandThreads(value, static_cast<int>(parseCpus(machine, plan.cpus).size()));
    }
    if (!isKnobName(factor)) {
        return {value};
    }
    const Knob* knob = findKnob(knobs, factor);
    if (knob != nullptr && !knob->available() && value.starts_with('@')) {
        throw Error("{} needs the knob {}, which this machine lacks: {}", plan.name, factor, knob->reason);
    }
    return knob != nullptr ? expandKnob(*knob, value, machine) : Strings{value};
}

} // namespace

void checkConfiguration(const Plan& plan, const Configuration& configuration, const Machine& machine,
                        const std::vector<Knob>& knobs) {
    Strings levels;
    for (const auto& [factor, value] : configuration.levels) {
        levels.push_back(fmt::format("{}={}", factor, printable(value)));
    }
    std::vector<Change> changes;
    try {
        changes = checkChanges(knobs, machine, changesOf(configuration));
    } catch (const Conflict& conflict) {
        throw UsageError("the configuration with {} cannot run, since {}", join(levels, " and "), conflict.what());
    }
    const std::string cpus = configuration.level("cpus").empty() ? plan.cpus : configuration.level("cpus");
    const CpuSet lost = cpus == "all" ? CpuSet() : without(parseCpuList(cpus), onlineAfter(knobs, machine, changes));
    if (!lost.empty()) {
        throw UsageError("the configuration with {} cannot run, since it takes {} offline, where the work is to run",
                         join(levels, " and "), describeCpus(lost));
    }
}

Plan expandPlan(Plan plan, const Machine& machine, const std::vector<Knob>& knobs) {
    checkPlan(plan);
    if (plan.hasCommand() && machine.simulated()) {
        throw UsageError("a command cannot run on a simulated machine: use a built-in workload");
    }
    if (plan.cpus.starts_with('@')) {
        throw UsageError("{} stands for several sets of CPUs, so it belongs in a factor named cpus", quote(plan.cpus));
    }
    if (plan.cpus != "all") { // "all" stays, so that it can follow an smt factor.
        plan.cpus = expandCpus(plan.cpus, machine).at(0);
    }
    for (Factor& factor : plan.factors) {
        Strings values;
        for (const std::string& given : factor.values) {
            for (std::string& value : expandValue(plan, factor.name, given, machine, knobs)) {
                addOnce(values, std::move(value));
            }
        }
        factor.values = std::move(values);
    }
    checkPlan(plan);
    if (!plan.seed) {
        plan.seed = std::random_device()() % 1000000000;
    }
    return plan;
}

Plan resolvePlan(Plan plan, const Machine& machine, const std::vector<Knob>& knobs) {
    plan = expandPlan(std::move(plan), machine, knobs);
    for (const Configuration& configuration : configurationsOf(plan)) {
        checkConfiguration(plan, configuration, machine, knobs);
    }
    return plan;
}

} // namespace turboscope
