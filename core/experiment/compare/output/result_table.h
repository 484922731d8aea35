#pragma once

#include "base/document.h"
#include "experiment/compare/comparison.h"
#include "experiment/compare/output/figure_scale.h"

namespace turboscope {

/// Tables are made to fit the lines of a mail.
inline constexpr std::size_t postingWidth = 72;

/// The table to post: a list, a grid for two factors, or classes of CPU sets. Takes what pooledByClass() gives.
/// Past `mostRows` rows, the small print says how many are left out.
Section resultTable(const Comparison& shown, std::size_t mostRows = std::string::npos);

/// What differs between the files' environments.
Section environmentTable(const Strings& fileNames, const std::vector<EnvironmentDifference>& differences);

/// The sets by row and column. A hole is null.
struct Grid {
    struct Row {
        std::string name;
        std::vector<const ComparedSet*> cells;
    };
    Strings columns; ///< One without a name, where there is only one dimension.
    std::vector<Row> rows;
};
Grid gridOf(const Comparison& comparison);

/// One count of decimals for all its changes.
int changeDecimals(const Comparison& comparison);
/// A scale for each quantity.
using FigureScales = std::map<std::string, FigureScale>;
FigureScales scalesOf(const Comparison& comparison, int digits = 4);

} // namespace turboscope
