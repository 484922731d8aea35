#pragma once

#include "base/parsing.h"

#include <fmt/format.h>

// The one syntax of requests, replies and the journal: a line of records with tabs between them, each of words with
// blanks between them. A blank, a control character or % in a word is written as % and two hexadecimal digits.
namespace turboscope {

using Record = Strings;
using Message = std::vector<Record>;

/// Without the line ending.
std::string encodeMessage(const Message& message);
/// Gives at least one record, and each has at least one word. Throws a UsageError for a bad escape or a zero byte.
Message decodeMessage(std::string_view line);

template <typename... Words>
Record recordOf(const Words&... values) {
    return {fmt::format("{}", values)...};
}

/// These two throw a UsageError for anything else than what they are told to expect.
void expectWords(const Record& record, std::size_t count);
std::uint32_t numberBelow(std::uint64_t limit, const std::string& word);

/// Nothing is the empty word, and a text has "=" before it.
std::string optionalWord(const std::optional<std::string>& text);
std::optional<std::string> optionalText(const std::string& word);

} // namespace turboscope
