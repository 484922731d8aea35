#pragma once

#include "files/warnings.h"
#include "import/turbostat/turbostat_table.h"

namespace turboscope {

/// Joins the rows of a table that a mail program has wrapped. Rows differ in length, so a row ends where a line has the
/// shape of a row's start.
class WrappedRows {
public:
    struct Outcome {
        bool taken = false;   ///< The line is a piece of a row.
        std::string endedRow; ///< The row before the line, if that has ended.
    };

    Outcome take(const TurbostatTable& table, std::string_view line, Warnings& warnings);
    /// The row that no line has ended yet.
    std::string release() { return std::exchange(row_, {}); }

private:
    std::string row_;
};

} // namespace turboscope
