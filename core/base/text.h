#pragma once

#include "base/lists.h"
#include "base/parsing.h"

// Making text, for people and for shells. Nothing here looks at the locale.
namespace turboscope {

std::string lowerCase(std::string_view text);
std::string replaceAll(std::string text, std::string_view from, std::string_view to);
std::string join(const Strings& parts, std::string_view separator);
/// "a, b and c".
std::string joinWithAnd(Strings parts);

/// Without the escape sequences of ECMA-48, such as colours, which a terminal does not show.
std::string withoutEscapes(std::string_view text);
/// No-break and thin spaces, which forums and locales put in, become plain ones.
std::string withPlainSpaces(std::string text);
/// Valid UTF-8 without control characters, so that text from a file cannot send escape codes to a terminal.
std::string printable(std::string_view text);
/// Printable, shortened and in quotes, for a message.
std::string quote(std::string_view text);
std::string shellQuote(std::string_view word);
std::string shellJoin(const Strings& command);

/// `absent` stands for an unknown value.
std::string formatFixed(double value, int decimals, std::string_view absent = "-");

} // namespace turboscope
