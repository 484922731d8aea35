#pragma once

#include "import/turbostat/turbostat_columns.h"
#include "samples/sample.h"

// The table in a turbostat log: its columns, in any release's spelling, and its rows, however a mail program or a
// spreadsheet has spaced them.
namespace turboscope {

struct TurbostatRow {
    enum class Kind {
        Unnamed, ///< The table has no id columns.
        Summary,
        Listed, ///< A CPU, or a core or package where the CPU column is hidden.
    };

    Kind kind = Kind::Unnamed;
    bool full = true;        ///< It has every column.
    double busyErrorPct = 0; ///< Where the busy share is worked out from two rounded clocks.
    double timeS = missing;
    int package = -1;
    int die = -1;
    int node = -1;
    int core = -1;
    CpuSample cpu{.cpu = -1}; ///< Its rates are still counts.
    PackageSample packageSample;
    double tscMhz = missing;
    double joules = missing;
    double tooDeepEntries = missing;
    double tooShallowEntries = missing;
    double throttleEvents = missing;

    [[nodiscard]] bool hasPackageFigures() const;
};

/// Without mail quote marks, terminal codes, an echoed ^C and a remark behind an arrow.
std::string cleanTurbostatLine(std::string_view line);

class TurbostatTable {
public:
    /// Nothing unless the line is a line of column names.
    static std::optional<TurbostatTable> fromHeader(std::string_view line);
    /// Whether the line holds the rest of this header, as a mail program wraps it.
    [[nodiscard]] bool continuedBy(std::string_view line) const;
    /// Whether the figures are written as those of the first columns are, and their clocks agree.
    [[nodiscard]] bool couldStartRow(std::string_view line) const;

    /// Nothing for a line that is no row; `fault` then says why if it looks like one.
    std::optional<TurbostatRow> readRow(std::string_view line, std::string& fault) const;

    [[nodiscard]] const Strings& names() const { return names_; }
    [[nodiscard]] std::size_t fewestCells() const { return fewestCells_; }
    [[nodiscard]] const Strings& idleStates() const { return idleStates_; }
    [[nodiscard]] IdleBasis idleBasis() const { return idleBasis_; }

private:
    void listIdleStates();
    void dropPackageWideCoreWatts();
    [[nodiscard]] std::vector<std::string_view> cellsOf(std::string_view line) const;
    [[nodiscard]] std::vector<std::string_view> splitJoinedFigures(const std::vector<std::string_view>& cells) const;
    void restoreBlankIds(std::vector<double>& values) const;
    [[nodiscard]] bool hasColumn(float CpuSample::*figure) const;
    void deriveHiddenColumn(TurbostatRow& row) const;
    std::optional<TurbostatRow> rowOf(const std::vector<double>& values, std::string& fault) const;

    char separator_ = ' ';
    std::size_t leadingCells_ = 0; ///< Empty columns that a spreadsheet has left of the table.
    Strings names_;
    std::vector<TurbostatColumn> columns_;
    std::size_t fewestCells_ = 1; ///< Up to the last column that every row has.
    Strings idleStates_;
    IdleBasis idleBasis_ = IdleBasis::None;
};

} // namespace turboscope
