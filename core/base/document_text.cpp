#include "base/document.h"

#include <fmt/format.h>

// Plain text and Markdown.
namespace turboscope {
namespace {

std::string withBlankLines(Strings parts) {
    std::erase(parts, "");
    return join(parts, "\n");
}

std::string linesOf(std::string_view text, std::size_t width, std::size_t indent = 0) {
    return text.empty() ? "" : wrapText(text, width, indent);
}

Prose withSubject(const ListItem& item) {
    return (item.subject.empty() ? "" : item.subject + ": ") + item.prose;
}

std::string proseText(const Prose& prose, std::size_t width, std::size_t indent) {
    std::string wrapped = wrapText(prose.text(), width, indent);
    if (contains(wrapped, prose.command) || !prose.after.empty()) {
        return wrapped;
    }
    // A command that is broken over two lines cannot be pasted.
    return linesOf(trim(prose.before), width, indent) + std::string(indent, ' ') + printable(prose.command) + '\n';
}

std::string tableText(const Section& section, std::size_t width, TextStyle style) {
    const Table& table = section.table;
    if (table.rows.empty()) {
        return "";
    }
    if (style == TextStyle::Post) {
        return toText(section.wrapsCells ? wrapCells(table, width) : table);
    }
    const bool manyFigures = table.textColumns < table.header.size() && table.header.size() > 5;
    return toText(manyFigures ? table : wrapCells(table, width), width);
}

std::string headingText(const std::string& heading, std::size_t width, TextStyle style) {
    if (heading.empty()) {
        return "";
    }
    if (style == TextStyle::Post) {
        return wrapText(heading + ':', width);
    }
    return wrapText(heading, width) + std::string(std::min(textWidth(heading), width), '-') + '\n';
}

std::string sectionText(const Section& section, std::size_t width, TextStyle style) {
    constexpr std::size_t nameWidth = 19;
    if (section.empty() || section.pageOnly) {
        return section.textChart;
    }
    std::string text = headingText(section.heading, width, style) + linesOf(section.lead, width);
    for (const auto& [name, value] : section.facts) {
        text += wrapText(fmt::format("{:<{}} {}", name, nameWidth - 1, value), width, nameWidth);
    }
    text += tableText(section, width, style);
    text += section.table.rows.empty() || section.paragraphs.empty() ? "" : "\n";
    for (const Prose& paragraph : section.paragraphs) {
        text += proseText(paragraph, width, 0);
    }
    for (const ListItem& point : section.points) {
        text += proseText("- " + withSubject(point), width, 2);
    }
    text += linesOf(section.smallPrint, width);
    for (const Strings& command : section.commands) {
        text += join(wrapCommand(command, width), "\n") + '\n';
    }
    return text + section.textChart;
}

/// `mark` goes on both sides of the text.
std::string markdownLine(std::string_view text, std::string_view mark = "") {
    return text.empty() ? "" : fmt::format("{0}{1}{0}\n", mark, escapeMarkdown(trim(text)));
}

std::string markdownOf(const Prose& prose) {
    if (prose.command.empty() || contains(prose.command, '`')) {
        return markdownLine(prose.text());
    }
    return fmt::format("{}`{}`{}\n", escapeMarkdown(prose.before), printable(prose.command),
                       escapeMarkdown(prose.after));
}

std::string sectionMarkdown(const Section& section) {
    if (section.empty()) {
        return "";
    }
    std::string facts;
    for (const auto& [name, value] : section.facts) {
        facts += "- " + markdownOf(withSubject({name, value}));
    }
    std::string points;
    for (const ListItem& point : section.points) {
        points += "- " + markdownOf(withSubject(point));
    }
    Strings parts{markdownLine(section.heading, "**"), markdownLine(section.lead, "**"), facts,
                  section.table.rows.empty() ? "" : toMarkdown(section.table)};
    std::transform(section.paragraphs.begin(), section.paragraphs.end(), std::back_inserter(parts), markdownOf);
    parts.insert(parts.end(), {points, markdownLine(section.smallPrint)});
    for (const Strings& command : section.commands) {
        // Not every forum keeps markup out of a code block, so a command that looks like markup is escaped instead.
        const std::string line = printable(join(command, " "));
        const bool looksLikeMarkup = line.find_first_of("<|`") != std::string::npos;
        parts.push_back(looksLikeMarkup ? markdownLine(line) : fmt::format("    {}\n", line));
    }
    return withBlankLines(parts);
}

} // namespace

std::string toText(const Document& document, std::size_t width, TextStyle style) {
    Strings parts =
        mapped(document.sections, [&](const Section& section) { return sectionText(section, width, style); });
    const std::string subtitle = linesOf(document.subtitle, width);
    if (style == TextStyle::Report) {
        parts.insert(parts.begin(), wrapText(document.title, width) + std::string(width, '=') + '\n' + subtitle);
    } else if (parts.size() > 1 && !document.sections.front().lead.empty()) {
        parts[1].insert(0, linesOf(document.title, width, 2) + subtitle);
    } else {
        parts.insert(parts.begin(), linesOf(document.title, width, 2) + subtitle);
    }
    return withBlankLines(parts);
}

std::string toMarkdown(const Document& document) {
    Strings parts{document.title.empty() ? "" : "### " + markdownLine(document.title), markdownLine(document.subtitle)};
    std::transform(document.sections.begin(), document.sections.end(), std::back_inserter(parts), sectionMarkdown);
    return withBlankLines(parts);
}

} // namespace turboscope
