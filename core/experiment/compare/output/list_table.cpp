#include "experiment/compare/answer.h"
#include "experiment/compare/output/table_columns.h"

namespace turboscope {
namespace {

/// The grid with each of its cells as a row.
Grid unfolded(const Grid& grid) {
    Grid list{{""}, {}};
    for (const Grid::Row& row : grid.rows) {
        for (std::size_t column = 0; column < row.cells.size(); ++column) {
            if (row.cells[column] != nullptr) {
                const std::string& name = grid.columns[column];
                list.rows.push_back(
                    {name.empty() ? row.name : fmt::format("{}, {}", row.name, name), {row.cells[column]}});
            }
        }
    }
    return list;
}

template <typename CellOf>
Strings cellsOf(const Grid& grid, std::size_t column, const CellOf& cellOf) {
    Strings cells;
    for (const Grid::Row& row : grid.rows) {
        cells.push_back(row.cells[column] != nullptr ? cellOf(*row.cells[column]) : "-");
    }
    return cells;
}

TableColumn namesOf(const Grid& grid, const std::string& header) {
    TableColumn names{header, {}, 0, true};
    for (const Grid::Row& row : grid.rows) {
        names.cells.push_back(row.name);
    }
    return names;
}

std::string marginCell(const ComparedSet& set) {
    const double pct = std::abs(100 * set.summary.margin / set.summary.mean);
    return known(pct) ? formatMargin(pct, 2) + '%' : "";
}

TableColumn changesIn(const Comparison& comparison, const Grid& list) {
    const int decimals = changeDecimals(comparison);
    const bool anyStar =
        std::ranges::any_of(list.rows, [](auto& row) { return row.cells[0]->change.difference.significant; });
    const Strings cells = cellsOf(list, 0, [&](const ComparedSet& set) {
        const std::string change = set.isBaseline ? "baseline" : formatChange(set.change.difference, decimals);
        // The figures line up, whether they have a star or not.
        return anyStar && !set.change.difference.significant && !change.empty() ? change + "  " : change;
    });
    return {"Change", cells, std::ranges::any_of(comparison.sets, &ComparedSet::isBaseline) ? 0 : 1};
}

} // namespace

Section listTable(const Comparison& comparison, std::size_t width, std::size_t mostRows) {
    Grid list = unfolded(gridOf(comparison));
    const std::string leftOut = cutRows(list, mostRows);
    const auto scales = scalesOf(comparison);
    std::vector<TableColumn> columns{
        namesOf(list, comparison.dimensions.size() == 1 && comparison.dimensions.front().title.size() <= 16
                          ? comparison.dimensions.front().title
                          : "Configuration")};
    const Strings counts = cellsOf(list, 0, [](auto& set) { return std::to_string(set.summary.count); });
    if (comparison.method.repeatCommands.empty() || comparison.provisional ||
        std::set(counts.begin(), counts.end()).size() > 1) {
        columns.push_back({"Runs", counts, 1});
    }
    columns.push_back({meansHeading(scales), cellsOf(list, 0, [&](auto& set) { return meanCell(scales, set); })});
    columns.push_back({"Margin", cellsOf(list, 0, marginCell), comparison.sets.size() == 1 ? 0 : 3});
    const bool alongCurve = comparison.dimensions.size() == 1 && comparison.find("threads");
    columns.push_back(changesIn(comparison, list));
    for (const SideFigure& figure : sideFiguresOf(comparison)) {
        // Along one curve, the speed-up says what the change does.
        const bool repeats = alongCurve && figure.kind == SideFigure::Kind::SpeedUp && width != std::string::npos &&
                             comparison.sets.front().numbers.better == Better::Higher;
        columns.push_back({figure.header, cellsOf(list, 0, figure.cell), repeats ? 8 : figure.dispensability});
    }
    const bool againstInUse =
        comparison.find("clocksource") && comparison.options.baseline.empty() &&
        contains(comparison.dimensions[*comparison.find("clocksource")].values, comparison.clocksourceInUse) &&
        !comparison.columnDimension;
    return {.table = fitColumns(columns, width),
            .smallPrint = againstInUse
                              ? fmt::format("The baseline, {}, is the one in use.", comparison.clocksourceInUse)
                              : leftOut};
}

std::optional<Section> classTable(const Comparison& shown, std::size_t mostRows) {
    const auto cpus = shown.find("cpus");
    const auto scales = scalesOf(shown, 3);
    if (shown.view != View::Classes || !cpus || shown.rowDimensions != std::vector{*cpus} || !shown.isCompared(*cpus) ||
        !shown.options.baseline.empty() || scales.size() != 1 || !shown.sets.front().numbers.unit.ends_with("/s")) {
        return std::nullopt;
    }
    Grid grid = gridOf(shown);
    const std::string leftOut = cutRows(grid, mostRows);
    const FigureScale& scale = scales.begin()->second;
    std::vector<TableColumn> columns{
        namesOf(grid, "CPUs"),
        {"Sets", cellsOf(grid, 0, [](auto& set) { return std::to_string(set.pooledSets); }), 2},
        {"GHz", cellsOf(grid, 0, [](auto& set) { return formatFixed(set.meanOf(&Run::busyMhz) / 1000, 2); }), 1}};
    double widestMarginPct = missing;
    for (std::size_t column = 0; column < grid.columns.size(); ++column) {
        const std::string name =
            shown.columnDimension ? shown.dimensions[*shown.columnDimension].values[column] : "total";
        columns.push_back({name, cellsOf(grid, column, [&](const ComparedSet& set) {
                               widestMarginPct =
                                   std::fmax(widestMarginPct, 100 * set.summary.margin / set.summary.mean);
                               return scale.format(set.summary.mean);
                           })});
        columns.push_back(
            {"each", cellsOf(grid, column, [&](auto& set) { return scale.format(set.summary.mean / set.workers); })});
        columns.push_back({"loss", cellsOf(grid, column, [&](const ComparedSet& set) {
                               const double pct =
                                   std::round(100 * (1 - set.summary.mean / totalIfAlone(shown, set))) + 0.0;
                               return set.workers > 1 && known(pct) ? fmt::format("{:.0f}%", pct) : "";
                           })});
    }
    const Table table = fitColumns(columns, postingWidth);
    if (textWidth(table) > postingWidth + 12) { // A hybrid's classes have long names, and no narrower form is as clear.
        return std::nullopt;
    }
    return Section{
        .table = table,
        .smallPrint = std::string(trim(fmt::format(
            "{} in total and for each worker{}. The loss is what a worker gives up against running alone. {}",
            scale.unit(), known(widestMarginPct) ? fmt::format(", within {}%", formatMargin(widestMarginPct, 1)) : "",
            leftOut)))};
}

} // namespace turboscope
