#include "base/document.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// Empty for empty text.
std::string element(std::string_view tag, std::string_view styleClass, std::string_view text) {
    return text.empty() ? "" : fmt::format("<{0} class=\"{1}\">{2}</{0}>\n", tag, styleClass, escapeHtml(text));
}

std::string cellsHtml(const Strings& cells, std::size_t textColumns, std::string_view tag) {
    // Beside many figures, names must give way for the table to fit a page.
    const std::size_t longestUnbrokenCell = cells.size() > 10 ? 12 : 27;
    std::string html;
    for (std::size_t i = 0; i < cells.size(); ++i) {
        const std::string& cell = cells[i];
        const bool figure = i >= textColumns;
        // Padding stands in for digits, so it gets a space that is as wide as they are.
        const std::size_t padding = std::min(cell.find_first_not_of(' '), cell.size());
        html += fmt::format(R"(<{0} class="cell" align="{1}"{2}>{3}{4}</{0}>)", tag, figure ? "right" : "left",
                            figure || cell.size() <= longestUnbrokenCell ? R"( style="white-space:pre")" : "",
                            replaceAll(cell.substr(0, padding), " ", "\u2007"), escapeHtml(cell.substr(padding)));
    }
    return html;
}

std::string tableHtml(const Table& table) {
    std::string html =
        fmt::format(R"(<table {} cellspacing="0"><tr>{}</tr>)", table.header.size() > 5 ? R"(width="99%")" : "",
                    cellsHtml(table.header, table.textColumns, "th"));
    for (std::size_t i = 0; i < table.rows.size(); ++i) {
        html += fmt::format("\n<tr{}>{}</tr>", i % 2 == 0 ? R"( class="shaded")" : "",
                            cellsHtml(table.rows[i], table.textColumns, "td"));
    }
    return html + "</table>\n";
}

std::string factsHtml(const Section& section, std::size_t columns) {
    const auto& facts = section.facts;
    const std::size_t rows = (facts.size() + columns - 1) / columns;
    std::string html = R"(<table cellspacing="0">)";
    for (std::size_t row = 0; row < rows; ++row) {
        html += "<tr>";
        for (std::size_t i = row; i < facts.size(); i += rows) {
            html += fmt::format(R"(<td class="name">{}</td><td class="value">{}</td>)", escapeHtml(facts[i].first),
                                escapeHtml(facts[i].second));
        }
        html += "</tr>\n";
    }
    return html + "</table>\n";
}

} // namespace

std::string escapeHtml(std::string_view text) {
    std::string escaped = printable(text);
    for (const auto& [mark, entity] : {std::pair("&", "&amp;"), {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}}) {
        escaped = replaceAll(std::move(escaped), mark, entity);
    }
    return escaped;
}

std::string titleHtml(const Document& document) {
    return element("h1", "title", document.title) + element("p", "small", document.subtitle);
}

std::string toHtml(const Section& section, std::size_t factColumns) {
    constexpr std::size_t commandWidth = 88;
    if (section.empty()) {
        return "";
    }
    std::string html = element("h2", "heading", section.heading) + element("p", "lead", section.lead);
    html += section.facts.empty() ? "" : factsHtml(section, factColumns);
    html += section.table.rows.empty() ? "" : tableHtml(section.table);
    for (const Prose& paragraph : section.paragraphs) {
        html += element("p", "text", paragraph.text());
    }
    for (const auto& [subject, prose] : section.points) {
        html += fmt::format("<p class=\"point\">{}{}</p>\n",
                            subject.empty() ? "" : fmt::format("<b>{}:</b> ", escapeHtml(subject)),
                            escapeHtml(prose.text()));
    }
    html += element("p", "small", section.smallPrint);
    for (const Strings& command : section.commands) {
        Strings lines = wrapCommand(command, commandWidth);
        std::transform(lines.begin(), lines.end(), lines.begin(), escapeHtml);
        html += fmt::format("<p class=\"command\">{}</p>\n", join(lines, "<br>"));
    }
    return html;
}

} // namespace turboscope
