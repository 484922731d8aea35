#include "base/text.h"

#include "base/missing.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8proc.h>

namespace turboscope {
namespace {

/// The length of the escape sequence that follows an ESC, or 0 if there is no whole one.
std::size_t escapeLength(std::string_view text) {
    if (text.starts_with(']')) { // A window's title or a link, which BEL or ESC and a backslash end.
        const std::string_view end = text.substr(std::min(text.find_first_of("\a\x1b"), text.size()));
        if (end.starts_with('\a')) {
            return text.size() - end.size() + 1;
        }
        return end.starts_with("\x1b\\") ? text.size() - end.size() + 2 : 0;
    }
    const auto isBetween = [&](std::size_t at, char low, char high) {
        return at < text.size() && text[at] >= low && text[at] <= high;
    };
    const bool isControlSequence = text.starts_with('[');
    const char lastMiddleByte = isControlSequence ? '?' : '/';
    std::size_t at = isControlSequence ? 1 : 0;
    while (isBetween(at, ' ', lastMiddleByte)) {
        ++at;
    }
    return isBetween(at, ' ', '~') ? at + 1 : 0;
}

/// These turn round the text after them, so a name could reverse its pid.
bool reordersText(utf8proc_int32_t code) {
    return (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

} // namespace

std::string lowerCase(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) {
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    }
    return lower;
}

std::string replaceAll(std::string text, std::string_view from, std::string_view to) {
    boost::algorithm::replace_all(text, from, to);
    return text;
}

std::string join(const Strings& parts, std::string_view separator) {
    return fmt::format("{}", fmt::join(parts, separator));
}

std::string joinWithAnd(Strings parts) {
    if (parts.size() < 2) {
        return join(parts, "");
    }
    const std::string last = parts.back();
    parts.pop_back();
    return join(parts, ", ") + " and " + last;
}

std::string withoutEscapes(std::string_view text) {
    std::string shown;
    for (auto escape = text.find('\x1b'); escape != std::string_view::npos; escape = text.find('\x1b')) {
        const std::size_t length = escapeLength(text.substr(escape + 1));
        shown += text.substr(0, length > 0 ? escape : escape + 1);
        text.remove_prefix(escape + 1 + length);
    }
    return shown.append(text);
}

std::string withPlainSpaces(std::string text) {
    for (const std::string_view space : {"\u00A0", "\u202F", "\u2009", "\u2007"}) {
        if (contains(text, space)) {
            text = replaceAll(std::move(text), space, " ");
        }
    }
    return text;
}

std::string printable(std::string_view text) {
    std::string clean;
    while (!text.empty()) {
        utf8proc_int32_t code = -1; // It stays so for bytes that are not UTF-8.
        const auto length =
            utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
        const bool isText = (code >= ' ' && code <= '~') || (code >= 0xA0 && code != 0xFFFE && code != 0xFFFF);
        if (isText && !reordersText(code)) {
            clean += text.substr(0, length);
        } else {
            clean += contains(blanks, text.substr(0, 1)) ? ' ' : '?';
        }
        text.remove_prefix(isText ? length : 1);
    }
    return clean;
}

std::string quote(std::string_view text) {
    constexpr std::size_t longest = 60;
    return fmt::format("'{}{}'", printable(text.substr(0, longest)), text.size() > longest ? "..." : "");
}

std::string shellQuote(std::string_view word) {
    constexpr std::string_view safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,@%";
    if (!word.empty() && word.find_first_not_of(safe) == std::string_view::npos) {
        return std::string(word);
    }
    return '\'' + replaceAll(std::string(word), "'", "'\\''") + '\'';
}

std::string shellJoin(const Strings& command) {
    return join(mapped(command, shellQuote), " ");
}

std::string formatFixed(double value, int decimals, std::string_view absent) {
    std::string text = known(value) ? fmt::format("{:.{}f}", value, decimals) : std::string(absent);
    const bool isMinusZero =
        known(value) && text.starts_with('-') && text.find_first_not_of("-0.") == std::string::npos;
    return isMinusZero ? text.substr(1) : text;
}

} // namespace turboscope
