#include "report/section.h"

#include "experiment/compare/output/comparison_text.h"
#include "knobs/registry.h"
#include "state/qt_text.h"
#include "style/theme.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// Padding stands in for digits, so it must be as wide as they are.
QString figureSpaced(QString text) {
    for (qsizetype i = 0; i < text.size() && text[i] == ' '; ++i) {
        text[i] = QChar(0x2007);
    }
    return text;
}

QString tableHtml(const Table& table) {
    bool shaded = true;
    const auto row = [&](const Strings& cells, const char* tag) {
        shaded = !shaded;
        QString html =
            shaded ? QString("<tr bgcolor=\"%1\">").arg(mix(theme().surface, theme().raised, 0.4).name()) : "<tr>";
        for (std::size_t i = 0; i < cells.size(); ++i) {
            const bool figure = i >= table.textColumns;
            html += QString(R"(<%1 class="cell" align="%2"%3>)")
                        .arg(tag, figure ? "right" : "left",
                             figure || cells[i].size() < 28 ? " style=\"white-space:pre\"" : "") +
                    figureSpaced(escapedHtml(cells[i])) + QString("</%1>").arg(tag);
        }
        return html + "</tr>\n";
    };
    QString html = QString(R"(<table %1 cellspacing="0">)").arg(table.header.size() > 5 ? R"(width="99%")" : "") +
                   row(table.header, "th");
    for (const Strings& cells : table.rows) {
        html += row(cells, "td");
    }
    return html + "</table>\n";
}

QString factsHtml(const NamedValues& facts, std::size_t columns) {
    const std::size_t rows = (facts.size() + columns - 1) / columns;
    QString html = R"(<table cellspacing="0">)";
    for (std::size_t row = 0; row < rows; ++row) {
        html += "<tr>";
        for (std::size_t i = row; i < facts.size(); i += rows) {
            html += R"(<td class="name">)" + escapedHtml(facts[i].first) + R"(</td><td class="value">)" +
                    escapedHtml(facts[i].second) + "</td>";
        }
        html += "</tr>\n";
    }
    return html + "</table>\n";
}

} // namespace

NamedValues settingFacts(const Settings& settings) {
    NamedValues facts = listSettings(settings);
    for (auto& [name, value] : facts) {
        const KnobDefinition* knob = findDefinition(name);
        if (knob != nullptr && !knob->unit.empty() && !name.ends_with('-' + lowerCase(knob->unit))) {
            value += fmt::format(" {}", knob->unit);
        }
    }
    return facts;
}

QString escapedHtml(std::string_view text) {
    return qs(printable(text)).toHtmlEscaped();
}

QString toHtml(const Section& section, int factColumns) {
    QString html = section.heading.empty() ? "" : "<h2>" + escapedHtml(section.heading) + "</h2>\n";
    html += section.lead.empty() ? "" : R"(<p class="lead">)" + escapedHtml(section.lead) + "</p>\n";
    html += section.facts.empty() ? "" : factsHtml(section.facts, factColumns);
    html += section.table.rows.empty() ? "" : tableHtml(section.table);
    for (const std::string& paragraph : section.paragraphs) {
        html += "<p>" + escapedHtml(paragraph) + "</p>\n";
    }
    for (const auto& [subject, sentence] : section.points) {
        html += R"(<p class="point"><b>)" + escapedHtml(subject) + ":</b> " + escapedHtml(sentence) + "</p>\n";
    }
    html += section.smallPrint.empty() ? "" : R"(<p class="small">)" + escapedHtml(section.smallPrint) + "</p>\n";
    for (const Strings& command : section.commands) {
        const std::string wrapped = wrapCommand(command, 88);
        QStringList lines;
        for (const std::string_view line : words(wrapped, "\n")) {
            lines << escapedHtml(line);
        }
        html += R"(<p class="command">)" + lines.join("<br>") + "</p>\n";
    }
    return html;
}

QString sectionStyleSheet() {
    return QString("body { color: %1; }\n"
                   "h1 { font-size: x-large; margin: 0; }\n"
                   "h2 { font-size: large; font-weight: 600; margin: 14px 0 5px 0; }\n"
                   "p { margin: 6px 0 0 0; }\n"
                   ".lead { font-size: large; font-weight: 600; }\n"
                   ".command { font-family: monospace; white-space: pre-wrap; }\n"
                   ".point { margin: 2px 0 0 0; }\n"
                   ".small, .name, th { color: %2; font-weight: normal; }\n"
                   "table { border-collapse: collapse; margin-top: 4px; margin-bottom: 4px; }\n"
                   ".cell { padding: 3px 8px 3px 8px;  }\n"
                   ".name { padding: 2px 14px 2px 0; white-space: nowrap; }\n"
                   ".value { padding: 2px 40px 2px 0; }\n")
        .arg(theme().text.name(), theme().muted.name());
}

std::string toText(const Section& section, std::size_t width) {
    constexpr std::size_t nameWidth = 19;
    std::string text = section.heading.empty() ? ""
                                               : wrapText(section.heading, width) +
                                                     std::string(std::min(section.heading.size(), width), '-') + '\n';
    text += section.lead.empty() ? "" : wrapText(section.lead, width, 2);
    for (const auto& [name, value] : section.facts) {
        text += wrapText(fmt::format("{:<{}} {}", name, nameWidth - 1, value), width, nameWidth);
    }
    text += section.table.rows.empty()
                ? ""
                : toText(section.table.textColumns < section.table.header.size() && section.table.header.size() > 5
                             ? section.table
                             : wrapCells(section.table, width),
                         width) +
                      (section.paragraphs.empty() ? "" : "\n");
    for (const std::string& paragraph : section.paragraphs) {
        text += wrapText(paragraph, width, 2);
    }
    for (const auto& [subject, sentence] : section.points) {
        text += wrapText(fmt::format("- {}: {}", subject, sentence), width, 2);
    }
    text += section.smallPrint.empty() ? "" : wrapText(section.smallPrint, width);
    for (const Strings& command : section.commands) {
        text += wrapCommand(command, width);
    }
    return text;
}

} // namespace turboscope
