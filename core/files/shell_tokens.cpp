#include "files/shell_tokens.h"

#include "base/text.h"

namespace turboscope {
namespace {

constexpr std::string_view shellBlanks = " \t\r";
constexpr std::string_view shellSeparators = ";&|()\n";
constexpr std::string_view shellRedirections = "<>";

bool startsSubstitution(std::string_view text) {
    return text.starts_with("$(") || text.starts_with("${") || text.starts_with('`');
}

std::size_t substitutionLength(std::string_view text) {
    std::string closers;
    std::size_t at = 0;
    do {
        const char c = text[at];
        const char closer = closers.empty() ? ' ' : closers.back();
        if (c == closer) {
            closers.pop_back();
        } else if (closer != '\'') {
            if (c == '\\') {
                ++at;
            } else if (c == '$' && startsSubstitution(text.substr(at))) {
                closers += text[++at] == '(' ? ')' : '}';
            } else if (c == '`' || (closer != '"' && (c == '"' || c == '\''))) {
                closers += c;
            } else if (c == '(' && closer == ')') {
                closers += ')';
            }
        }
    } while (++at < text.size() && !closers.empty());
    return std::min(at, text.size());
}

class ShellWordReader {
public:
    ShellToken read(std::string_view line) {
        while (!line.empty() && !endsWord(line[0])) {
            line.remove_prefix(readNext(line));
        }
        return std::move(word_);
    }

private:
    using Kind = ShellPiece::Kind;

    [[nodiscard]] bool endsWord(char c) const {
        return quoting_ == Kind::Bare &&
               (contains(shellBlanks, c) || contains(shellSeparators, c) || contains(shellRedirections, c));
    }

    std::size_t add(Kind kind, std::string_view source, std::string_view text) {
        if (word_.pieces.empty() || kind != quoting_ || word_.pieces.back().kind != kind) {
            word_.pieces.push_back({kind, ""});
        }
        word_.pieces.back().source += source;
        word_.source += source;
        word_.text += text;
        return source.size();
    }

    std::size_t readNext(std::string_view rest) {
        const char c = rest[0];
        if (quoting_ == Kind::Bare && (c == '\'' || c == '"' || rest.starts_with("$'"))) {
            quoting_ = c == '"' ? Kind::DoubleQuoted : Kind::SingleQuoted;
            escapes_ = c != '\'';
            return add(Kind::QuoteMark, rest.substr(0, c == '$' ? 2 : 1), "");
        }
        if (quoting_ != Kind::Bare && c == (quoting_ == Kind::SingleQuoted ? '\'' : '"')) {
            quoting_ = Kind::Bare;
            escapes_ = true;
            return add(Kind::QuoteMark, rest.substr(0, 1), "");
        }
        if (quoting_ != Kind::SingleQuoted && startsSubstitution(rest)) {
            const std::string_view whole = rest.substr(0, substitutionLength(rest));
            return add(Kind::Substitution, whole, whole);
        }
        if (c == '\\' && escapes_ && rest.size() > 1 &&
            (quoting_ != Kind::DoubleQuoted || contains(std::string_view("\"\\$`\n"), rest[1]))) {
            return add(quoting_, rest.substr(0, 2), rest.substr(1, rest[1] == '\n' ? 0 : 1));
        }
        return add(quoting_, rest.substr(0, 1), rest.substr(0, 1));
    }

    ShellToken word_;
    Kind quoting_ = Kind::Bare;
    bool escapes_ = true; ///< Whether a backslash quotes what follows it.
};

ShellToken firstShellToken(std::string_view line) {
    using Kind = ShellToken::Kind;
    if (line.starts_with("\\\n")) {
        return {Kind::Blanks, "\\\n"};
    }
    if (contains(shellBlanks, line[0])) {
        return {Kind::Blanks, std::string(line.substr(0, line.find_first_not_of(shellBlanks)))};
    }
    if (contains(shellSeparators, line[0])) {
        return {Kind::Separator, std::string(1, line[0])};
    }
    if (const auto mark = line.find_first_not_of("0123456789");
        mark != std::string_view::npos && contains(shellRedirections, line[mark])) {
        return {Kind::Redirection, std::string(line.substr(0, line.find_first_not_of("<>&|", mark)))};
    }
    return ShellWordReader().read(line);
}

} // namespace

std::vector<ShellToken> shellTokens(std::string_view line) {
    std::vector<ShellToken> tokens;
    while (!line.empty()) {
        line.remove_prefix(tokens.emplace_back(firstShellToken(line)).source.size());
    }
    return tokens;
}

} // namespace turboscope
