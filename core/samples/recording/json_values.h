#pragma once

#include "base/cpu_set.h"
#include "base/json.h"

// Values as a recording holds them. A file may come from anyone, so what is read has bounds.
namespace turboscope {

inline constexpr std::size_t maxNameBytes = 200;
inline constexpr std::size_t maxSentenceBytes = 4096;

/// Reads back as the same double; null where unknown.
Json exactNumber(double value);

/// Empty unless the value is text.
std::string clippedText(const Json& value, std::size_t maxBytes);
std::string nameAt(const Json& object, std::string_view key);
std::string sentenceAt(const Json& object, std::string_view key);

/// A clock or a rate: `missing` unless it is above 0 and of a size that a machine could have.
double positiveAt(const Json& object, std::string_view key);

/// Each throws an Error that names its limit.
void checkEntryCount(std::string_view key, std::size_t entries, std::size_t maxEntries);
const Json::array_t& boundedArrayAt(const Json& object, std::string_view key, std::size_t maxEntries);
int cpuNumber(const Json& value);
CpuSet cpusAt(const Json& object, std::string_view key);

} // namespace turboscope
