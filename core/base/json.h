#pragma once

#include "base/text.h"

#include <nlohmann/json.hpp>

// Lenient access to JSON from outside: a key that is absent or has another type reads as unknown.
namespace turboscope {

using Json = nlohmann::ordered_json;

inline constexpr int maxJsonDepth = 32;

/// Throws Error for text that is not JSON, is nested deeper than maxJsonDepth or has too many keys in an object.
Json parseJson(std::string_view text);
/// One line, without the newline.
std::string toLine(const Json& json);

/// Rounded to `decimals`, written as an integer if it is one, and null if unknown.
Json jsonNumber(double value, int decimals);
/// Null for empty text.
Json jsonText(std::string_view text);
/// Null for a number below the lowest that names anything.
Json jsonId(int id, int lowest = 0);

const Json& member(const Json& object, std::string_view key);
/// Empty unless the member is an array.
const Json::array_t& arrayAt(const Json& object, std::string_view key);
double numberOf(const Json& value);
double numberAt(const Json& object, std::string_view key);
int integerAt(const Json& object, std::string_view key, int fallback = -1);
std::string textAt(const Json& object, std::string_view key);
bool flagAt(const Json& object, std::string_view key, bool fallback = false);
Strings textsAt(const Json& object, std::string_view key);

} // namespace turboscope
