#include "experiment/compare/output/result_table.h"
#include "experiment/compare/steps.h"

namespace turboscope {

Grid gridOf(const Comparison& comparison) {
    const auto column = comparison.columnDimension;
    Grid grid{column ? comparison.dimensions[*column].levels : Strings{""}, {}};
    std::map<std::vector<std::size_t>, Grid::Row> rows;
    for (const ComparedSet& set : comparison.sets) {
        const std::vector<std::size_t> place =
            mapped(comparison.rowDimensions, [&](std::size_t dimension) { return set.levels[dimension]; });
        Grid::Row& row = rows[place];
        row.name = comparison.nameIn(set, comparison.rowDimensions);
        row.cells.resize(grid.columns.size());
        row.cells[column ? set.levels[*column] : 0] = &set;
    }
    for (auto& [place, row] : rows) {
        grid.rows.push_back(std::move(row));
    }
    if (comparison.bestFirst && !column) {
        std::ranges::stable_sort(grid.rows,
                                 [](const auto& a, const auto& b) { return score(*a.cells[0]) > score(*b.cells[0]); });
    }
    return grid;
}

FigureScales scalesOf(const Comparison& comparison, int digits) {
    std::map<std::string, std::pair<std::string, std::vector<Summary>>> quantities;
    for (const ComparedSet& set : comparison.sets) {
        quantities[set.quantity].first = set.numbers.unit;
        quantities[set.quantity].second.push_back(set.summary);
    }
    FigureScales scales;
    for (const auto& [quantity, figures] : quantities) {
        scales.emplace(quantity, FigureScale(figures.first, figures.second, digits));
    }
    return scales;
}

int changeDecimals(const Comparison& comparison) {
    double widestMarginPct = 0;
    double smallestFindingPct = 1;
    for (const ComparedSet& set : comparison.sets) {
        const Difference& change = set.change.difference;
        widestMarginPct =
            std::fmax(widestMarginPct, change.readsAsMultiple() ? change.ratioMargin : change.percentMargin);
        smallestFindingPct = std::fmin(smallestFindingPct, change.significant ? std::abs(change.percent) : missing);
    }
    return widestMarginPct < 0.1 || smallestFindingPct < 0.2 ? 2 : 1;
}

Section environmentTable(const Strings& fileNames, const std::vector<EnvironmentDifference>& differences) {
    if (differences.empty()) {
        return {.smallPrint = "Between the files, nothing that was recorded differs in the environment."};
    }
    Strings named;
    for (const EnvironmentDifference& difference : differences) {
        if (std::equal(fileNames.begin(), fileNames.end(), difference.values.begin(),
                       [](const std::string& name, const std::string& value) {
                           return value == noValue || contains(name, value);
                       })) {
            named.push_back(lowerCase(difference.name));
        }
    }
    if (named.size() == differences.size()) {
        return {.smallPrint =
                    fmt::format("The environments differ only in {}, as their names say.", join(named, " and "))};
    }
    std::vector<Strings> cells{{"Environments differ in"}};
    cells.front().insert(cells.front().end(), fileNames.begin(), fileNames.end());
    for (const EnvironmentDifference& difference : differences) {
        cells.push_back({difference.name});
        cells.back().insert(cells.back().end(), difference.values.begin(), difference.values.end());
    }
    constexpr std::size_t mostFilesAcross = 4;
    if (fileNames.size() > std::max(mostFilesAcross, differences.size())) {
        std::vector<Strings> turned(cells.front().size());
        for (const Strings& row : cells) {
            for (std::size_t i = 0; i < row.size(); ++i) {
                turned[i].push_back(row[i]);
            }
        }
        cells = std::move(turned);
    }
    return {.table = {cells.front(), {cells.begin() + 1, cells.end()}, cells.front().size()}, .wrapsCells = true};
}

} // namespace turboscope
