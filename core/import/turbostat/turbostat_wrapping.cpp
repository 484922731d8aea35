#include "import/turbostat/turbostat_wrapping.h"

namespace turboscope {

WrappedRows::Outcome WrappedRows::take(const TurbostatTable& table, std::string_view line, Warnings& warnings) {
    const auto cells = words(line);
    if (cells.empty()) {
        return {}; // Some programs put a blank line between any two.
    }
    const std::string piece = join(Strings(cells.begin(), cells.end()), " ");
    const bool continues = !row_.empty() && table.couldStartRow(row_ + ' ' + piece);
    if (table.couldStartRow(piece) && (!continues || cells.size() >= table.fewestCells())) {
        return {true, std::exchange(row_, piece)};
    }
    if (continues) {
        row_ += ' ' + piece;
        return {true};
    }
    if (!std::ranges::all_of(cells, [](std::string_view cell) { return cell == "-" || known(parseNumber(cell)); })) {
        return {false, release()};
    }
    warnings.aboutLine("the table is wrapped, and this line neither starts a row nor goes on with one; it is left out");
    return {true, release()};
}

} // namespace turboscope
