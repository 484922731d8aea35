#pragma once

#include "import/benchmarks/cell_rows.h"

#include <span>

// Checks that a column of numbers holds the runs of one measurement. Each error and note names a line.
namespace turboscope {

/// The column of the rows that lies under the header's cell `index`. Throws if the two do not line up.
std::size_t columnUnderName(const CellRows& table, const CellRow& header, std::size_t index,
                            std::span<const CellRow> rows);
/// Throws if the column only counts the rows, while another holds figures in a spelling that is not plain.
void refuseRunCounter(const CellRows& table, std::span<const CellRow> rows, std::size_t column);
/// Throws if the column holds the days of dates such as "Jan 5", as in a system's log.
void refuseDays(const CellRows& table, std::span<const CellRow> rows, std::size_t column);
/// Throws if some rows of a CSV file have more numbers than the others, as when 1,234 lacks its quotes.
void refuseSplitNumbers(const CellRows& table, const CellRow* header, std::span<const CellRow> rows);
/// Throws if only the first value has a prefix, since "4k" above plain numbers may be a title.
void refuseLabelAsValue(const CellRows& table, std::span<const CellRow> rows, std::size_t column, DecimalMark mark);

/// Whether the row's label is a word such as "Total" or "Max".
bool isSummaryRow(const CellRow& row);
/// A note if another column sorts the rows into groups, as "old" and "new" do.
Strings pooledLabelNotes(const CellRows& table, std::span<const CellRow> rows, std::size_t column);

/// A row with a word, such as p95, where the rows before it have the number of their run.
bool isLabelledAmongNumbered(std::span<const CellRow> rows, const CellRow& row, std::size_t column);
/// A note if the last value is the sum of the others.
Strings totalNotes(const CellRows& table, const CellRow& last, std::span<const double> values);

} // namespace turboscope
