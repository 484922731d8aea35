#pragma once

#include "import/benchmarks/number_files.h"

namespace turboscope {

struct CellRow {
    std::size_t line = 0;
    Strings cells; ///< Unquoted and trimmed, without the empty ones at the end.
};

/// Empty for a column that the row lacks.
inline std::string_view cellAt(const CellRow& row, std::size_t column) {
    return column < row.cells.size() ? std::string_view(row.cells[column]) : std::string_view();
}

struct CellRows {
    std::string fileName;
    char separator = ' ';
    std::vector<CellRow> rows;

    template <typename... Args>
    [[nodiscard]] Error error(const CellRow& row, fmt::format_string<Args...> format, Args&&... args) const {
        return Error("{}:{}: {}", fileName, row.line, fmt::format(format, std::forward<Args>(args)...));
    }
};

/// Finds out what separates the file's columns, and splits its lines. Comments and blank rows are left out.
CellRows readCellRows(LineReader& lines, const NumberFileOptions& options);

} // namespace turboscope
