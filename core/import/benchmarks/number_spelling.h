#pragma once

#include "import/benchmarks/number_files.h"

namespace turboscope {

struct SpeltNumber {
    double value = missing;
    /// "s" for any time, since `value` is converted to seconds. Other units are in their usual spelling.
    std::string unit;
    /// A bare number or a time with one unit. Other spellings, such as "4k" and "12:30", are often labels.
    bool plain = true;
    double step = 0; ///< What its last digit is worth.
};

/// A figure, and what its last digit is worth.
struct PrintedFigure {
    double value = missing;
    double step = 0;

    [[nodiscard]] PrintedFigure times(double factor) const { return {value * factor, step * factor}; }
};

/// 0.01 for "8.40" and 100 for "1.5e3". `decimalMarks` are those that the number may have.
double lastDigitOf(std::string_view number, std::string_view decimalMarks = ".,");
/// What parseLocalNumber() reads.
PrintedFigure parseLocalFigure(std::string_view text);

/// Turns full-width characters, Unicode's spaces, the minus sign and the curly apostrophe into their ASCII forms.
std::string asciiForms(std::string_view text);

/// Reads "1,234.5", "1.234,5", "1 234", "−3", "12 ms", "1m2.5s", "1:02.5", "950k" or "1.1 GB/s". Thousands must be
/// grouped properly.
SpeltNumber parseSpelling(std::string_view cell, DecimalMark mark);
/// Whether the cell has a plain spelling, with either decimal mark.
bool spellsNumber(std::string_view cell);
/// Whether the cell has any spelling that parseSpelling() reads.
bool spellsQuantity(std::string_view cell);
/// NaN, infinity and what spreadsheets write for a failed formula.
bool spellsNoValue(std::string_view cell);

} // namespace turboscope
