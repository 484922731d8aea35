#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace turboscope {

/// A part of a word in which one kind of quoting holds.
struct ShellPiece {
    enum class Kind { Bare, SingleQuoted, DoubleQuoted, QuoteMark, Substitution };

    Kind kind = Kind::Bare;
    std::string source;
};

struct ShellToken {
    enum class Kind { Word, Blanks, Separator, Redirection };

    Kind kind = Kind::Word;
    std::string source;
    std::string text;               ///< A word without its quoting. Nothing in it is expanded.
    std::vector<ShellPiece> pieces; ///< Of a word. Their sources add up to its own.
};

/// Splits a line as sh does (POSIX, Shell Command Language, section 2.3), so that the sources add up to the line.
/// Comments and here-documents are read as words, and a quote that is left open runs to the end.
std::vector<ShellToken> shellTokens(std::string_view line);

} // namespace turboscope
