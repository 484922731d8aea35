#include "experiment/plan/metric.h"

#include "base/units.h"
#include "experiment/results/result.h"
#include "import/benchmarks/number_spelling.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <ctime>

namespace turboscope {
namespace {

/// A part of a text, in bytes.
struct TextRange {
    std::size_t begin = 0;
    std::size_t end = 0;

    [[nodiscard]] std::string_view in(std::string_view text) const { return text.substr(begin, end - begin); }
};

struct PatternMatch {
    TextRange whole;
    std::optional<TextRange> group; ///< The first group that took part in the match.
};

template <typename Object>
using Pcre2Pointer = std::unique_ptr<Object, void (*)(Object*)>;

double threadCpuSeconds() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

/// A regular expression in ECMAScript's syntax, matched on bytes by PCRE2.
class Pattern {
public:
    /// All searches together may take `budgetS` of the calling thread's CPU time; 0 is no limit, for our own patterns.
    /// Throws a UsageError if the text is not a regular expression.
    explicit Pattern(const std::string& text, double budgetS = 0) : text_(text) {
        constexpr std::uint32_t ecmaScript =
            PCRE2_ALT_BSUX | PCRE2_ALLOW_EMPTY_CLASS | PCRE2_MATCH_UNSET_BACKREF | PCRE2_DOLLAR_ENDONLY;
        int failure = 0;
        PCRE2_SIZE offset = 0;
        code_.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(),
                                  ecmaScript | (budgetS > 0 ? PCRE2_AUTO_CALLOUT : 0), &failure, &offset, nullptr));
        if (!code_) {
            std::array<char, 256> reason{};
            pcre2_get_error_message(failure, reinterpret_cast<PCRE2_UCHAR*>(reason.data()), reason.size());
            throw UsageError("the metric {} is not a regular expression: {}", quote(text), reason.data());
        }
        data_.reset(pcre2_match_data_create_from_pattern(code_.get(), nullptr));
        constexpr std::uint32_t matchLimit = 10'000'000;
        constexpr std::uint32_t heapLimitKiB = 64 << 10;
        pcre2_set_match_limit(context_.get(), matchLimit);
        pcre2_set_heap_limit(context_.get(), heapLimitKiB);
        deadlineS_ = threadCpuSeconds() + budgetS;
        pcre2_set_callout(context_.get(), checkDeadline, this);
    }
    Pattern(Pattern&&) = delete; // The callout holds its address.

    /// The first match at or after `from`. Throws an Error once the search passes its limit of time or memory.
    std::optional<PatternMatch> search(std::string_view text, std::size_t from = 0) {
        const int groups = pcre2_match(code_.get(), reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data()),
                                       text.size(), from, 0, data_.get(), context_.get());
        if (groups == PCRE2_ERROR_NOMATCH) {
            return std::nullopt;
        }
        if (groups < 0) {
            throw Error("matching {} takes too long or too much memory: avoid a repeat inside a repeat, such as (a+)+",
                        quote(text_));
        }
        const PCRE2_SIZE* offsets = pcre2_get_ovector_pointer(data_.get());
        PatternMatch match{{offsets[0], offsets[1]}, std::nullopt};
        for (int group = 1; group < groups && !match.group; ++group) {
            if (offsets[2 * group] != PCRE2_UNSET) {
                match.group = {offsets[2 * group], offsets[2 * group + 1]};
            }
        }
        return match;
    }

private:
    /// PCRE2's match limit starts afresh at each position in the text, so it does not bound a whole search. This
    /// callout, which runs before each item of the pattern, does.
    static int checkDeadline(pcre2_callout_block* /*block*/, void* object) {
        auto& self = *static_cast<Pattern*>(object);
        return ++self.steps_ % 128 == 0 && threadCpuSeconds() > self.deadlineS_ ? PCRE2_ERROR_CALLOUT : 0;
    }

    std::string text_;
    double deadlineS_ = 0;
    unsigned steps_ = 0;
    Pcre2Pointer<pcre2_code> code_{nullptr, pcre2_code_free};
    Pcre2Pointer<pcre2_match_data> data_{nullptr, pcre2_match_data_free};
    Pcre2Pointer<pcre2_match_context> context_{pcre2_match_context_create(nullptr), pcre2_match_context_free};
};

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
    const auto* end = std::ranges::find_if_not(
        text, [](unsigned char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '/' || c > 0x7F; });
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
