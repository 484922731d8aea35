#include "experiment/plan/metric.h"

#include "base/units.h"
#include "experiment/plan/pattern.h"
#include "experiment/results/result.h"
#include "import/benchmarks/number_spelling.h"

namespace turboscope {
namespace {

/// Where a number starts and ends. parseSpelling() decides what it is worth.
const std::string numberPattern = R"((?:(?<![\w-])-)?(?:)"
                                  R"((?<![\w.])\d+ ?(?:d|h|min|m)(?: ?\d+(?:[.,]\d+)? ?(?:h|min|m|sec|s)(?![a-z]))+)"
                                  R"(|(?<![\w.])\d+(?::\d\d|:\d(?=[.,]\d)){1,2}(?!\d)(?:[.,]\d+)?)"
                                  R"(|(?<![\w.])[1-9]\d{0,2}(?: \d{3}){1,9}(?!\d)(?:[.,]\d+)?)"
                                  R"(|(?:\d+(?:[.,'_]\d+){0,20}|(?<![\w.])\.\d+)(?:[eE][+-]?\d+)?))";

bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

/// The text that a pattern picked, with its neighbours on the line, all in ASCII forms.
struct Excerpt {
    std::string before;
    std::string picked;
    std::string after;
    bool byGroup = false;
};

/// A separator that the pattern itself matches next to its group divides two fields, as in `^\d+,(\d+)`. The field on
/// its far side is left out, so that it is not taken for a part of the number.
Excerpt excerptOf(const std::string& pattern, std::string_view line, const PatternMatch& match) {
    const TextRange range = match.group.value_or(match.whole);
    Excerpt excerpt{asciiForms(withoutEscapes(line.substr(0, range.begin))), asciiForms(range.in(line)),
                    asciiForms(withoutEscapes(line.substr(range.end))), match.group.has_value()};
    const auto divides = [&](char c) {
        return c == ' ' || (contains(std::string_view(",:_'"), c) && contains(pattern, c));
    };
    const char left = excerpt.before.empty() ? '\n' : excerpt.before.back();
    const char right = excerpt.after.size() > 1 && isDigit(excerpt.after[1]) ? excerpt.after[0] : '\n';
    const bool dividedLeft = range.begin > match.whole.begin && divides(left);
    const bool dividedRight = range.end < match.whole.end && divides(right);
    const bool inList = left == right && left != ' ' && (dividedLeft || dividedRight);
    if (dividedLeft || inList || excerpt.picked.starts_with('-') || (left == '-' && contains(pattern, "-("))) {
        excerpt.before.clear();
    }
    if (dividedRight || inList) {
        excerpt.after.clear();
    }
    return excerpt;
}

/// The word at the start of the text, after one space at most.
std::string leadingWord(std::string_view text) {
    text.remove_prefix(text.starts_with(' ') ? 1 : 0);
    const bool bracketed = text.starts_with('(') || text.starts_with('[');
    text.remove_prefix(bracketed ? 1 : 0);
    const auto* end = std::find_if_not(text.begin(), text.end(), [](unsigned char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '/' || c > 0x7F;
    });
    constexpr std::size_t longestUnit = 30;
    const std::string word = printable(text.substr(0, std::min<std::size_t>(end - text.begin(), longestUnit)));
    static const std::map<std::string, std::string> multiples{{"thousand", "k"}, {"million", "M"}, {"billion", "G"}};
    if (const auto multiple = multiples.find(lowerCase(word)); multiple != multiples.end()) {
        return multiple->second;
    }
    return bracketed && !isKnownUnit(word) ? "" : word;
}

/// "1,234,567.8" and "1234,5" can be read in one way only. "1.234" has a decimal point, and "1,234" is ambiguous.
SpeltNumber parseEitherWay(std::string_view number) {
    const SpeltNumber point = parseSpelling(number, DecimalMark::Point);
    const SpeltNumber comma = parseSpelling(number, DecimalMark::Comma);
    if (known(point.value) && known(comma.value) && point.value != comma.value && contains(number, ',')) {
        throw Error("the command printed {}, where the comma may mark thousands or decimals; run it with LC_ALL=C",
                    quote(number));
    }
    return known(point.value) ? point : comma;
}

/// The first two numbers in the text that have a digit inside `picked`.
std::vector<TextRange> numbersTouching(std::string_view text, TextRange picked) {
    constexpr std::size_t longestNumber = 100;
    Pattern numbers(numberPattern);
    std::vector<TextRange> found;
    for (auto next = numbers.search(text, picked.begin - std::min(picked.begin, longestNumber));
         next && next->whole.begin < picked.end && found.size() < 2; next = numbers.search(text, next->whole.end)) {
        const TextRange shared{std::max(next->whole.begin, picked.begin), std::min(next->whole.end, picked.end)};
        if (shared.begin < shared.end && shared.in(text).find_first_of("0123456789") != std::string_view::npos) {
            found.push_back(next->whole);
        }
    }
    return found;
}

MetricReading readExcerpt(const Excerpt& excerpt) {
    const std::string text = excerpt.before + excerpt.picked + excerpt.after;
    const TextRange picked{excerpt.before.size(), excerpt.before.size() + excerpt.picked.size()};
    const auto numbers = numbersTouching(text, picked);
    if (numbers.empty()) {
        return {};
    }
    const TextRange first = numbers[0];
    // A group such as (.*) may go on after its number, as in "5 ms (3 runs)".
    if (numbers.size() > 1) {
        const std::string_view lead = TextRange{std::min(picked.begin, first.begin), first.begin}.in(text);
        const std::string_view between = TextRange{first.end, numbers[1].begin}.in(text);
        if (!excerpt.byGroup || !leadingWord(trim(lead)).empty() || trim(between).empty()) {
            throw Error("the metric matches {}, which holds several numbers: put a group around one, as in x=([0-9.]+)",
                        quote(excerpt.picked));
        }
    }
    const bool cut = first.begin < picked.begin || first.end > picked.end;
    const SpeltNumber number = parseEitherWay(first.in(text));
    if (cut && !known(number.value)) {
        return readExcerpt({"", excerpt.picked, "", excerpt.byGroup}); // It was a list, such as 1,2,3.
    }
    const std::string outside = std::string(TextRange{std::min(first.begin, picked.begin), picked.begin}.in(text)) +
                                std::string(TextRange{picked.end, std::max(first.end, picked.end)}.in(text));
    if (number.unit.empty() && contains(outside, ' ')) {
        throw Error("the metric matches only {} of {}, which may be one number or several: make the pattern match all "
                    "of it, with a group around what you want",
                    quote(excerpt.picked), quote(first.in(text)));
    }
    return {number.value, number.unit.empty() ? leadingWord(std::string_view(text).substr(first.end)) : number.unit};
}

/// Words that are not units, as in "1 error" and "2 errors", leave a number as it is.
double factorBetweenRuns(const std::string& unit, const std::string& firstUnit) {
    const double factor = conversionFactor(unit, firstUnit);
    if (!known(factor) && (isKnownUnit(unit) || isKnownUnit(firstUnit))) {
        const auto named = [](const std::string& word) { return word.empty() ? "no unit" : quote(word); };
        throw Error("the command printed its metric with {} in the first run and with {} now, and these cannot be "
                    "converted: make it print one unit",
                    named(firstUnit), named(unit));
    }
    return knownOr(factor, 1);
}

} // namespace

MetricReading findMetric(const std::string& pattern, std::string_view output) {
    constexpr double budgetS = 0.7;
    const std::string shown = withoutEscapes(output);
    Pattern expression(pattern, budgetS);
    // The output as a terminal shows it comes first. The raw output is for patterns that spell out an escape code.
    for (const std::string_view text : {std::string_view(shown), shown == output ? std::string_view() : output}) {
        const auto lines = words(text, "\r\n");
        for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
            if (const auto match = expression.search(*line)) {
                Excerpt excerpt = excerptOf(pattern, *line, *match);
                excerpt.picked = withoutEscapes(excerpt.picked);
                const bool insideEscape = text.data() == output.data() && contains(excerpt.before, '\x1b');
                return insideEscape ? MetricReading() : readExcerpt(excerpt);
            }
        }
    }
    return {};
}

void takeMetric(const Result& result, std::string_view output, Run& run) {
    const MetricReading reading = findMetric(result.plan.metric, output);
    run.value = reading.value;
    if (!known(reading.value)) {
        return;
    }
    run.printedUnit = reading.unit;
    // Every run goes through the first run's unit, so that all are on one scale even if the plan's unit is only a
    // label.
    const std::string firstUnit = result.firstPrintedUnit().value_or(reading.unit);
    const bool converts = !result.plan.unit.empty() && !firstUnit.empty();
    run.value *= factorBetweenRuns(reading.unit, firstUnit) *
                 (converts ? knownOr(conversionFactor(firstUnit, result.plan.unit), 1) : 1);
}

} // namespace turboscope
