#include "import/benchmarks/number_column.h"

#include "base/units.h"
#include "import/benchmarks/number_checks.h"
#include "import/benchmarks/number_spelling.h"
#include "import/benchmarks/unit_spelling.h"

#include <map>

namespace turboscope {
namespace {

/// A damaged first value must be reported, not skipped as a title.
bool meantAsValue(std::string_view cell) {
    const auto isLetter = [](char c) { return c >= 'A' && c != '_'; };
    const bool startsAsFigure = cell.find_first_of("0123456789") <= cell.find_first_not_of("+-.,~<>");
    const bool isDate = std::ranges::count_if(cell, [](char c) { return c == '-' || c == '/'; }) > 1;
    const bool hasRemark = contains(cell, " (") && spellsQuantity(cell.substr(0, cell.find(" (")));
    return spellsQuantity(cell) || spellsNoValue(cell) || hasRemark ||
           (!cell.empty() && startsAsFigure && !isDate && std::ranges::count_if(cell, isLetter) < 2);
}

/// A single number in a title does not make a column of numbers.
std::vector<std::size_t> numericColumns(const CellRows& table, bool (*spells)(std::string_view)) {
    std::map<std::size_t, std::size_t> counts;
    std::size_t most = 0;
    for (const CellRow& row : table.rows) {
        for (std::size_t column = 0; column < row.cells.size(); ++column) {
            most = spells(row.cells[column]) ? std::max(most, ++counts[column]) : most;
        }
    }
    std::vector<std::size_t> columns;
    for (const auto& [column, count] : counts) {
        if (count >= std::min<std::size_t>(most, 2)) {
            columns.push_back(column);
        }
    }
    return columns;
}

/// The first row below the titles and the header.
std::size_t firstValueRow(const CellRows& table, const std::vector<std::size_t>& numeric) {
    const auto isValues = [&](const CellRow& row) {
        bool anyValue = false;
        bool anyWord = false;
        for (const std::size_t column : numeric) {
            const std::string_view cell = cellAt(row, column);
            anyValue = anyValue || meantAsValue(cell);
            anyWord = anyWord || (!cell.empty() && !meantAsValue(cell));
        }
        return anyValue && !anyWord;
    };
    auto found = std::ranges::find_if(table.rows, isValues);
    // "Runs,10" above a header is a note, not a value: the header is the first row with a word over each column.
    const auto header = std::ranges::find_if(table.rows, [&](const CellRow& row) {
        return std::ranges::all_of(numeric, [&](std::size_t column) {
            return !cellAt(row, column).empty() && !meantAsValue(cellAt(row, column));
        });
    });
    if (header != table.rows.end() && found < header &&
        std::all_of(found, header, [&](const CellRow& row) { return row.cells.size() < header->cells.size(); })) {
        found = std::find_if(header, table.rows.end(), isValues);
    }
    return found == table.rows.end() ? 0 : static_cast<std::size_t>(found - table.rows.begin());
}

std::size_t chooseColumn(const CellRows& table, std::size_t firstRow, const std::vector<std::size_t>& numeric,
                         const std::string& wanted) {
    const CellRow& header = table.rows[firstRow == 0 ? 0 : firstRow - 1];
    for (std::size_t row = firstRow; !wanted.empty() && row-- > 0;) {
        const Strings& names = table.rows[row].cells;
        const auto matches = [&](const std::string& name) { return lowerCase(name) == lowerCase(trim(wanted)); };
        if (std::ranges::count_if(names, matches) > 1) {
            throw table.error(table.rows[row], "several columns are named {}: give --column a number", quote(wanted));
        }
        if (const auto found = std::ranges::find_if(names, matches); found != names.end()) {
            return columnUnderName(table, table.rows[row], found - names.begin(),
                                   std::span(table.rows).subspan(firstRow));
        }
    }
    const auto number = parseUnsigned(wanted).value_or(0);
    if (number > 0 && (contains(numeric, number - 1) || contains(numericColumns(table, spellsQuantity), number - 1))) {
        return number - 1;
    }
    if (wanted.empty() && numeric.size() == 1) {
        refuseRunCounter(table, std::span(table.rows).subspan(firstRow), numeric[0]);
        refuseDays(table, std::span(table.rows).subspan(firstRow), numeric[0]);
        return numeric[0];
    }
    constexpr std::size_t mostListed = 12;
    Strings choices;
    for (const std::size_t column : std::span(numeric).first(std::min(numeric.size(), mostListed))) {
        choices.push_back(fmt::format("{} ({})", column + 1, quote(cellAt(header, column))));
    }
    if (wanted.empty()) {
        throw table.error(header, "several columns hold numbers: choose with --column from {}{}", join(choices, ", "),
                          table.separator == ' ' ? "; if spaces group thousands, give --decimal point|comma" : "");
    }
    throw table.error(header, "there is no column {} of numbers: --column takes {}", quote(wanted),
                      join(choices, ", "));
}

/// The decimal mark with which more of the cells can be read. Throws where both fit and give different values.
DecimalMark findDecimalMark(const CellRows& table, std::span<const CellRow> rows, std::size_t column) {
    std::ptrdiff_t pointLead = 0;
    const CellRow* doubtful = nullptr;
    bool anyHundreds = false;
    for (const CellRow& row : rows) {
        const double point = parseSpelling(cellAt(row, column), DecimalMark::Point).value;
        const double comma = parseSpelling(cellAt(row, column), DecimalMark::Comma).value;
        pointLead += static_cast<int>(known(point)) - static_cast<int>(known(comma));
        anyHundreds = anyHundreds || (point == comma && point >= 100);
        if (doubtful == nullptr && known(point) && known(comma) && point != comma) {
            doubtful = &row;
        }
    }
    if (pointLead == 0 && doubtful != nullptr) {
        // Programs often print 1.234, so it counts as ambiguous only in what looks like a European spreadsheet.
        const std::string_view cell = cellAt(*doubtful, column);
        const bool hundredsBesideUnits = anyHundreds && parseNumber(cell) < 10;
        if (contains(cell, ',') || table.separator == ';' || hundredsBesideUnits) {
            throw table.error(*doubtful, "{} can have decimals or thousands: give --decimal point or --decimal comma",
                              quote(cell));
        }
    }
    return pointLead < 0 ? DecimalMark::Comma : DecimalMark::Point;
}

/// "about 12.7" below a header would be taken for a second header, and the value would be lost.
void refuseValueAsHeader(const CellRows& table, std::size_t firstRow, std::size_t column) {
    if (firstRow < 2 || cellAt(table.rows[firstRow - 2], column).empty()) {
        return;
    }
    const std::string_view cell = cellAt(table.rows[firstRow - 1], column);
    for (const std::string_view word : words(cell)) {
        if (spellsNumber(word) && !parseUnsigned(word)) {
            throw table.error(table.rows[firstRow - 1],
                              "{} can be a header or a value: correct it, or put # in front of the line", quote(cell));
        }
    }
}

SpeltNumber numberInCell(const CellRows& table, const CellRow& row, std::size_t column, DecimalMark mark) {
    const std::string_view cell = cellAt(row, column);
    SpeltNumber number = parseSpelling(cell, mark);
    if (cell.empty()) {
        throw table.error(row, "column {} is empty: fill it in, or put # in front of the line", column + 1);
    }
    if (!known(number.value) && spellsNumber(cell)) {
        throw table.error(row, "{} is not a number with a decimal {}: correct it, or give --decimal", quote(cell),
                          mark == DecimalMark::Comma ? "comma" : "point");
    }
    if (!known(number.value)) {
        throw table.error(row, "{} is not a number: correct it, or put # in front of the line", quote(cell));
    }
    return number;
}

/// Most single letters are more likely labels.
bool isUnitCell(std::string_view cell) {
    return !usualSpelling(cell).empty() && (cell.size() > 1 || cell == "s" || known(bareMultiplier(cell)));
}

/// The unit that the header gives the column. A header of two rows may have it in either.
std::string unitInHeader(const CellRows& table, const CellRow& header, std::size_t column) {
    const auto titleIn = [&](const CellRow& row) {
        const bool split = table.separator == ' ' && cellAt(row, column + 1).find_first_of("([") == 0;
        return std::string(cellAt(row, column)) + (split ? ' ' + row.cells[column + 1] : "");
    };
    std::string unit = unitInTitle(titleIn(header));
    if (!unit.empty() || &header == table.rows.data()) {
        return unit;
    }
    const CellRow& above = (&header)[-1];
    if (std::ranges::all_of(header.cells, [](const std::string& cell) { return cell.empty() || isUnitCell(cell); })) {
        return unitInTitle(fmt::format("({})", cellAt(header, column)));
    }
    return above.cells.size() == header.cells.size() ? unitInTitle(titleIn(above)) : "";
}

/// Brings a column's values to the unit of the first. A value's unit is in its cell, in another column or in the
/// header.
class ColumnUnits {
public:
    /// `header` may be null.
    ColumnUnits(const CellRows& table, const CellRow* header, std::span<const CellRow> rows, std::size_t column)
        : table_(table), column_(column) {
        std::size_t candidate = column + 1;
        if (header != nullptr) {
            const Strings& names = header->cells;
            headerUnit_ = unitInHeader(table, *header, column);
            const auto named = std::ranges::find_if(
                names, [](const std::string& name) { return lowerCase(name) == "unit" || lowerCase(name) == "units"; });
            candidate = named != names.end() ? static_cast<std::size_t>(named - names.begin()) : candidate;
        }
        const auto fits = [&](const CellRow& row) {
            const std::string_view cell = cellAt(row, candidate);
            return cell.empty() || !usualSpelling(cell).empty() || (header != nullptr && row.cells == header->cells);
        };
        if (std::ranges::any_of(rows, [&](const CellRow& row) { return isUnitCell(cellAt(row, candidate)); }) &&
            std::ranges::all_of(rows, fits)) {
            unitColumn_ = candidate;
        }
    }

    /// Adds the row's value to the set. Throws an Error that names the line if its unit does not fit the set's.
    void add(const CellRow& row, SpeltNumber number, NumberSet& set) const {
        const bool timeInCell = number.unit == "s";
        if (number.unit.empty()) {
            const std::string_view beside = unitColumn_ ? cellAt(row, *unitColumn_) : "";
            const double multiplier = beside.empty() ? missing : bareMultiplier(beside);
            number.value *= knownOr(multiplier, 1);
            number.step *= knownOr(multiplier, 1);
            number.unit = beside.empty() || known(multiplier) ? headerUnit_ : usualSpelling(beside);
        }
        if (set.values.empty()) {
            set.unit = printable(number.unit);
            set.better = timeInCell ? Better::Lower : Better::Unknown;
        }
        const std::string_view cell = cellAt(row, column_);
        if (number.unit.empty() != set.unit.empty()) {
            throw table_.error(row, "{} and the first value must both have a unit, or neither", quote(cell));
        }
        const double factor = number.unit == set.unit ? 1 : conversionFactor(number.unit, set.unit);
        if (!known(factor) || contains(number.unit, '/') != contains(set.unit, '/')) {
            throw table_.error(row, "{} is in {} and the first value in {}, which cannot be converted", quote(cell),
                               printable(number.unit), set.unit);
        }
        // Spreadsheets drop the zeros at a number's end, so the finest step holds for all.
        set.step = std::fmin(set.values.empty() ? missing : set.step, number.step * factor);
        set.values.push_back(number.value * factor);
    }

private:
    const CellRows& table_;
    std::size_t column_;
    std::optional<std::size_t> unitColumn_;
    std::string headerUnit_;
};

} // namespace

NumberSet readNumberColumn(const CellRows& table, const NumberFileOptions& options) {
    NumberSet set{.name = table.fileName};
    if (table.rows.empty()) {
        return set;
    }
    auto numeric = numericColumns(table, spellsNumber);
    numeric = numeric.empty() ? numericColumns(table, spellsQuantity) : numeric;
    if (numeric.empty()) {
        throw table.error(table.rows[0], "no column holds numbers; the first line is {}",
                          quote(join(table.rows[0].cells, " ")));
    }
    const std::size_t firstRow = firstValueRow(table, numeric);
    const std::size_t column = chooseColumn(table, firstRow, numeric, options.column);
    refuseValueAsHeader(table, firstRow, column);
    auto rows = std::span(table.rows).subspan(firstRow);
    // One column of a sheet may be shorter than the others.
    while (!rows.empty() && cellAt(rows.back(), column).empty() && table.separator != ' ') {
        rows = rows.first(rows.size() - 1);
    }
    const DecimalMark mark =
        options.decimal == DecimalMark::Detect ? findDecimalMark(table, rows, column) : options.decimal;
    const CellRow* header = firstRow > 0 ? &table.rows[firstRow - 1] : nullptr;
    ColumnUnits units(table, header, rows, column);
    for (const CellRow& row : rows) {
        if (header != nullptr && row.cells == header->cells) {
            continue;
        }
        const SpeltNumber number = numberInCell(table, row, column, mark);
        if ((isSummaryRow(row) && !isSummaryRow(rows.front())) || isLabelledAmongNumbered(rows, row, column)) {
            throw table.error(row, "this line sums up the others: put # in front of it");
        }
        if (table.separator == ' ' && row.cells.size() != rows.back().cells.size() && numeric.size() > 1) {
            throw table.error(row, "this line and the last differ in their count of columns: separate them with tabs");
        }
        units.add(row, number, set);
    }
    refuseSplitNumbers(table, header, rows);
    refuseLabelAsValue(table, rows, column, mark);
    set.notes = pooledLabelNotes(table, rows, column);
    if (set.notes.empty() && !rows.empty()) {
        set.notes = totalNotes(table, rows.back(), set.values);
    }
    return set;
}

} // namespace turboscope
