#include "experiment/metric.h"

#include "base/error.h"
#include "base/missing.h"
#include "base/text.h"

#include <regex>

namespace turboscope {
namespace {

/// "1,234,567.8" and "1234,5" are plain enough; "1,234" is not.
double parseSpelledNumber(const std::string& text) {
    const auto spelled = [&](const char* pattern) { return std::regex_match(text, std::regex(pattern)); };
    if (spelled(R"(-?[1-9]\d{0,2},\d{3})")) {
        throw Error("the command printed {}, where the comma may mark thousands or decimals; run it with LC_ALL=C",
                    quote(text));
    }
    if (spelled(R"(-?\d{1,3}(,\d{3})+(\.\d+)?)") && !spelled(R"(-?0,\d+)")) {
        return parseNumber(replaceAll(text, ",", ""));
    }
    if (spelled(R"(-?\d{1,3}(\.\d{3})+(,\d+|\.\d{3}))")) {
        return parseNumber(replaceAll(replaceAll(text, ".", ""), ",", "."));
    }
    return parseNumber(replaceAll(text, ",", "."));
}

/// The first number in the text. "1:02.5", as time(1) prints it, is 62.5.
double numberInOutput(const std::string& matched) {
    static const std::regex number(R"(((?:\d+:){0,2})(-?\.?\d+(?:[.,]\d+)*(?:[eE][+-]?\d+)?))");
    std::smatch parts;
    if (!std::regex_search(matched, parts, number)) {
        return missing;
    }
    double wholeMinutesS = 0;
    for (const std::string& field : wordList(replaceAll(parts[1], ":", " "))) {
        wholeMinutesS = 60 * (wholeMinutesS + parseNumber(field));
    }
    return wholeMinutesS + parseSpelledNumber(parts[2]);
}

} // namespace

double pickMetric(const std::string& pattern, std::string_view output) {
    // The library's matcher recurses for each character.
    constexpr std::size_t longestLine = 2000;
    try {
        const std::regex expression(pattern);
        auto lines = words(output, "\r\n");
        std::reverse(lines.begin(), lines.end());
        for (const std::string_view line : lines) {
            const std::string text(line.substr(0, longestLine));
            if (std::smatch match; std::regex_search(text, match, expression)) {
                const auto group =
                    std::find_if(match.begin() + 1, match.end(), [](const auto& each) { return each.matched; });
                return numberInOutput(group == match.end() ? match.str() : group->str());
            }
        }
    } catch (const std::regex_error& failure) {
        throw UsageError("the metric {} is not a regular expression: {}", quote(pattern), failure.what());
    }
    return missing;
}

} // namespace turboscope
