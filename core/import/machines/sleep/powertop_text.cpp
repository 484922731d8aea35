#include "import/machines/sleep/powertop_text.h"

#include "import/pasted_line.h"

namespace turboscope {
namespace {

constexpr std::string_view powertopSeparators = " \t|;,\"";

/// Cuts the figure off the front of `text`, if it starts with one.
std::optional<PowertopToken> takeFigureToken(std::string_view& text) {
    using enum PowertopToken::Kind;
    const auto endOfDigits = [&](std::size_t from) {
        return std::min(text.find_first_not_of("0123456789", from), text.size());
    };
    std::size_t end = endOfDigits(0);
    if (end == 0) {
        return std::nullopt;
    }
    if (end < text.size() && (text[end] == '.' || text[end] == ',') && endOfDigits(end + 1) > end + 1) {
        end = endOfDigits(end + 1);
    }
    PowertopToken token{Number, text.substr(0, end), parseLocalNumber(text.substr(0, end))};
    const std::size_t unit = text.substr(end).starts_with(' ') ? end + 1 : end;
    if (text.substr(unit).starts_with('%')) {
        token.kind = Percent;
        end = unit + 1;
    } else if (text.substr(unit).starts_with("ms") && !text.substr(unit).starts_with("ms/")) {
        token.kind = Milliseconds;
        end = unit + 2;
    } else if (end < text.size() && !contains(powertopSeparators, text[end])) {
        return std::nullopt;
    }
    text.remove_prefix(end);
    return token;
}

} // namespace

std::string asReportRow(std::string_view line) {
    if (!line.starts_with("<tr") && !line.starts_with("<li")) {
        return std::string(line);
    }
    std::string row;
    while (!line.empty()) {
        row += trim(takeUntil(line, '<'));
        const std::string_view tag = takeUntil(line, '>');
        row += tag == "/td" || tag == "/th" || tag == "/li" ? ";" : "";
        row += tag == "/b" ? " " : "";
    }
    for (const auto& [entity, text] : {std::pair{"&nbsp;", ""}, {"&gt;", ">"}, {"&lt;", "<"}, {"&amp;", "&"}}) {
        row = replaceAll(std::move(row), entity, text);
    }
    return row;
}

std::vector<PowertopToken> powertopTokens(std::string_view line) {
    std::vector<PowertopToken> tokens;
    for (auto start = line.find_first_not_of(powertopSeparators); start != std::string_view::npos;
         start = line.find_first_not_of(powertopSeparators)) {
        line.remove_prefix(start);
        if (const auto figure = takeFigureToken(line)) {
            tokens.push_back(*figure);
            continue;
        }
        std::string_view word = line.substr(0, line.find_first_of(powertopSeparators));
        word = word.substr(0, std::min(word.find(')'), word.size() - 1) + 1);
        tokens.push_back({.text = word});
        line.remove_prefix(word.size());
    }
    return tokens;
}

} // namespace turboscope
