#include "base/parsing.h"

#include "base/missing.h"

#include <array>
#include <charconv>
#include <clocale>
#include <cstdlib>
#if __has_include(<xlocale.h>)
#include <xlocale.h>
#endif

namespace turboscope {
std::string_view trim(std::string_view text) {
    const auto first = text.find_first_not_of(blanks);
    return first == std::string_view::npos ? std::string_view()
                                           : text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string_view takeUntil(std::string_view& text, char separator) {
    const std::string_view head = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(text.size(), head.size() + 1));
    return head;
}

std::string_view takeWord(std::string_view& text, std::string_view separators) {
    // Plain loops: find_first_of calls memchr for each character, and this runs on every figure in /proc.
    const auto separates = [&](char c) { return contains(separators, c); };
    std::size_t first = 0;
    while (first < text.size() && separates(text[first])) {
        ++first;
    }
    std::size_t end = first;
    while (end < text.size() && !separates(text[end])) {
        ++end;
    }
    const std::string_view word = text.substr(first, end - first);
    text.remove_prefix(end);
    return word;
}

std::vector<std::string_view> words(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> found;
    for (auto word = takeWord(text, separators); !word.empty(); word = takeWord(text, separators)) {
        found.push_back(word);
    }
    return found;
}

Strings wordList(std::string_view text) {
    const auto found = words(text);
    return {found.begin(), found.end()};
}

std::optional<std::uint64_t> parseUnsigned(std::string_view text, int base) {
    text = trim(text);
    if (base == 16 && (text.starts_with("0x") || text.starts_with("0X"))) {
        text.remove_prefix(2);
    }
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

double parseNumber(std::string_view text) {
    // strtod_l, because FreeBSD's libc++ has no from_chars for floating point.
    static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
    text = trim(text);
    std::array<char, 64> digits{};
    if (text.empty() || text.size() >= digits.size() ||
        text.find_first_not_of("0123456789+-.eE") != std::string_view::npos) {
        return missing;
    }
    text.copy(digits.data(), text.size());
    char* end = nullptr;
    const double value = strtod_l(digits.data(), &end, plain);
    return end == digits.data() + text.size() ? knownOr(value, missing) : missing;
}

std::optional<CpuSet> tryParseCpuList(std::string_view text) {
    CpuSet cpus;
    for (const std::string_view part : words(text, ", \t\n")) {
        const auto dash = part.find('-');
        const auto first = parseUnsigned(part.substr(0, dash));
        const auto last = dash == std::string_view::npos ? first : parseUnsigned(part.substr(dash + 1));
        if (!first || !last || *first > *last || *last >= maxCpus) {
            return std::nullopt;
        }
        for (auto cpu = *first; cpu <= *last; ++cpu) {
            cpus.insert(cpus.end(), static_cast<int>(cpu));
        }
    }
    return cpus;
}

} // namespace turboscope
