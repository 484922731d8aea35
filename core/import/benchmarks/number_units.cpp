#include "import/benchmarks/number_units.h"

#include "base/units.h"

namespace turboscope {
namespace {

/// Most single letters are more likely labels.
bool isUnitCell(std::string_view cell) {
    return isKnownUnit(cell) && (cell.size() > 1 || cell == "s" || known(bareMultiplier(cell)));
}

/// The unit in "time (ms)", "time [ms]", "Time, ms" or "time_ms". Empty if there is none.
std::string unitInTitle(std::string_view title) {
    const auto parts = words(title, " ()[],_");
    // Without brackets, "min" is more likely a minimum and "ops" the thing that is counted.
    const bool bracketed = title.ends_with(')') || title.ends_with(']');
    const bool isUnit = parts.size() > 1 && isKnownUnit(parts.back()) &&
                        (bracketed || contains(parts.back(), '/') || secondsInUnit(parts.back()) <= 1);
    return isUnit && !known(bareMultiplier(parts.back())) ? std::string(parts.back()) : "";
}

} // namespace

ColumnUnits::ColumnUnits(const CellRows& table, const CellRow* header, std::span<const CellRow> rows,
                         std::size_t column)
    : table_(table), column_(column) {
    std::size_t candidate = column + 1;
    if (header != nullptr) {
        const Strings& names = header->cells;
        const bool split = table.separator == ' ' && cellAt(*header, column + 1).find_first_of("([") == 0;
        headerUnit_ = unitInTitle(std::string(cellAt(*header, column)) + (split ? ' ' + names[column + 1] : ""));
        const auto named = std::find_if(names.begin(), names.end(), [](const std::string& name) {
            return lowerCase(name) == "unit" || lowerCase(name) == "units";
        });
        candidate = named != names.end() ? static_cast<std::size_t>(named - names.begin()) : candidate;
    }
    const auto fits = [&](const CellRow& row) {
        const std::string_view cell = cellAt(row, candidate);
        return cell.empty() || isKnownUnit(cell) || (header != nullptr && row.cells == header->cells);
    };
    if (std::any_of(rows.begin(), rows.end(), [&](const CellRow& row) { return isUnitCell(cellAt(row, candidate)); }) &&
        std::all_of(rows.begin(), rows.end(), fits)) {
        unitColumn_ = candidate;
    }
}

void ColumnUnits::add(const CellRow& row, SpeltNumber number, NumberSet& set) const {
    const bool timeInCell = number.unit == "s";
    if (number.unit.empty()) {
        const std::string_view beside = unitColumn_ ? cellAt(row, *unitColumn_) : "";
        number.value *= knownOr(bareMultiplier(beside), 1);
        number.unit = beside.empty() || known(bareMultiplier(beside)) ? headerUnit_ : std::string(beside);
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
    set.values.push_back(number.value * factor);
}

} // namespace turboscope
