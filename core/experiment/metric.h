#pragma once

#include <string>

namespace turboscope {

/// The number that the pattern's first group, or else its whole match, picks on the last line that it matches.
/// `missing` if there is none. Throws a UsageError for a pattern that is no ECMAScript regular expression.
double pickMetric(const std::string& pattern, std::string_view output);

} // namespace turboscope
