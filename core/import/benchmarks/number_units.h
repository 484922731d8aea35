#pragma once

#include "import/benchmarks/cell_rows.h"
#include "import/benchmarks/number_spelling.h"

#include <optional>
#include <span>

namespace turboscope {

/// Brings a column's values to the unit of the first. A value's unit is in its cell, in another column or in the
/// header.
class ColumnUnits {
public:
    /// `header` may be null.
    ColumnUnits(const CellRows& table, const CellRow* header, std::span<const CellRow> rows, std::size_t column);

    /// Adds the row's value to the set. Throws an Error that names the line if its unit does not fit the set's.
    void add(const CellRow& row, SpeltNumber number, NumberSet& set) const;

private:
    const CellRows& table_;
    std::size_t column_;
    std::optional<std::size_t> unitColumn_;
    std::string headerUnit_;
};

} // namespace turboscope
