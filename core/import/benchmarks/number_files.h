#pragma once

#include "files/line_reader.h"
#include "statistics/statistics.h"

namespace turboscope {

/// From so many on, figures are taken for runs without any other sign of it.
inline constexpr std::size_t fewestRuns = 3;

enum class DecimalMark { Detect, Point, Comma };

struct NumberFileOptions {
    std::string column; ///< A header's name, or a number from 1. Needed where several columns hold numbers.
    DecimalMark decimal = DecimalMark::Detect;
};

/// A set for each benchmark in a known program's output, or one for a column of numbers. Throws an Error that names the
/// file, the line and the remedy for what is ambiguous, not a number or empty.
std::vector<NumberSet> readNumberSets(LineReader& lines, const NumberFileOptions& options = {});

} // namespace turboscope
