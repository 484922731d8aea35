#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Taking text apart. Nothing here looks at the locale.
namespace turboscope {

using Strings = std::vector<std::string>;

inline constexpr std::string_view blanks = " \t\r\n";

std::string_view trim(std::string_view text);

/// Cuts the text up to the next separator off the front of `text`, and returns it. Allocates nothing.
std::string_view takeUntil(std::string_view& text, char separator);
/// Cuts the next word off the front of `text`; empty when none is left. Allocates nothing.
std::string_view takeWord(std::string_view& text, std::string_view separators = blanks);
std::vector<std::string_view> words(std::string_view text, std::string_view separators = blanks);
Strings wordList(std::string_view text);

/// Both parsers ignore blanks around the number, and fail on any other text.
std::optional<std::uint64_t> parseUnsigned(std::string_view text, int base = 10);
/// A finite decimal number, else `missing`.
double parseNumber(std::string_view text);

/// CPU numbers are below this, the largest count that Linux can be built for.
inline constexpr int maxCpus = 8192;

using CpuSet = std::set<int>;

/// Reads "0-3,8" or "0 1 2". Empty text is the empty set.
std::optional<CpuSet> tryParseCpuList(std::string_view text);

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

template <typename Range, typename Value>
    requires requires(const Range& range, const Value& value) { *range.begin() == value; }
bool contains(const Range& range, const Value& value) {
    return std::find(range.begin(), range.end(), value) != range.end();
}

} // namespace turboscope
