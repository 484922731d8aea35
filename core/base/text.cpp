#include "base/text.h"

#include "base/missing.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

namespace turboscope {
namespace {

/// The length of the valid UTF-8 sequence at the front of `text`, or 0.
std::size_t utf8Length(std::string_view text) {
    const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(text[i]); };
    if (byte(0) < 0x80) {
        return 1;
    }
    const std::size_t length = byte(0) >= 0xF0 ? 4 : byte(0) >= 0xE0 ? 3 : 2;
    if (byte(0) < 0xC2 || byte(0) > 0xF4 || text.size() < length) {
        return 0;
    }
    std::uint32_t code = byte(0) & (0xFFU >> (length + 1));
    for (std::size_t i = 1; i < length; ++i) {
        if ((byte(i) & 0xC0U) != 0x80) {
            return 0;
        }
        code = code << 6U | (byte(i) & 0x3FU);
    }
    // Lower codes are overlong encodings or, in two bytes, the C1 control characters.
    constexpr std::array<std::uint32_t, 5> lowest{0, 0, 0xA0, 0x800, 0x10000};
    const bool surrogate = code >= 0xD800 && code < 0xE000;
    return code < lowest.at(length) || surrogate || code > 0x10FFFF || code == 0xFFFE || code == 0xFFFF ? 0 : length;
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

std::string printable(std::string_view text) {
    std::string clean;
    while (!text.empty()) {
        const std::size_t length = utf8Length(text);
        const bool control = length == 1 && (text[0] < ' ' || text[0] == '\x7f');
        // U+202A to U+202E and U+2066 to U+2069 turn round the text after them, so a name could reverse its pid.
        const auto last = static_cast<unsigned char>(text[std::max<std::size_t>(length, 1) - 1]);
        const bool reorders = (text.starts_with("\xE2\x80") && last >= 0xAA && last <= 0xAE) ||
                              (text.starts_with("\xE2\x81") && last >= 0xA6 && last <= 0xA9);
        if (length == 0 || control || reorders) {
            clean += contains(blanks, text.substr(0, 1)) ? ' ' : '?';
        } else {
            clean += text.substr(0, length);
        }
        text.remove_prefix(std::max<std::size_t>(length, 1));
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
    Strings quoted;
    for (const auto& word : command) {
        quoted.push_back(shellQuote(word));
    }
    return join(quoted, " ");
}

std::string formatFixed(double value, int decimals, std::string_view absent) {
    return known(value) ? fmt::format("{:.{}f}", value, decimals) : std::string(absent);
}

} // namespace turboscope
