#include "experiment/metric.h"

#include "base/error.h"
#include "base/missing.h"
#include "base/text.h"

#include <regex>

namespace turboscope {
namespace {

/// "1,234,567.8" and "1234,5" are plain enough; "1,234" is not.
double numberInOutput(std::string_view matched) {
    constexpr std::string_view digits = "0123456789";
    const auto first = matched.find_first_of(digits);
    if (first == std::string_view::npos) {
        return missing;
    }
    matched.remove_prefix(first > 0 && hasText("-.", matched.substr(first - 1, 1)) ? first - 1 : first);
    matched = matched.substr(0, matched.find_first_not_of("0123456789.,eE+-"));
    const std::string text(matched.substr(0, matched.find_last_of(digits) + 1));
    const auto comma = text.rfind(',');
    if (comma == std::string::npos) {
        return parseNumber(text);
    }
    const auto point = text.rfind('.');
    if (point != std::string::npos && point < comma) {
        return parseNumber(replaceAll(replaceAll(text, ".", ""), ",", "."));
    }
    if (point != std::string::npos || text.find(',') != comma) {
        return parseNumber(replaceAll(text, ",", ""));
    }
    if (text.size() - comma == 4 && comma <= 3 && text[0] != '0') {
        throw Error("the command printed {}, where the comma may mark thousands or decimals; run it with LC_ALL=C",
                    quote(text));
    }
    return parseNumber(replaceAll(text, ",", "."));
}

} // namespace

double pickMetric(const std::string& pattern, std::string_view output) {
    // The library's matcher recurses for each character.
    constexpr std::size_t longestLine = 2000;
    try {
        const std::regex expression(pattern);
        const auto lines = words(output, "\r\n");
        for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
            const std::string text(line->substr(0, longestLine));
            if (std::smatch match; std::regex_search(text, match, expression)) {
                return numberInOutput(match[match.size() > 1 ? 1 : 0].str());
            }
        }
    } catch (const std::regex_error& failure) {
        throw UsageError("the metric {} is not a regular expression: {}", quote(pattern), failure.what());
    }
    return missing;
}

} // namespace turboscope
