#include "experiment/plan/shell_line.h"

#include "base/error.h"

namespace turboscope {
namespace {

/// Follows the quoting of a line as sh reads it (POSIX, Shell Command Language, sections 2.2 and 2.6).
class QuoteTracker {
public:
    enum class Place { Bare, SingleQuotes, DoubleQuotes, Arithmetic, Unclear };

    [[nodiscard]] Place place() const {
        const bool inUnclear =
            std::ranges::any_of(open_, [](const Scope& each) { return each.place == Place::Unclear; });
        return lost_ || escaped_ || inUnclear ? Place::Unclear : open_.back().place;
    }

    /// Reads the first token of `text`, which is not empty, and returns its length.
    std::size_t read(std::string_view text) {
        const Scope scope = open_.back();
        const char c = text[0];
        const bool startsWord = std::exchange(atWordStart_, contains(std::string_view(" \t\n;&|()"), c));
        if (std::exchange(escaped_, false)) {
            atWordStart_ = false;
        } else if (c == scope.closer) {
            open_.pop_back();
        } else if (scope.place == Place::SingleQuotes) {
            return 1;
        } else if (c == '\\') {
            escaped_ = true;
        } else if (text.starts_with("$((")) {
            open_.insert(open_.end(), 2, {Place::Arithmetic, ')'});
            return 3;
        } else if (text.starts_with("$(") || text.starts_with("${")) {
            open_.push_back(text[1] == '(' ? Scope{Place::Bare, ')'} : Scope{Place::Unclear, '}'});
            atWordStart_ = true;
            return 2;
        } else if (c == '`') {
            open_.push_back({Place::Unclear, '`'});
        } else if (scope.place != Place::DoubleQuotes) {
            readUnquoted(text, scope.place, startsWord);
        }
        return 1;
    }

private:
    struct Scope {
        Place place;
        char closer;
    };

    void readUnquoted(std::string_view text, Place place, bool startsWord) {
        const char c = text[0];
        if (place != Place::Bare) {
            lost_ = lost_ || c == '\'' || c == '"';
        } else if (c == '\'' || c == '"') {
            open_.push_back({c == '"' ? Place::DoubleQuotes : Place::SingleQuotes, c});
        } else if (text.starts_with("<<") || text.starts_with("$'") ||
                   (startsWord && (c == '#' || (open_.size() > 1 && text.starts_with("case"))))) {
            lost_ = true; // Here-documents, $'...', comments and the brackets of a nested case have rules of their own.
        }
        if (c == '(' && place != Place::Unclear) {
            open_.push_back({place, ')'});
        }
    }

    std::vector<Scope> open_{{Place::Bare, '\0'}};
    bool escaped_ = false;
    bool lost_ = false;
    bool atWordStart_ = true;
};

std::string quotedFor(QuoteTracker::Place place, const std::pair<std::string, std::string>& named,
                      std::string_view rest) {
    using Place = QuoteTracker::Place;
    const auto& [name, value] = named;
    std::string quoted = shellQuote(value);
    if (quoted == value) {
        // Digits just before < or > would name a file descriptor.
        const auto next = rest.find_first_not_of("0123456789");
        const bool redirects = next != std::string_view::npos && (rest[next] == '<' || rest[next] == '>');
        return place == Place::Bare && redirects ? '\'' + value + '\'' : value;
    }
    switch (place) {
    case Place::Bare: return quoted;
    case Place::SingleQuotes: return '\'' + quoted + '\'';
    case Place::DoubleQuotes: return '"' + quoted + '"';
    default:
        throw UsageError("the value {} cannot be quoted safely where {{{}}} stands: start the line with value={{{}}}; "
                         "and use $value there",
                         quote(value), printable(name), printable(name));
    }
}

} // namespace

std::string fillInShellLine(std::string_view line, const NamedValues& values) {
    if (contains(line, '\0')) {
        throw UsageError("the command {} holds a NUL character", quote(line));
    }
    QuoteTracker quotes;
    std::string filled;
    while (!line.empty()) {
        // make -j${threads} means {threads}. As make -j$4, it would set no limit at all.
        const std::string_view rest = line.substr(line.starts_with("${") ? 1 : 0);
        const auto value =
            std::ranges::find_if(values, [&](const auto& each) { return rest.starts_with('{' + each.first + '}'); });
        if (value == values.end()) {
            const std::size_t length = quotes.read(line);
            filled += line.substr(0, length);
            line.remove_prefix(length);
        } else {
            line = rest.substr(value->first.size() + 2);
            filled += quotedFor(quotes.place(), *value, line);
            quotes.read("x"); // For what follows, the value is a part of a word.
        }
    }
    return filled;
}

} // namespace turboscope
