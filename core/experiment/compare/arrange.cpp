#include "experiment/compare/steps.h"
#include "machine/core_groups.h"

namespace turboscope {
namespace {

std::size_t namedDimension(const Comparison& comparison, const std::string& name) {
    if (const auto found = comparison.find(name == "label" && !comparison.find(name) ? fileDimensionName : name)) {
        return *found;
    }
    const Strings names =
        mapped(comparison.dimensions, [&](const Dimension& dimension) { return printable(dimension.name); });
    throw UsageError("{} is not a factor that varies here: choose {}", quote(name), join(names, ", "));
}

/// The dimension along which a curve or a list of classes runs, which belongs in the rows.
std::optional<std::size_t> sweptDimension(const Comparison& comparison) {
    if (const auto threads = comparison.find("threads")) {
        return threads;
    }
    return comparison.view == View::Dots ? std::nullopt : comparison.find("cpus");
}

/// Whether several files hold one experiment on a setting, such as idle-depth under three kernels.
bool isSettingAcrossFiles(const Comparison& comparison) {
    const std::size_t count = comparison.dimensions.size();
    return comparison.fileNames.size() > 1 && count > 1 && !sweptDimension(comparison) &&
           isKnobName(comparison.dimensions[count - 2].name);
}

void chooseRowsAndColumns(Comparison& comparison) {
    const CompareOptions& options = comparison.options;
    auto& rows = comparison.rowDimensions;
    for (const std::string& name : options.rows) {
        addOnce(rows, namedDimension(comparison, name));
    }
    const std::size_t count = comparison.dimensions.size();
    if (!options.columns.empty()) {
        comparison.columnDimension = namedDimension(comparison, options.columns);
        if (contains(rows, *comparison.columnDimension)) {
            throw UsageError("{} cannot be both the rows and the columns", quote(options.columns));
        }
    } else if (rows.empty() && isSettingAcrossFiles(comparison)) {
        comparison.columnDimension = count - 2;
        rows = {count - 1};
    } else {
        for (std::size_t dimension = 0; dimension < count; ++dimension) {
            if (!contains(rows, dimension) &&
                (!comparison.columnDimension || dimension != sweptDimension(comparison))) {
                comparison.columnDimension = dimension;
            }
        }
    }
    if (count == 1) {
        comparison.columnDimension.reset();
    }
    for (std::size_t dimension = 0; dimension < count; ++dimension) {
        if (!contains(rows, dimension) && dimension != comparison.columnDimension) {
            rows.push_back(dimension);
        }
    }
}

std::vector<BaselineKey> usualKeys(const Comparison& comparison) {
    const std::string& clocksourceInUse = comparison.clocksourceInUse;
    const std::size_t last = comparison.dimensions.size() - 1;
    const std::size_t along = comparison.columnDimension.value_or(last);
    const Dimension& dimension = comparison.dimensions[along];
    if (comparison.ranked) {
        return {{last, std::nullopt}};
    }
    if (dimension.name == "clocksource" && contains(dimension.values, clocksourceInUse)) {
        return {{along, std::ranges::find(dimension.values, clocksourceInUse) - dimension.values.begin()}};
    }
    // Workloads do different work, so they stand side by side and the rows are compared.
    if (dimension.name == "workload" && comparison.view != View::Ladder && comparison.columnDimension) {
        return {{comparison.rowDimensions.back(), std::nullopt}};
    }
    if (comparison.options.columns.empty() && comparison.options.rows.empty() && isSettingAcrossFiles(comparison)) {
        return !comparison.unrelated ? std::vector<BaselineKey>{{last, 0}, {along, 0}}
                                     : std::vector<BaselineKey>{{along, std::nullopt}};
    }
    return {{along, dimension.name == fileDimensionName ? std::optional<std::size_t>(0) : std::nullopt}};
}

/// Each way to read the name as the value of one dimension.
std::vector<BaselineKey> levelsNamed(const Comparison& comparison, const std::string& name) {
    std::vector<BaselineKey> matches;
    for (std::size_t index = 0; index < comparison.dimensions.size(); ++index) {
        const Dimension& dimension = comparison.dimensions[index];
        for (std::size_t level = 0; level < dimension.levels.size(); ++level) {
            const std::string& value = dimension.values[level];
            if (name == dimension.levels[level] || name == value || name == dimension.name + '=' + value ||
                name == levelName(dimension.name, value)) {
                matches.push_back({index, level});
                break;
            }
        }
    }
    return matches;
}

bool isNamed(const Comparison& comparison, const ComparedSet& set, const std::string& name) {
    const std::vector<std::size_t> all = comparison.shownDimensions();
    return name == set.numbers.name || name == comparison.nameIn(set, all) ||
           name == comparison.nameIn(set, {all.rbegin(), all.rend()});
}

bool isItsGroup(const ComparedSet& set, const std::string& name) {
    return std::ranges::any_of(coreGroups(*set.machine), [&](const CoreGroup& group) {
        return group.name == lowerCase(name) && group.cpus == set.cpus;
    });
}

UsageError unknownBaseline(const Comparison& comparison, const std::string& name) {
    constexpr std::size_t mostListed = 12;
    Strings names;
    for (auto dimension = comparison.dimensions.rbegin(); dimension != comparison.dimensions.rend(); ++dimension) {
        std::ranges::transform(dimension->levels, std::back_inserter(names), quote);
    }
    const bool more = names.size() > mostListed;
    names.resize(std::min(names.size(), mostListed));
    return UsageError("the baseline {} is no label, value or set here: choose {}{}", quote(name), join(names, ", "),
                      more ? ", ..." : "");
}

std::vector<BaselineKey> keysNamed(const Comparison& comparison, const std::string& name) {
    auto matches = levelsNamed(comparison, name);
    if (matches.size() > 1) {
        throw UsageError("the baseline {} is a value of several factors: write {}={}", quote(name),
                         printable(comparison.dimensions[matches.front().dimension].name), printable(name));
    }
    if (!matches.empty()) {
        return matches;
    }
    for (const ComparedSet& set : comparison.sets) {
        if (isNamed(comparison, set, name)) {
            return baselineKeysOf(set);
        }
    }
    for (const ComparedSet& set : comparison.sets) {
        if (const auto cpus = comparison.find("cpus"); cpus && (name == classNameOf(set) || isItsGroup(set, name))) {
            return {{*cpus, set.levels[*cpus]}};
        }
    }
    // A file that is named after its environment still answers to its file name, and one of a list to its label.
    const auto file = comparison.find(fileDimensionName);
    for (const ComparedSet& set : comparison.sets) {
        if (name == set.fileLabel || (file && name == set.givenName)) {
            return file ? std::vector<BaselineKey>{{*file, set.levels[*file]}} : baselineKeysOf(set);
        }
    }
    throw unknownBaseline(comparison, name);
}

std::vector<BaselineKey> chosenKeys(const Comparison& comparison) {
    std::vector<BaselineKey> keys;
    for (const std::string& name : comparison.options.baseline) {
        for (const BaselineKey& key : keysNamed(comparison, name)) {
            if (std::ranges::any_of(keys, [&](const BaselineKey& was) { return was.dimension == key.dimension; })) {
                throw UsageError("two baselines are given for {}",
                                 printable(comparison.dimensions[key.dimension].name));
            }
            keys.push_back(key);
        }
    }
    return keys;
}

} // namespace

std::vector<BaselineKey> baselineKeysOf(const ComparedSet& set) {
    std::vector<BaselineKey> keys;
    keys.reserve(set.levels.size());
    for (std::size_t dimension = 0; dimension < set.levels.size(); ++dimension) {
        keys.push_back({dimension, set.levels[dimension]});
    }
    return keys;
}

void arrange(Comparison& comparison) {
    chooseRowsAndColumns(comparison);
    comparison.ranked = comparison.view == View::Ranking && comparison.options.baseline.empty();
    comparison.baselineKeys = comparison.options.baseline.empty() ? usualKeys(comparison) : chosenKeys(comparison);
    comparison.bestFirst = comparison.view == View::Ranking ||
                           (comparison.dimensions.size() == 1 && comparison.dimensions.front().name == "clocksource");
    if (comparison.view == View::Ranking) {
        std::ranges::stable_sort(comparison.sets, [](const auto& a, const auto& b) {
            return a.row != b.row ? a.row < b.row : score(a) > score(b);
        });
    }
}

} // namespace turboscope
