#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace turboscope {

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

/// A regular expression in ECMAScript's syntax, matched on bytes by PCRE2.
class Pattern {
public:
    /// All searches together may take `budgetS` of the calling thread's CPU time; 0 is no limit, for our own patterns.
    /// Throws a UsageError if the text is not a regular expression.
    explicit Pattern(const std::string& text, double budgetS = 0);
    Pattern(const Pattern&) = delete;
    Pattern& operator=(const Pattern&) = delete;
    ~Pattern();

    /// The first match at or after `from`. Throws an Error once the search passes its limit of time or memory.
    std::optional<PatternMatch> search(std::string_view text, std::size_t from = 0);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace turboscope
