#pragma once

#include "base/text.h"

#include <optional>

// A line as it arrives from a terminal by way of a mail or a forum.
namespace turboscope {

/// What somebody typed.
struct PastedCommand {
    std::string folder; ///< As far as the prompt shows it.
    Strings words;      ///< Without sudo and quotes. Empty for a prompt alone.
    std::string name;   ///< The words, with their quotes if it has an assignment, to show where a value ends.
    bool asRoot = false;

    /// The first word without its folder.
    [[nodiscard]] std::string_view program() const;
    /// Whether it has tee or a redirection, whose file is then its last word.
    [[nodiscard]] bool writesLastWord() const {
        return std::ranges::any_of(words,
                                   [](const std::string& word) { return word == "tee" || word.starts_with('>'); });
    }
};

struct PastedLine {
    std::size_t number = 0;
    /// Trimmed, and without colours, quote marks, code markup and no-break spaces. Empty for a fence.
    std::string text;
    bool markedUp = false; ///< It had markup for code.
    std::optional<PastedCommand> command;
    std::size_t quoteDepth = 0;
    std::size_t indent = 0; ///< The blanks and quote marks before the text.

    [[nodiscard]] bool isFence() const { return markedUp && text.empty(); }
    /// The text of a line that is written as a heading, without its marks. Empty for any other line.
    [[nodiscard]] std::string_view heading() const;
    /// The machine that its prompt names, if any.
    [[nodiscard]] std::string_view host() const;
};

PastedLine readPastedLine(std::string_view raw, std::size_t number);

/// Whether the text starts with the word "before" or "after".
bool saysBeforeOrAfter(std::string_view text);

/// The first word behind the label; empty where the line has no such label.
std::string_view wordAfter(std::string_view line, std::string_view label, std::string_view separators = " \t,;()\"");

/// A figure that a program printed with the locale's decimal mark, and without sign or grouping.
double parseLocalNumber(std::string_view text);

} // namespace turboscope
