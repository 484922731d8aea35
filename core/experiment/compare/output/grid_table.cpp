#include "experiment/compare/output/table_columns.h"

namespace turboscope {
namespace {

/// From the widest to the narrowest.
enum class CellForm { OwnMargins, SharedMargin, TwoLines };

std::string padLeft(const std::string& text, std::size_t width) {
    return std::string(width - std::min(width, textWidth(text)), ' ') + text;
}

class GridTable {
    using Kind = SideFigure::Kind;

public:
    GridTable(const Comparison& shown, std::size_t mostRows)
        : shown_(shown), grid_(gridOf(shown)), leftOut_(cutRows(grid_, mostRows)), scales_(scalesOf(shown)),
          figures_(sideFiguresOf(shown)), decimals_(changeDecimals(shown)),
          energy_(figure(Kind::Joules) != nullptr ? figure(Kind::Joules) : figure(Kind::Watts)) {
        for (const ComparedSet& set : shown.sets) {
            if (set.change.baseline) {
                baselines_.insert(*set.change.baseline);
                const Difference& change = set.change.difference;
                leastMarginPct_ = std::fmin(leastMarginPct_, change.readsAsMultiple() ? missing : change.percentMargin);
                mostMarginPct_ = std::fmax(mostMarginPct_, change.readsAsMultiple() ? missing : change.percentMargin);
            }
            hasJoules_ = hasJoules_ || known(set.meanOf(&Run::joules));
        }
    }

    [[nodiscard]] std::optional<Section> in(CellForm form) const {
        // One margin can stand for all only where they are alike.
        if (form == CellForm::SharedMargin && !(mostMarginPct_ <= std::max(3 * leastMarginPct_, 0.3))) {
            return std::nullopt;
        }
        std::vector<TableColumn> columns{rowNames(form)};
        for (std::size_t column = 0; column < grid_.columns.size(); ++column) {
            columns.push_back(cellColumn(column, form));
        }
        const bool clockBelow = addClockRow(columns);
        addSideColumns(columns, form, clockBelow);
        const Table table = fitColumns(columns, postingWidth);
        if (textWidth(table) > postingWidth) {
            return std::nullopt;
        }
        return Section{.table = table, .smallPrint = legend(form, table)};
    }

private:
    [[nodiscard]] bool alongThreads() const {
        return shown_.rowDimensions.size() == 1 && shown_.dimensions[shown_.rowDimensions[0]].name == "threads";
    }
    [[nodiscard]] std::size_t linesPerRow(CellForm form) const {
        return 1 + (form == CellForm::TwoLines ? 1 : 0) + (hasJoules_ ? 1 : 0);
    }

    [[nodiscard]] const SideFigure* figure(Kind kind) const { return findBy(figures_, &SideFigure::kind, kind); }

    [[nodiscard]] TableColumn rowNames(CellForm form) const {
        TableColumn names{meansHeading(scales_), {}, 0, true};
        for (const Grid::Row& row : grid_.rows) {
            names.cells.push_back(row.name);
            names.cells.resize(names.cells.size() + (form == CellForm::TwoLines ? 1 : 0));
            if (hasJoules_) {
                names.cells.push_back("  " + energy_->header);
            }
        }
        return names;
    }

    [[nodiscard]] std::string meanOf(const ComparedSet* set) const {
        return set == nullptr || set->summary.count == 0 ? "-" : meanCell(scales_, *set);
    }

    [[nodiscard]] std::string changeOf(const ComparedSet& set, CellForm form) const {
        return set.isBaseline && baselines_.size() == 1
                   ? "baseline"
                   : formatChange(set.change.difference, decimals_, form != CellForm::SharedMargin);
    }

    [[nodiscard]] TableColumn cellColumn(std::size_t column, CellForm form) const {
        const auto joulesOf = [&](const ComparedSet* set) {
            return set != nullptr && hasJoules_ ? energy_->cell(*set) : "";
        };
        std::size_t width = 0;
        for (const Grid::Row& row : grid_.rows) {
            width = std::max({width, textWidth(meanOf(row.cells[column])), textWidth(joulesOf(row.cells[column]))});
        }
        TableColumn cells{padLeft(grid_.columns[column], width), {}, 0, true};
        for (const Grid::Row& row : grid_.rows) {
            const ComparedSet* set = row.cells[column];
            const std::string change = set != nullptr ? changeOf(*set, form) : "";
            cells.cells.push_back(padLeft(meanOf(set), width));
            if (form == CellForm::TwoLines) {
                cells.cells.push_back(change);
            } else if (!change.empty()) {
                cells.cells.back() += ' ' + change;
            }
            if (hasJoules_) {
                cells.cells.push_back(padLeft(joulesOf(set), width));
            }
        }
        return cells;
    }

    /// The lowest and the highest mean of a figure among some sets.
    static std::pair<double, double> rangeOf(const std::vector<const ComparedSet*>& sets, double Run::*figure) {
        std::pair<double, double> range{missing, missing};
        for (const ComparedSet* set : sets) {
            const double mean = set != nullptr ? set->meanOf(figure) : missing;
            range = {std::fmin(range.first, mean), std::fmax(range.second, mean)};
        }
        return range;
    }

    static std::string rangeText(std::pair<double, double> range, double divisor, int decimals) {
        const std::string low = formatFixed(range.first / divisor, decimals);
        const std::string high = formatFixed(range.second / divisor, decimals);
        return low == high || range.second < 1.005 * range.first
                   ? formatFixed((range.first + range.second) / 2 / divisor, decimals)
                   : fmt::format("{}-{}", low, high);
    }

    /// Where the clock follows the column and not the row, it gets a row of its own.
    bool addClockRow(std::vector<TableColumn>& columns) const {
        Strings clocks{"Busy GHz"};
        for (std::size_t column = 0; column < grid_.columns.size(); ++column) {
            std::vector<const ComparedSet*> sets =
                mapped(grid_.rows, [&](const Grid::Row& row) { return row.cells[column]; });
            const auto range = rangeOf(sets, &Run::busyMhz);
            if (!(range.second < 1.02 * range.first) || shown_.sets.front().numbers.unit == "MHz" || alongThreads()) {
                return false;
            }
            clocks.push_back(rangeText(range, 1000, 2));
        }
        for (std::size_t i = 0; i < clocks.size(); ++i) {
            columns[i].cells.push_back(clocks[i]);
        }
        return true;
    }

    void addSideColumns(std::vector<TableColumn>& columns, CellForm form, bool clockBelow) const {
        const auto add = [&](const std::string& header, int dispensability, const auto& cellOf) {
            TableColumn& column = columns.emplace_back(TableColumn{header, {}, dispensability});
            for (const Grid::Row& row : grid_.rows) {
                column.cells.push_back(cellOf(row.cells));
                column.cells.resize(column.cells.size() + linesPerRow(form) - 1);
            }
        };
        for (const SideFigure* each : {figure(Kind::SpeedUp), figure(Kind::EachWorker), figure(Kind::Cores)}) {
            if (each != nullptr && alongThreads() && grid_.columns.size() <= 3) {
                // Speed-ups follow from the means, so those of the last column are enough.
                const std::size_t first = each->kind == Kind::SpeedUp ? grid_.columns.size() - 1 : 0;
                add(each->header, each->kind == Kind::EachWorker ? 1 : each->dispensability + 1, [&](const auto& sets) {
                    Strings parts;
                    std::transform(sets.begin() + static_cast<std::ptrdiff_t>(first), sets.end(),
                                   std::back_inserter(parts),
                                   [&](const ComparedSet* set) { return set != nullptr ? each->cell(*set) : "-"; });
                    return join(parts, " / ");
                });
            }
        }
        if (!clockBelow && shown_.sets.front().numbers.unit != "MHz") {
            add("GHz", 5, [](const auto& sets) { return rangeText(rangeOf(sets, &Run::busyMhz), 1000, 2); });
        }
        if (!alongThreads()) {
            add("Wakes/s", shown_.find(fileDimensionName) ? 4 : 6, [](const auto& sets) {
                const auto [low, high] = rangeOf(sets, &Run::wakeUpsPerS);
                return high < 1.2 * low ? formatFixed((low + high) / 2, 0) : rangeText({low, high}, 1, 0);
            });
        }
    }

    [[nodiscard]] std::string legend(CellForm form, const Table& table) const {
        const auto shows = [&](Kind kind) {
            return figure(kind) != nullptr && contains(table.header, figure(kind)->header);
        };
        Strings sentences;
        if (!baselines_.empty()) {
            const std::string name = shown_.displayName(shown_.sets[*baselines_.begin()]).name;
            const bool same = std::ranges::all_of(baselines_, [&](std::size_t baseline) {
                return shown_.displayName(shown_.sets[baseline]).name == name;
            });
            const bool inRow = shown_.isCompared(*shown_.columnDimension) && shown_.baselineKeys.size() == 1;
            const char* where = inRow ? " in the same row" : " with the rest the same";
            sentences.push_back(fmt::format(
                "Changes are against {}{}{}.", same ? name : "the first", baselines_.size() == 1 ? "" : where,
                form == CellForm::SharedMargin
                    ? fmt::format(", with margins up to {}", formatMargin(mostMarginPct_, decimals_))
                    : ""));
        }
        if (shows(Kind::SpeedUp)) {
            sentences.push_back(
                fmt::format("The speed-up is that of {} over {}.", grid_.columns.back(), grid_.rows.front().name));
        }
        if (shows(Kind::EachWorker) || shows(Kind::Cores)) {
            sentences.emplace_back("Figures with a slash are in the order of the columns.");
        }
        if (shown_.sets.size() < grid_.rows.size() * grid_.columns.size()) {
            sentences.emplace_back("A dash is a configuration that was not run.");
        }
        sentences.push_back(leftOut_);
        return std::string(trim(join(sentences, " ")));
    }

    const Comparison& shown_;
    Grid grid_;
    std::string leftOut_;
    FigureScales scales_;
    std::vector<SideFigure> figures_;
    int decimals_;
    const SideFigure* energy_; ///< It has a line under each row.
    std::set<std::size_t> baselines_;
    double leastMarginPct_ = missing;
    double mostMarginPct_ = missing;
    bool hasJoules_ = false;
};

} // namespace

std::optional<Section> gridTable(const Comparison& shown, std::size_t mostRows) {
    constexpr std::size_t mostColumns = 12;
    if (shown.sets.empty() || shown.dimensions[*shown.columnDimension].levels.size() > mostColumns) {
        return std::nullopt;
    }
    const GridTable grid(shown, mostRows);
    // Margins in every cell are best, unless a narrower form finds room for more columns.
    std::optional<Section> best;
    for (const CellForm form : {CellForm::OwnMargins, CellForm::SharedMargin, CellForm::TwoLines}) {
        const auto table = grid.in(form);
        const bool bare = best && best->table.header.size() == best->table.textColumns;
        if (table && (!best || (bare && form == CellForm::SharedMargin &&
                                table->table.header.size() > best->table.header.size()))) {
            best = table;
        }
    }
    return best;
}

} // namespace turboscope
