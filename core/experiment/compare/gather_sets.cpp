#include "base/quantities.h"
#include "base/units.h"
#include "experiment/compare/steps.h"
#include "experiment/plan/cpu_choices.h"
#include "knobs/registry.h"
#include "machine/core_groups.h"

namespace turboscope {
namespace {

/// The dimension of sets that have no factors in common, and are matched by their whole names.
const std::string setDimensionName = "set";

/// A set, with its value in each dimension but the file's.
struct Gathered {
    ComparedSet set;
    std::size_t file = 0;
    Configuration configuration;
};

std::string workloadLevel(const std::string& name) {
    static const std::map<std::string, std::string> costs{
        {"wake", "Wake-up time"}, {"shootdown", "TLB shootdown time"}, {"refill", "Slowdown after sleep"}};
    return costs.contains(name) ? costs.at(name) : std::string(findWorkload(name).title);
}

bool isNoCap(const std::string& mhz, const Settings& settings) {
    return !settings.policies.empty() && std::ranges::all_of(settings.policies, [&](const PolicySettings& policy) {
        return parseNumber(mhz) > policy.uncappedMhz - 1;
    });
}

std::string ladderStepName(const Machine& machine, const CpuSet& cpus) {
    return machine.kinds.size() == 1 && (cpus.size() == 1 || machine.coreCount() == 0) ? countOf(cpus.size(), "core")
                                                                                       : describeClass(machine, cpus);
}

std::optional<CoreGroup> groupOfLevel(const Machine& machine, const std::string& cpus) {
    return groupOfExactly(machine, tryParseCpuList(cpus).value_or(CpuSet()));
}

std::string shownLevel(const std::string& factor, const std::string& value, const Result& result) {
    if (factor == "cpus" && result.plan.view == View::Ladder) {
        return ladderStepName(*result.machine, tryParseCpuList(value).value_or(CpuSet()));
    }
    if (const auto group = factor == "cpus" ? groupOfLevel(*result.machine, value) : std::nullopt) {
        return group->title;
    }
    if (factor == "max-mhz") {
        return isNoCap(value, *result.settings) ? "No cap" : fmt::format("Cap {} MHz", value);
    }
    if (const KnobDefinition* knob = findDefinition(factor); knob != nullptr && knob->unit == "W") {
        return value + " W";
    }
    return factor == "workload" ? workloadLevel(value) : levelName(factor, value);
}

std::string titleOf(const std::string& factor) {
    if (const KnobDefinition* knob = findDefinition(factor)) {
        return knob->title;
    }
    static const std::map<std::string, std::string> titles{
        {"cpus", "CPUs"}, {"threads", "Threads"}, {"workload", "Workload"}, {"set", "Set"},
        {"file", "File"}, {"part", "Part"},       {"changes", "Settings"}};
    return titles.contains(factor) ? titles.at(factor) : factor;
}

ComparedSet setOfConfiguration(const Result& result, const Configuration& configuration) {
    ComparedSet set{.numbers = {configuration.name, {}, configuration.unit, configuration.better},
                    .row = configuration.row};
    if (const std::string printed = result.firstPrintedUnit().value_or("");
        configuration.unit.empty() && isTimeCost(printed)) {
        set.numbers.unit = printed;
        set.numbers.better = result.plan.better == Better::Unknown ? Better::Lower : configuration.better;
    }
    set.machine = result.machine;
    set.cpus = tryParseCpuList(configuration.level("cpus")).value_or(CpuSet());
    set.group = groupOfExactly(*result.machine, set.cpus).value_or(CoreGroup()).name;
    set.workers = knownOr(parseNumber(configuration.level("threads")),
                          set.cpus.empty() ? missing : static_cast<double>(set.cpus.size()));
    const bool builtIn = !result.plan.hasCommand() && result.plan.measure == Measure::Work;
    set.timesCommand = result.plan.hasCommand() && result.plan.measure != Measure::Energy;
    set.isWorkRate = builtIn && configuration.better == Better::Higher;
    set.quantity = builtIn && !set.isWorkRate ? configuration.level("workload") : "";
    set.numbers.pluralName =
        set.workers > 1 && (configuration.label == levelName("threads", configuration.level("threads")) ||
                            configuration.label == levelName("cpus", configuration.level("cpus")));
    if (result.plan.view == View::Ladder && !set.cpus.empty()) {
        set.numbers.pluralName = set.cpus.size() > 1;
        set.numbers.name =
            fmt::format("{}{}{}", set.row, set.row.empty() ? "" : ", ", ladderStepName(*result.machine, set.cpus));
    }
    return set;
}

/// A command that names no unit may print another in each file.
double factorToFirstFile(const Result& result, const Result* first) {
    const auto from = result.firstPrintedUnit();
    const auto to = first != nullptr ? first->firstPrintedUnit() : std::nullopt;
    return result.plan.unit.empty() && from && to && *from != *to && !isTimeCost(*from)
               ? knownOr(conversionFactor(*from, *to), 1)
               : 1;
}

std::vector<Gathered> gatherFrom(const ComparedFiles& files, std::size_t index) {
    std::vector<Gathered> sets;
    const Result* result = files[index].result();
    if (result == nullptr) {
        for (const NumberSet& numbers : std::get<std::vector<NumberSet>>(files[index].content)) {
            sets.push_back({{.numbers = numbers, .quantity = numbers.counted}, index, {}});
        }
        return sets;
    }
    for (const Configuration& configuration : configurationsOf(result->plan)) {
        sets.push_back({setOfConfiguration(*result, configuration), index, configuration});
    }
    const double factor = factorToFirstFile(*result, files.front().result());
    for (Run run : result->runs) {
        if (run.round >= 0) {
            run.value *= factor;
            sets[run.configuration].set.numbers.values.push_back(run.value);
            sets[run.configuration].set.runs.push_back(std::move(run));
        }
    }
    return sets;
}

/// A configuration's value of a factor. A file that did not vary a knob has the value that it recorded for it.
std::string valueOf(const Result& result, const Configuration& configuration, const std::string& factor) {
    for (const auto& [name, value] :
         configuration.level(factor).empty() && isKnobName(factor) ? settingsDuring(result) : configuration.levels) {
        if (name == factor && (!configuration.level(factor).empty() || !contains(value, ";"))) {
            return value;
        }
    }
    return "";
}

/// The factors that have several values in some file. Nothing if one of them is unknown to another file.
std::optional<Strings> sharedFactors(const ComparedFiles& files) {
    Strings names;
    for (const ComparedFile& file : files) {
        for (const Factor& factor : file.result()->plan.factors) {
            if (factor.values.size() > 1 && !contains(names, factor.name)) {
                names.push_back(factor.name);
            }
        }
    }
    const bool shared = std::ranges::all_of(files, [&](const ComparedFile& file) {
        const Configuration first = configurationsOf(file.result()->plan).front();
        return std::ranges::none_of(names, [&](auto& name) { return valueOf(*file.result(), first, name).empty(); });
    });
    return shared ? std::optional(names) : std::nullopt;
}

/// Adds a dimension, and each set's place in it. `levelOf` gives a set's value, and how that is shown.
template <typename LevelOf>
void addDimension(Comparison& comparison, std::vector<Gathered>& sets, const std::string& name, LevelOf levelOf) {
    Dimension& dimension = comparison.dimensions.emplace_back(Dimension{name, titleOf(name)});
    std::map<std::string, std::size_t> places;
    for (Gathered& each : sets) {
        auto [value, level] = levelOf(each);
        const auto [place, isNew] = places.try_emplace(value, places.size());
        if (isNew) {
            // Two values that would read the same, such as two caps above max turbo, keep their own names.
            dimension.levels.push_back(contains(dimension.levels, level) ? levelName(name, value) : level);
            dimension.values.push_back(std::move(value));
        }
        each.set.levels.push_back(place->second);
    }
}

/// Sets of one configuration come together, and those with fewer workers first where they lie on a curve.
void orderByConfiguration(std::vector<Gathered>& sets, bool byWorkers) {
    std::map<std::string, std::size_t> configurationOrder;
    for (const Gathered& each : sets) {
        configurationOrder.try_emplace(each.set.numbers.name, configurationOrder.size());
    }
    const auto place = [&](const Gathered& each) {
        return std::pair(byWorkers ? knownOr(each.set.workers, 0) : 0, configurationOrder.at(each.set.numbers.name));
    };
    std::ranges::stable_sort(sets, {}, place);
}

void addFileDimension(Comparison& comparison, std::vector<Gathered>& sets) {
    comparison.dimensions.push_back(
        {fileDimensionName, titleOf(fileDimensionName), comparison.fileNames, comparison.fileNames});
    for (Gathered& each : sets) {
        each.set.levels.push_back(each.file);
    }
}

void addSetDimension(Comparison& comparison, std::vector<Gathered>& sets) {
    addDimension(comparison, sets, setDimensionName,
                 [](const Gathered& each) { return std::pair(each.set.numbers.name, each.set.numbers.name); });
}

void arrangeResults(const ComparedFiles& files, Comparison& comparison, std::vector<Gathered>& sets) {
    if (files.size() > 1) {
        std::erase_if(sets, [](const Gathered& each) { return each.set.runs.empty(); });
        orderByConfiguration(sets, comparison.view == View::Curve || comparison.view == View::Ladder);
    }
    const auto factors = sharedFactors(files);
    for (const std::string& factor : factors.value_or(Strings())) {
        addDimension(comparison, sets, factor, [&](const Gathered& each) {
            const std::string value = valueOf(*files[each.file].result(), each.configuration, factor);
            return std::pair(value, shownLevel(factor, value, *files[each.file].result()));
        });
        comparison.dimensions.back().isFactor = true;
    }
    if (!factors || (factors->empty() && files.size() == 1)) {
        addSetDimension(comparison, sets);
    }
    if (files.size() == 1) {
        return;
    }
    addFileDimension(comparison, sets);
    for (Gathered& each : sets) {
        ComparedSet& set = each.set;
        set.row = each.configuration.levels.empty() ? "" : set.numbers.name;
        set.givenName = files[each.file].labelOrName();
        set.numbers.name = set.row.empty() ? set.givenName : fmt::format("{}, {}", set.row, set.givenName);
        set.numbers.pluralName = false;
    }
}

/// Whether one file has the same benchmarks under several headings, such as "Before" and "After".
bool hasBenchmarksInParts(const ComparedFiles& files, const std::vector<Gathered>& sets) {
    std::set<std::string> benchmarks;
    std::set<std::pair<std::string, std::string>> cells;
    for (const Gathered& each : sets) {
        const NumberSet& numbers = each.set.numbers;
        cells.emplace(numbers.part.empty() ? numbers.name : numbers.benchmark, numbers.part);
        if (!numbers.part.empty()) {
            benchmarks.insert(numbers.benchmark);
        }
    }
    return files.size() == 1 && benchmarks.size() > 1 && cells.size() == sets.size();
}

void addBenchmarksAndParts(Comparison& comparison, std::vector<Gathered>& sets) {
    addDimension(comparison, sets, setDimensionName, [](const Gathered& each) {
        const NumberSet& numbers = each.set.numbers;
        const std::string& name = numbers.part.empty() ? numbers.name : numbers.benchmark;
        return std::pair(name, name);
    });
    addDimension(comparison, sets, "part", [](const Gathered& each) {
        const std::string& part = each.set.numbers.part;
        return std::pair(part, part.empty() ? "undivided" : part);
    });
}

/// Files of numbers are a list of sets, unless they have sets of the same name, as two runs of one benchmark suite do.
void arrangeNumbers(const ComparedFiles& files, Comparison& comparison, std::vector<Gathered>& sets) {
    std::vector<std::size_t> setsInFile(files.size());
    std::set<std::string> names;
    std::set<std::pair<std::string, std::size_t>> cells;
    for (const Gathered& each : sets) {
        ++setsInFile[each.file];
        names.insert(each.set.numbers.name);
        cells.emplace(each.set.numbers.name, each.file);
    }
    const bool inParts = hasBenchmarksInParts(files, sets);
    const bool grid =
        inParts || (sets.size() > files.size() && names.size() < sets.size() && cells.size() == sets.size());
    if (inParts) {
        addBenchmarksAndParts(comparison, sets);
    } else if (grid) {
        addSetDimension(comparison, sets);
        addFileDimension(comparison, sets);
    }
    for (Gathered& each : sets) {
        ComparedSet& set = each.set;
        if (const std::string& label = files[each.file].label; !label.empty()) {
            set.numbers.name = setsInFile[each.file] == 1 ? label : fmt::format("{}, {}", set.numbers.name, label);
        }
        set.numbers.pluralName = set.numbers.pluralName && set.row.empty();
        set.row.clear();
    }
    if (grid) {
        return;
    }
    Dimension& list = comparison.dimensions.emplace_back(Dimension{setDimensionName, titleOf(setDimensionName)});
    for (Gathered& each : sets) {
        const std::string& name = each.set.numbers.name;
        const bool ambiguous = names.size() < sets.size() && files[each.file].label.empty();
        const std::string& file = comparison.fileNames[each.file];
        each.set.levels = {list.levels.size()};
        list.values.push_back(name);
        const std::string withFile = setsInFile[each.file] == 1 ? file : fmt::format("{}, {}", name, file);
        list.levels.push_back(ambiguous ? withFile : name);
    }
}

} // namespace

void gatherSets(const ComparedFiles& files, Comparison& comparison) {
    std::vector<Gathered> sets;
    for (std::size_t file = 0; file < files.size(); ++file) {
        for (Gathered& each : gatherFrom(files, file)) {
            each.set.fileLabel =
                files.size() == 1 && files[file].result() != nullptr ? files[file].label : comparison.fileNames[file];
            sets.push_back(std::move(each));
        }
    }
    if (comparison.hasOnlyResults()) {
        arrangeResults(files, comparison, sets);
    } else {
        arrangeNumbers(files, comparison, sets);
    }
    for (Gathered& each : sets) {
        comparison.sets.push_back(std::move(each.set));
    }
}

} // namespace turboscope
