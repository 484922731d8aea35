#pragma once

#include <string_view>

// Units as programs print them and users type them: "ms", "seconds", "GB/s", "ns/op", or a bare prefix such as "k".
namespace turboscope {

/// The length of a unit of time in any of its usual spellings, or `missing`.
double secondsInUnit(std::string_view unit);
/// A time, or a time for each operation, so that lower is better.
bool isTimeCost(std::string_view unit);
/// A time, a time for each operation, or operations in a time, so that "faster" and "slower" apply.
bool measuresSpeed(std::string_view unit);
/// Whether a word is known to be a unit, and not just any word that follows a number.
bool isKnownUnit(std::string_view word);
/// 1000 for "k", and so on for "M", "G" and "T". `missing` for any other text.
double bareMultiplier(std::string_view word);

/// What a value in `from` must be multiplied by to be in `to`, or `missing` if they measure different things.
/// A bare prefix goes with any unit, so "k" to "MB/s" is 0.001.
double conversionFactor(std::string_view from, std::string_view to);

} // namespace turboscope
