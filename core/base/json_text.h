#pragma once

#include "base/json.h"

// The JSON of users' files and of the helper's replies.
namespace turboscope {

inline constexpr int maxJsonDepth = 32;

/// Throws Error for text that is not JSON, is nested deeper than maxJsonDepth or has too many keys in an object.
Json parseJson(std::string_view text);

/// Null for empty text.
Json jsonText(std::string_view text);

bool flagAt(const Json& object, std::string_view key, bool fallback = false);
Strings textsAt(const Json& object, std::string_view key);

} // namespace turboscope
