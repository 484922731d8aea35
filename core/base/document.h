#pragma once

#include "base/table.h"

// What the terminal, a forum post, the window and a report all show. All text in it is plain, and each renderer escapes
// it, so text from a user or a file cannot become markup.
namespace turboscope {

/// Sentences that may quote one shell command, which a renderer can then set as code.
struct Prose {
    Prose(const char* words = "") : before(words) {}
    Prose(std::string words, std::string quoted = "", std::string rest = "")
        : before(std::move(words)), command(std::move(quoted)), after(std::move(rest)) {}

    std::string before;
    std::string command;
    std::string after;

    [[nodiscard]] std::string text() const { return before + command + after; }
    bool operator==(const Prose&) const = default;
};

inline Prose operator+(const std::string& opening, Prose prose) {
    prose.before.insert(0, opening);
    return prose;
}

struct ListItem {
    std::string subject; ///< Comes first, with a colon. May be empty.
    Prose prose;
};

/// Its parts are shown in this order, and the empty ones are left out.
struct Section {
    std::string heading;
    std::string lead;                                       ///< Stands out.
    std::vector<std::pair<std::string, std::string>> facts; ///< Names and values.
    Table table;
    std::vector<Prose> paragraphs;
    std::vector<ListItem> points;
    std::string smallPrint;
    std::vector<Strings> commands; ///< Each as its words, quoted for a shell.
    std::string textChart;         ///< Drawn in characters, and shown only in plain text.

    bool wrapsCells = false; ///< In a post, long cells are broken to fit the line.
    bool pageOnly = false;   ///< Too wide for plain text.

    /// Whether it has nothing to show under its heading, but for a text chart.
    [[nodiscard]] bool empty() const;
};
using Sections = std::vector<Section>;

/// A list of these sentences.
Section listSection(const Strings& sentences);

struct Document {
    std::string title;
    std::string subtitle;
    Sections sections;
};

enum class TextStyle {
    Post,   ///< For a terminal or a mail. An opening lead comes before the title, and tables may pass the width.
    Report, ///< Headings are underlined, and tables are made to fit.
};

std::string toText(const Document& document, std::size_t width, TextStyle style = TextStyle::Post);
std::string toMarkdown(const Document& document);

// A body's content, in the subset of HTML that both Qt and browsers lay out. The caller supplies the style sheet.
std::string toHtml(const Section& section, std::size_t factColumns = 1);
std::string titleHtml(const Document& document);
std::string escapeHtml(std::string_view text);

/// Lines for a shell, with a backslash at the end of each that goes on.
Strings wrapCommand(const Strings& words, std::size_t width);

} // namespace turboscope
