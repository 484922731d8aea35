#include "experiment/compare/comparison.h"

#include "base/quantities.h"
#include "experiment/compare/output/method.h"
#include "experiment/compare/steps.h"
#include "experiment/plan/cpu_choices.h"
#include "experiment/run/what_if.h"
#include "machine/core_groups.h"

namespace turboscope {
namespace {

void describe(const ComparedFiles& files, Comparison& comparison) {
    comparison.environments = environmentDifferencesOf(files);
    comparison.fileNames = shownNamesOf(files, comparison.environments);
    for (const ComparedFile& file : files) {
        if (const Result* result = file.result()) {
            comparison.machines.push_back(result->machine);
            comparison.provisional = comparison.provisional || !result->complete();
        }
    }
    if (!comparison.hasOnlyResults()) {
        comparison.title = "Comparison";
        return;
    }
    const Result& first = *files.front().result();
    comparison.title = first.plan.name;
    comparison.label = files.size() == 1 ? files.front().label : "";
    comparison.description = first.plan.description;
    const auto holdsTheSame = [&](const ComparedFile& file) { return file.result()->plan.held == first.plan.held; };
    if (first.plan.variesHeldChanges() && first.plan.held.size() == 1 && std::ranges::all_of(files, holdsTheSame)) {
        comparison.soleChange = withTitles({}, describeChange(parseChange(first.plan.held.front())));
    }
    comparison.view = first.plan.view == View::Ranking && files.size() > 1 ? View::Dots : first.plan.view;
    comparison.clocksourceInUse = first.settings->clocksource;
    comparison.settings = settingsDuring(first);
    std::erase_if(comparison.settings, [&](const auto& setting) {
        return std::ranges::any_of(
            files, [&](const ComparedFile& file) { return !contains(settingsDuring(*file.result()), setting); });
    });
}

bool isGroupOrAll(const ComparedSet& set) {
    return !set.group.empty() ||
           (set.machine && set.cpus == set.machine->usable() && !mainGroups(*set.machine).empty());
}

} // namespace

std::size_t coresAmong(const MachinePtr& machine, const CpuSet& cpus) {
    CpuSet cores;
    for (const int id : cpus) {
        const Cpu* cpu = machine->find(id);
        cores.insert(cpu == nullptr || cpu->firstSibling < 0 ? id : cpu->firstSibling);
    }
    return cores.size();
}

std::string classNameOf(const ComparedSet& set) {
    if (set.machine->kinds.size() > 1 || set.machine->packageCount() > 1) {
        return describeClass(*set.machine, set.cpus);
    }
    return countOf(set.cpus.size(), "thread") +
           (set.cpus.size() == 1 ? "" : ", " + countOf(coresAmong(set.machine, set.cpus), "core"));
}

std::vector<std::size_t> ComparedSet::levelsBesides(std::size_t dimension) const {
    std::vector<std::size_t> others = levels;
    others[dimension] = 0;
    return others;
}

double ComparedSet::meanOf(double Run::*figure) const {
    return averageOf(runs, figure);
}

std::vector<double> ComparedSet::valuesOf(double Run::*figure) const {
    std::vector<double> values;
    for (const Run& run : runs) {
        if (known(run.*figure)) {
            values.push_back(run.*figure);
        }
    }
    return values;
}

std::vector<double> ComparedSet::workPerJoule() const {
    std::vector<double> values;
    for (const Run& run : runs) {
        if (isWorkRate && run.joules > 0) {
            values.push_back(run.value * run.wallS / run.joules);
        }
    }
    return values;
}

std::size_t ComparedSet::disturbedRuns() const {
    return std::ranges::count_if(runs, [](const Run& run) { return !run.disturbances.empty(); });
}

bool Comparison::simulated() const {
    return std::ranges::any_of(machines, &Machine::simulated);
}

std::optional<std::size_t> Comparison::find(std::string_view dimension) const {
    for (std::size_t i = dimensions.size(); i-- > 0;) {
        if (dimensions[i].name == dimension) {
            return i;
        }
    }
    return std::nullopt;
}

bool Comparison::isCompared(std::size_t dimension) const {
    return std::ranges::any_of(baselineKeys, [&](const BaselineKey& key) { return key.dimension == dimension; });
}

std::string Comparison::nameIn(const ComparedSet& set, const std::vector<std::size_t>& some) const {
    const Strings parts =
        mapped(some, [&](std::size_t dimension) { return dimensions[dimension].levels[set.levels[dimension]]; });
    return join(parts, ", ");
}

std::vector<std::size_t> Comparison::shownDimensions() const {
    std::vector<std::size_t> all = rowDimensions;
    if (columnDimension) {
        all.push_back(*columnDimension);
    }
    return all;
}

std::vector<std::size_t> Comparison::dimensionsWhere(bool compared) const {
    std::vector<std::size_t> some = shownDimensions();
    std::erase_if(some, [&](std::size_t dimension) { return isCompared(dimension) != compared; });
    return some;
}

NumberSet Comparison::displayName(const ComparedSet& set) const {
    const std::vector<std::size_t> compared = dimensionsWhere(true);
    const Strings parts = mapped(compared, [&](std::size_t dimension) { return nameIn(set, {dimension}); });
    const Dimension* first = compared.empty() ? nullptr : &dimensions[compared.front()];
    const bool oneDie = first != nullptr && first->name == "cpus" && view != View::Ladder && !set.group.empty() &&
                        !set.group.ends_with("-cores");
    const bool plural = first != nullptr && first->countsWorkers() && set.workers > 1 && !oneDie;
    return {join(parts, " with "), {}, set.numbers.unit, set.numbers.better, plural};
}

NumberSet Comparison::nameInSentence(const ComparedSet& set) const {
    NumberSet named = displayName(set);
    if (const auto group = set.group.empty() ? std::nullopt : groupOfExactly(*set.machine, set.cpus);
        group && named.name == group->title) {
        named.name = group->phrase;
    }
    if (!find(heldChangesFactor.name)) {
        return named;
    }
    if (named.name == levelName(heldChangesFactor.name, heldChangesFactor.values.front())) {
        named.name = "the settings as found";
        named.pluralName = true;
    } else if (named.name == levelName(heldChangesFactor.name, heldChangesFactor.values.back())) {
        named.name = soleChange.empty() ? "the changed settings" : soleChange;
        named.pluralName = soleChange.empty();
    }
    return named;
}

Comparison compare(const ComparedFiles& files, const CompareOptions& options) {
    Comparison comparison{.options = options};
    const ComparedFiles shown = redactedFiles(files, comparison.options);
    describe(shown, comparison);
    gatherSets(shown, comparison);
    if (comparison.view == View::Classes && std::ranges::all_of(comparison.sets, isGroupOrAll)) {
        comparison.view = View::Dots; // Two dies have one shape, and would be pooled as one class.
    }
    gatherNotes(shown, comparison);
    unifyUnits(comparison);
    arrange(comparison);
    judge(comparison);
    comparison.method = methodOf(shown, comparison);
    return comparison;
}

Comparison compareConfigurations(const Result& result, const CompareOptions& options) {
    return compare({comparedFileOf(result)}, options);
}

Comparison pooledByClass(const Comparison& comparison) {
    const auto cpus = comparison.find("cpus");
    if (comparison.view != View::Classes || !cpus || comparison.options.eachConfiguration) {
        return comparison;
    }
    Comparison pooled = comparison;
    pooled.sets.clear();
    Strings& classes = pooled.dimensions[*cpus].levels = {};
    std::map<std::size_t, std::size_t> classOfLevel;
    std::map<std::vector<std::size_t>, std::size_t> places;
    std::vector<ComparedSet> sets = comparison.sets;
    const auto shape = [](const ComparedSet& set) {
        return std::pair(set.cpus.size(), coresAmong(set.machine, set.cpus));
    };
    std::ranges::stable_sort(sets, {}, shape);
    for (ComparedSet& set : sets) {
        const std::string name = classNameOf(set);
        if (!contains(classes, name)) {
            classes.push_back(name);
        }
        const std::size_t level = std::ranges::find(classes, name) - classes.begin();
        classOfLevel.try_emplace(std::exchange(set.levels[*cpus], level), level);
        if (const auto [place, isNew] = places.try_emplace(set.levels, pooled.sets.size()); isNew) {
            pooled.sets.push_back(std::move(set));
        } else {
            ComparedSet& pool = pooled.sets[place->second];
            append(pool.runs, set.runs);
            append(pool.numbers.values, set.numbers.values);
            pool.summary = summarize(pool.numbers.values, comparison.options.confidencePct);
            ++pool.pooledSets;
        }
    }
    pooled.dimensions[*cpus].values = classes;
    for (BaselineKey& key : pooled.baselineKeys) {
        key.level = key.dimension == *cpus && key.level ? std::optional(classOfLevel[*key.level]) : key.level;
    }
    judge(pooled);
    return pooled;
}

} // namespace turboscope
