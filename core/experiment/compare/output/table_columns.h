#pragma once

#include "experiment/compare/output/result_table.h"

#include <functional>

// What the list, the grid and the table of classes are built from.
namespace turboscope {

struct TableColumn {
    std::string header;
    Strings cells;
    /// Where there is no room, the highest goes first. A column with 0 always stays.
    int dispensability = 0;
    bool text = false;
};

/// Leaves out the empty columns, and then as many as it must to fit `width`.
Table fitColumns(std::vector<TableColumn> columns, std::size_t width);
/// Keeps the first rows, and returns a sentence on the others.
std::string cutRows(Grid& grid, std::size_t mostRows);

/// A figure of a set besides its mean, for a column beside it.
struct SideFigure {
    /// Those that a table treats in a way of their own.
    enum class Kind { Other, SpeedUp, EachWorker, Cores, Joules, Watts };

    std::string header;
    int dispensability;
    std::function<std::string(const ComparedSet&)> cell;
    Kind kind = Kind::Other;
};
/// Those that mean something in this comparison. They refer to it.
std::vector<SideFigure> sideFiguresOf(const Comparison& comparison);

/// The unit of a column of means is in its heading if they share one, and else in each cell.
std::string meansHeading(const FigureScales& scales);
std::string meanCell(const FigureScales& scales, const ComparedSet& set);

/// A row for each set, with as many of the figures that were measured as fit `width`.
Section listTable(const Comparison& comparison, std::size_t width, std::size_t mostRows);
/// Nothing if no form of it fits the posting width.
std::optional<Section> gridTable(const Comparison& shown, std::size_t mostRows);
/// Nothing unless it is a sweep of CPU sets with rates, and fits.
std::optional<Section> classTable(const Comparison& shown, std::size_t mostRows);

} // namespace turboscope
