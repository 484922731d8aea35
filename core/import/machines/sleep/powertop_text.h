#pragma once

#include "base/text.h"

// powertop prints the same tables on a screen, as CSV and as HTML.
namespace turboscope {

/// A line of the HTML report, which has one row on each, as the CSV has it. Any other line stays as it is.
std::string asReportRow(std::string_view line);

struct PowertopToken {
    enum class Kind { Word, Number, Percent, Milliseconds };

    Kind kind = Kind::Word;
    std::string_view text;
    double value = missing;
};

/// Splits at spaces, bars, semicolons, and commas that are no decimal mark. A wide figure may touch the cell before it,
/// as in "C10 (pc10)100.0%".
std::vector<PowertopToken> powertopTokens(std::string_view line);

} // namespace turboscope
