#include "files/redaction.h"

#include "base/text.h"
#include "files/home_folders.h"
#include "files/secrets.h"
#include "files/shell_tokens.h"

#include <fmt/format.h>

#include <cctype>
#include <optional>
#include <set>

namespace turboscope {
namespace {

/// `list` has a space between its words.
bool isOneOf(std::string_view word, std::string_view list) {
    return contains(words(list), word);
}

bool isVariableName(std::string_view name) {
    return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
           name.find_first_not_of(variableCharacters) == std::string_view::npos;
}

bool isInCapitals(std::string_view name) {
    return std::ranges::none_of(name, [](unsigned char c) { return std::islower(c) != 0; });
}

/// A word such as NAME=value, --env=NAME=value or --token=value.
struct Assignment {
    std::string head; ///< Up to the value.
    std::string variable;
    std::string value;
};

std::optional<Assignment> assignmentIn(const std::string& text, std::size_t from = 0) {
    const auto equals = text.find('=', from);
    if (equals == std::string::npos) {
        return std::nullopt;
    }
    const std::size_t end = equals > from && text[equals - 1] == '+' ? equals - 1 : equals;
    std::string name = text.substr(from, end - from);
    if (!isVariableName(name)) {
        return std::nullopt;
    }
    return Assignment{text.substr(0, equals + 1), std::move(name), text.substr(equals + 1)};
}

/// One that is private wherever it stands: by the option that it is joined to, or by its name.
std::optional<Assignment> privateAssignmentIn(const std::string& text) {
    for (const std::string_view option : words("--env= --setenv= --export= --build-arg= --split-string=")) {
        if (auto assignment = text.starts_with(option) ? assignmentIn(text, option.size()) : std::nullopt) {
            return assignment;
        }
    }
    std::string_view rest = std::string_view(text).substr(0, text.find_first_of(" \t\n;"));
    for (std::size_t length = 0; contains(rest, '=');) {
        const std::string_view name = takeUntil(rest, '=');
        length += name.size() + 1;
        if (namesSecret(name)) {
            return Assignment{text.substr(0, length), isVariableName(name) ? std::string(name) : variableNamedBy(name),
                              text.substr(length)};
        }
    }
    return std::nullopt;
}

/// The length of the $NAME, ${NAME} or {name} that the text starts with, or 0.
std::size_t referenceLength(std::string_view text) {
    const std::size_t dollar = text.starts_with('$') ? 1 : 0;
    if (text.substr(dollar).starts_with('{')) {
        const auto end = text.find_first_not_of(std::string(variableCharacters) + "-.", dollar + 1);
        return end != std::string_view::npos && text[end] == '}' ? end + 1 : 0;
    }
    const std::size_t end = std::min(text.find_first_not_of(variableCharacters, dollar), text.size());
    return dollar == 1 && end > 1 ? end : 0;
}

bool hasQuotedDollar(const ShellToken& word) {
    return std::ranges::any_of(word.pieces, [](const ShellPiece& piece) {
        return contains(piece.source, piece.kind == ShellPiece::Kind::SingleQuoted ? "$" : "\\$");
    });
}

/// A reference to the variable that a shell expands in the middle of this piece.
std::string referenceIn(const ShellPiece& piece, std::string_view variable) {
    switch (piece.kind) {
    case ShellPiece::Kind::SingleQuoted: return fmt::format(R"('"${}"')", variable);
    case ShellPiece::Kind::DoubleQuoted: return fmt::format("${{{}}}", variable);
    default: return fmt::format(R"("${}")", variable);
    }
}

std::string withoutInlineSecrets(const ShellPiece& piece) {
    if (piece.kind == ShellPiece::Kind::Substitution) {
        return piece.source;
    }
    return replaceInlineSecrets(piece.source, [&](std::string_view secret, const std::string& name) {
        const bool refers = piece.kind != ShellPiece::Kind::SingleQuoted && contains(secret, '$');
        return refers ? std::string(secret) : referenceIn(piece, name);
    });
}

/// What the words so far say about the next word of a command.
struct CommandSoFar {
    enum class Place {
        Start,
        Environment, ///< After env or sudo, before their program.
        Exports,
        Arguments,
    };

    Place place = Place::Start;
    std::string previous;
    bool hasShell = false;
    bool hasCurl = false;
    bool takesLines = false;
    bool launches = false; ///< It starts a program elsewhere, with options that we do not know.

    [[nodiscard]] bool expectsLine(const std::string& text) const {
        const bool dashC = previous.starts_with('-') && !previous.starts_with("--") && previous.ends_with('c');
        return (hasShell && (dashC || previous == "--command")) || (place == Place::Environment && previous == "-S") ||
               (takesLines && contains(text, ' '));
    }

    [[nodiscard]] bool expectsLogin() const { return hasCurl && isOneOf(previous, "-u --user -U --proxy-user"); }

    void follow(const std::string& text) {
        const std::string program = text.substr(text.rfind('/') + 1);
        const bool skipped =
            text.starts_with('-') || assignmentIn(text) ||
            isOneOf(text, "if then elif else while until do ! { time exec nohup command eval") ||
            (place == Place::Environment && isOneOf(previous, "-u -g -C -D --unset --chdir --user --group"));
        if (isOneOf(program, "env genv sudo doas cross-env")) {
            place = Place::Environment;
        } else if (isOneOf(text, "export declare typeset readonly")) {
            place = Place::Exports;
        } else if (!skipped && place != Place::Exports) {
            place = Place::Arguments;
        }
        hasShell = hasShell || isOneOf(program, "sh ash bash dash ksh mksh zsh csh tcsh fish su runuser flock script");
        hasCurl = hasCurl || program == "curl";
        takesLines = takesLines || isOneOf(program, "ssh eval watch hyperfine");
        launches = launches || isOneOf(program, "ssh docker podman kubectl flatpak systemd-run srun mpirun");
        previous = text;
    }
};

/// How a line is read.
struct LineRules {
    bool isTemplate = false;
    bool surelyShell = true; ///< Else it is some argument with blanks in it, and may be prose or another language.
    int depth = 0;
};

std::string redactedLine(std::string_view line, LineRules rules);

class LineRedactor {
public:
    LineRedactor(std::string_view line, LineRules rules)
        : tokens_(shellTokens(line)), rules_(rules), exportsAll_(contains(line, "set -a")) {
        for (const ShellToken& token : tokens_) {
            words_.insert(token.text);
        }
    }

    std::string rewrite() {
        const std::vector<bool> beforeProgram = findWordsBeforePrograms();
        std::string line;
        bool redirected = false;
        for (std::size_t i = 0; i < tokens_.size(); ++i) {
            const ShellToken& token = tokens_[i];
            if (token.kind != ShellToken::Kind::Word) {
                line += token.source;
                command_ = token.kind == ShellToken::Kind::Separator ? CommandSoFar() : command_;
                redirected = redirected || token.kind == ShellToken::Kind::Redirection;
            } else if (std::exchange(redirected, false)) {
                line += rewriteArgument(token);
            } else {
                line += rewriteWord(token, beforeProgram[i]);
                command_.follow(token.text);
            }
        }
        return line;
    }

private:
    using Place = CommandSoFar::Place;

    [[nodiscard]] std::vector<bool> findWordsBeforePrograms() const {
        std::vector<bool> before(tokens_.size());
        bool programFollows = false;
        for (std::size_t i = tokens_.size(); i-- > 0;) {
            before[i] = programFollows;
            const ShellToken& token = tokens_[i];
            programFollows = token.kind != ShellToken::Kind::Separator &&
                             (programFollows || (token.kind == ShellToken::Kind::Word && !assignmentIn(token.text)));
        }
        return before;
    }

    [[nodiscard]] bool setsEnvironment(const std::string& name, bool beforeProgram) const {
        if (command_.place == Place::Arguments) {
            return isOneOf(command_.previous, "-e -E -x --env --setenv --build-arg") ||
                   (command_.launches && isInCapitals(name));
        }
        if (command_.place != Place::Start || exportsAll_ || (words_.contains("export") && words_.contains(name))) {
            return true;
        }
        // The counter in `i=0; while ...` is the shell's own, and the line would not run without it.
        return rules_.surelyShell ? beforeProgram || isInCapitals(name) : beforeProgram && isInCapitals(name);
    }

    [[nodiscard]] std::string rewriteWord(const ShellToken& word, bool beforeProgram) const {
        const auto assignment = assignmentIn(word.text);
        const bool sets = assignment && setsEnvironment(assignment->variable, beforeProgram);
        const bool isLine = command_.expectsLine(word.text);
        // In `ssh host X='a b' job` the quotes are around a value, and in `ssh host 'X=a job'` around a line.
        if (sets && (!isLine || (word.source.starts_with(assignment->head) && word.source != word.text))) {
            return withoutValue(word, *assignment);
        }
        if (isLine) {
            const std::string line = redactedLine(word.text, {rules_.isTemplate, true, rules_.depth + 1});
            return line == word.text ? word.source : shellQuote(line);
        }
        if (command_.previous.starts_with("--") && !contains(command_.previous, '=') &&
            !command_.previous.starts_with("--no-") && namesSecret(command_.previous) && !word.text.starts_with('-')) {
            return withoutValue(word, {"", variableNamedBy(command_.previous), word.text});
        }
        if (const auto colon = word.text.find(':'); colon != std::string::npos && command_.expectsLogin()) {
            return withoutValue(word, {word.text.substr(0, colon + 1), "PASSWORD", word.text.substr(colon + 1)});
        }
        return rewriteArgument(word);
    }

    [[nodiscard]] std::string rewriteArgument(ShellToken word) const {
        if (const auto assignment = privateAssignmentIn(word.text)) {
            return withoutValue(word, *assignment);
        }
        bool substitutes = false;
        for (ShellPiece& piece : word.pieces) {
            if (piece.kind == ShellPiece::Kind::Substitution) {
                substitutes = true;
                piece.source = rewriteSubstitution(piece.source);
            }
        }
        if (!substitutes && word.text.find_first_of(" \t\n;") != std::string::npos) {
            if (const std::string line = redactedLine(word.text, {false, false, rules_.depth + 1}); line != word.text) {
                word = shellTokens(shellQuote(line)).front();
            }
        }
        return sourceOf(word);
    }

    [[nodiscard]] std::string rewriteSubstitution(const std::string& source) const {
        if (source.starts_with("${") || source.starts_with("$((")) {
            return rules_.isTemplate ? replaceHomeFolders(source, "$HOME") : source;
        }
        const bool backquoted = source.starts_with('`');
        const std::size_t start = backquoted ? 1 : 2;
        const bool closed = source.size() > start && source.ends_with(backquoted ? '`' : ')');
        const std::size_t end = source.size() - (closed ? 1 : 0);
        return source.substr(0, start) +
               redactedLine(source.substr(start, end - start), {rules_.isTemplate, true, rules_.depth + 1}) +
               source.substr(end);
    }

    /// A value that only refers to others tells nothing. Placeholders stay, since they are what an experiment varies.
    [[nodiscard]] std::string withoutValue(const ShellToken& word, const Assignment& assignment) const {
        const bool keepsPlaceholders = rules_.isTemplate && !namesSecret(assignment.variable);
        bool tells = hasQuotedDollar(word);
        std::string placeholders;
        for (std::string_view rest = assignment.value; !rest.empty();) {
            const std::size_t length = rest[0] == '$' || rest[0] == '{' ? referenceLength(rest) : 0;
            const bool isPlaceholder = length > 0 && rest[0] == '{';
            placeholders += isPlaceholder && keepsPlaceholders ? rest.substr(0, length) : "";
            tells = tells || length == 0 || (isPlaceholder && !keepsPlaceholders);
            rest.remove_prefix(std::max<std::size_t>(length, 1));
        }
        if (!tells) {
            return sourceOf(word);
        }
        const std::string bare = replaceAll(assignment.head, "=", "");
        const std::string head =
            bare.empty() || shellQuote(bare) == bare ? assignment.head : shellQuote(assignment.head);
        return fmt::format("{}\"${}\"{}", head.empty() ? head : sourceOf(shellTokens(head).front()),
                           assignment.variable, placeholders);
    }

    /// A shell expands ~ only where it starts a word, outside all quotes, and before a slash that is outside them too.
    [[nodiscard]] std::string sourceOf(ShellToken word) const {
        using Kind = ShellPiece::Kind;
        std::string source;
        if (const std::size_t length = rules_.isTemplate ? leadingHomeLength(word.text) : 0; length > 0) {
            if (length == word.text.size()) {
                return "~";
            }
            ShellPiece& first = word.pieces[word.pieces[0].kind == Kind::QuoteMark ? 1 : 0];
            if (first.source.starts_with(word.text.substr(0, length) + '/')) {
                source = "~/";
                first.source.erase(0, length + 1);
            }
        }
        for (const ShellPiece& piece : word.pieces) {
            // In an argument with blanks, quotes may be those of JSON. The line around it has the whole argument.
            const bool inArgument = !rules_.surelyShell && rules_.depth > 0;
            const std::string shown = inArgument ? piece.source : withoutInlineSecrets(piece);
            source += rules_.isTemplate ? replaceHomeFolders(shown, referenceIn(piece, "HOME")) : shown;
        }
        return source;
    }

    std::vector<ShellToken> tokens_;
    LineRules rules_;
    bool exportsAll_;
    std::set<std::string> words_;
    CommandSoFar command_;
};

std::string redactedLine(std::string_view line, LineRules rules) {
    constexpr int deepestLine = 12;
    return rules.depth > deepestLine ? "..." : LineRedactor(line, rules).rewrite();
}

} // namespace

std::string redacted(std::string_view text, TextKind kind) {
    if (kind == TextKind::Prose) {
        return replaceHomeFolders(text, "~");
    }
    if (kind == TextKind::Template) {
        return redactedLine(text, {.isTemplate = true});
    }
    // One word, such as HZ=100, is a name and no command.
    const bool hasBlanks = text.find_first_of(" \t\n;") != std::string_view::npos;
    return replaceHomeFolders(redactedLine(text, {.surelyShell = hasBlanks}), "~");
}

} // namespace turboscope
