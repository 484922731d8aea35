#include "import/benchmarks/number_checks.h"

#include "base/quantities.h"
#include "base/units.h"
#include "import/benchmarks/number_spelling.h"

#include <map>
#include <numeric>

namespace turboscope {
namespace {

bool hasNumberFrom(const CellRow& row, std::size_t column) {
    return std::any_of(row.cells.begin() + static_cast<std::ptrdiff_t>(std::min(column, row.cells.size())),
                       row.cells.end(), spellsQuantity);
}

bool startsWithFigure(std::string_view cell) {
    const auto first = cell.find_first_not_of("+-.~<>$");
    return first != std::string_view::npos && cell[first] >= '0' && cell[first] <= '9';
}

} // namespace

std::size_t columnUnderName(const CellRows& table, const CellRow& header, std::size_t index,
                            std::span<const CellRow> rows) {
    // Split at blanks, "time (ms)" is two cells that head one column.
    const auto headsColumn = [&](const std::string& cell) {
        return table.separator != ' ' || !(cell.starts_with('(') || cell.starts_with('['));
    };
    const std::size_t count = std::ranges::count_if(header.cells, headsColumn);
    const std::size_t column =
        std::count_if(header.cells.begin(), header.cells.begin() + static_cast<std::ptrdiff_t>(index), headsColumn);
    const bool tooManyNames = table.separator == ' ' && column > 0 &&
                              std::ranges::all_of(rows, [&](const CellRow& row) { return row.cells.size() < count; });
    for (const CellRow& row : rows) {
        if (tooManyNames || hasNumberFrom(row, count)) {
            throw table.error(row, "this line has {} and the header has {}, so it is not clear which is {}: {}",
                              countOf(row.cells.size(), "column"), count, quote(header.cells[index]),
                              table.separator == ','
                                  ? "put quotes around a number with commas, or give --column a number"
                                  : "give --column a number");
        }
    }
    return column;
}

void refuseRunCounter(const CellRows& table, std::span<const CellRow> rows, std::size_t column) {
    const double first = parseNumber(cellAt(rows[0], column));
    const double step = rows.size() > 2 ? parseNumber(cellAt(rows[1], column)) - first : 1;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        if (!(step >= 1) || parseNumber(cellAt(rows[i], column)) != first + step * static_cast<double>(i)) {
            return;
        }
    }
    for (std::size_t other = 0; other < rows[0].cells.size(); ++other) {
        if (other != column &&
            std::ranges::all_of(rows, [&](const CellRow& row) { return startsWithFigure(cellAt(row, other)); })) {
            throw table.error(rows[0],
                              "column {} seems to count the runs, and column {} holds {}: choose with --column",
                              column + 1, other + 1, quote(cellAt(rows[0], other)));
        }
    }
}

void refuseDays(const CellRows& table, std::span<const CellRow> rows, std::size_t column) {
    static const auto months = words("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec");
    const CellRow& last = rows.back();
    if (column > 0 && contains(months, cellAt(last, column - 1)) && contains(cellAt(last, column + 1), ':')) {
        throw table.error(rows[0], "no column holds numbers, apart from the days of a log's dates");
    }
}

void refuseSplitNumbers(const CellRows& table, const CellRow* header, std::span<const CellRow> rows) {
    if (table.separator != ',' || header == nullptr || header->cells.size() < 2) {
        return;
    }
    const auto overflows = [&](const CellRow& row) { return hasNumberFrom(row, header->cells.size()); };
    if (const auto found = std::ranges::find_if(rows, overflows);
        found != rows.end() && !std::ranges::all_of(rows, overflows)) {
        throw table.error(*found, "this line has more columns than the header: put quotes around a number with commas");
    }
}

void refuseLabelAsValue(const CellRows& table, std::span<const CellRow> rows, std::size_t column, DecimalMark mark) {
    const auto hasPrefix = [&](const CellRow& row) {
        const SpeltNumber number = parseSpelling(cellAt(row, column), mark);
        return !number.plain && number.unit.empty();
    };
    if (!rows.empty() && rows.data() == table.rows.data() && hasPrefix(rows[0]) &&
        std::none_of(rows.begin() + 1, rows.end(), hasPrefix)) {
        throw table.error(rows[0], "{} can be a header or a value: write it out, or put # in front of the line",
                          quote(cellAt(rows[0], column)));
    }
}

bool isSummaryRow(const CellRow& row) {
    static const auto labels =
        words("total,totals,grand total,sum,mean,average,avg,median,geomean,count,min,minimum,max,"
              "maximum,sd,std,stdev,stddev,std dev,std deviation,standard deviation,variance",
              ",");
    const auto cell = std::ranges::find_if(row.cells, [](const auto& each) { return !each.empty(); });
    const std::string label = lowerCase(cell->substr(0, cell->find_first_of(":(")));
    return contains(labels, join(wordList(replaceAll(replaceAll(label, ".", " "), "_", " ")), " "));
}

bool isLabelledAmongNumbered(std::span<const CellRow> rows, const CellRow& row, std::size_t column) {
    const auto numbered = [](const CellRow& each) { return parseUnsigned(cellAt(each, 0)).has_value(); };
    return column > 0 && &row - rows.data() >= 2 && numbered(rows[0]) && numbered(rows[1]) && !cellAt(row, 0).empty() &&
           !startsWithFigure(cellAt(row, 0));
}

Strings totalNotes(const CellRows& table, const CellRow& last, std::span<const double> values) {
    const double sum = std::accumulate(values.begin(), values.end() - 1, 0.0);
    if (values.size() < 3 || sum == 0 || std::abs(values.back() / sum - 1) > 1e-3) {
        return {};
    }
    return {table
                .error(last, "this is the sum of the lines above, and is counted as a run. If it is their total, put # "
                             "in front of it.")
                .what()};
}

Strings pooledLabelNotes(const CellRows& table, std::span<const CellRow> rows, std::size_t column) {
    for (std::size_t other = 0; !rows.empty() && other < rows[0].cells.size(); ++other) {
        const std::string_view first = cellAt(rows[0], other);
        const auto unlabelled = [&](const CellRow& row) { return cellAt(row, other).empty(); };
        if (other == column || startsWithFigure(first) || isKnownUnit(first) || std::ranges::any_of(rows, unlabelled)) {
            continue;
        }
        std::map<std::string_view, std::size_t> counts;
        for (const CellRow& row : rows) {
            ++counts[cellAt(row, other)];
        }
        if (counts.size() > 1 && 2 * counts.size() <= rows.size()) {
            const CellRow& differing =
                *std::ranges::find_if(rows, [&](const CellRow& row) { return cellAt(row, other) != first; });
            return {table
                        .error(differing,
                               "rows labelled {} and {} are counted as one set. If they measure different "
                               "things, put each in a file of its own.",
                               quote(first), quote(cellAt(differing, other)))
                        .what()};
        }
    }
    return {};
}

} // namespace turboscope
