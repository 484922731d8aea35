#pragma once

#include "base/missing.h"

#include <string>
#include <string_view>

namespace turboscope {

struct Result;
struct Run;

/// A number in a command's output.
struct MetricReading {
    double value = missing;
    std::string unit; ///< The word after it, which may be no unit at all. "s" for a time such as 1m2.5s.
};

/// The number that the pattern's first group, or else its whole match, picks on the last line that it matches. A number
/// that the match cuts is read whole. Throws an Error where the number is ambiguous or matching takes too long, and a
/// UsageError for a pattern that is not a regular expression.
MetricReading findMetric(const std::string& pattern, std::string_view output);

/// Sets the run's value from its output, in the plan's unit or else in that of the result's first run. The value is
/// `missing` if the output has no such number. Throws an Error that names both units if they cannot be converted.
void takeMetric(const Result& result, std::string_view output, Run& run);

} // namespace turboscope
