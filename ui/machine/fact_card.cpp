#include "machine/fact_card.h"

#include "state/qt_text.h"
#include "style/painting.h"
#include "style/theme.h"

#include <QKeyEvent>
#include <QPainter>

namespace turboscope {
namespace {

QString cardText(const std::string& text) {
    QStringList lines;
    for (const std::string_view line : words(text, "\n")) {
        lines << qs(printable(line)).toHtmlEscaped();
    }
    return lines.join("<br>");
}

QString factsHtml(const Section& section) {
    QString rows;
    for (const auto& [name, value] : section.facts) {
        rows += "<tr><td width='34%' class='name'>" + cardText(name) + "</td><td>" + cardText(value) + "</td></tr>";
    }
    return rows.isEmpty() ? rows : "<table width='100%' cellspacing='0'>" + rows + "</table>";
}

QString figuresHtml(const Table& table) {
    const auto rowOf = [&](const Strings& cells, const QString& style) {
        QString row = "<tr>";
        for (std::size_t i = 0; i < cells.size(); ++i) {
            row += QString("<td class='%1' align='%2' %3>")
                       .arg(style, i < table.textColumns ? "left" : "right", i == 0 ? "width='34%'" : "") +
                   cardText(cells[i]) + "</td>";
        }
        return row + "</tr>";
    };
    QString rows = rowOf(table.header, "head");
    for (const Strings& row : table.rows) {
        rows += rowOf(row, "cell");
    }
    return table.rows.empty() ? QString() : "<table width='100%' cellspacing='0' class='figures'>" + rows + "</table>";
}

QString cardHtml(const Section& section) {
    const auto paragraph = [](const char* style, const std::string& text) {
        return text.empty() ? QString() : QString("<p class='%1'>").arg(style) + cardText(text) + "</p>";
    };
    return QString("<style>p { margin: 0; } td { padding: 2px 0; } table { margin-top: 4px; }"
                   ".title { font-weight: bold; margin-bottom: 2px; }"
                   ".lead { font-size: x-large; font-weight: bold; margin-top: 4px; }"
                   ".name { color: %1; padding-right: 10px; }"
                   ".figures { border-collapse: collapse; margin-top: 6px; }"
                   ".head { color: %1; border-bottom: 1px solid %2; }"
                   ".note { color: %1; font-size: %3pt; margin-top: 7px; }</style>")
               .arg(theme().muted.name(), mix(theme().surface, theme().muted, 0.3).name())
               .arg(smallFont().pointSizeF()) +
           paragraph("title", section.heading) + paragraph("lead", section.lead) + factsHtml(section) +
           figuresHtml(section.table) + paragraph("note", section.smallPrint);
}

} // namespace

FactCard::FactCard() {
    setReadOnly(true);
    setFrameShape(QFrame::NoFrame);
    setTextInteractionFlags(Qt::TextSelectableByMouse);
    setFocusPolicy(Qt::StrongFocus);
    setTabChangesFocus(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setLineWrapMode(QTextEdit::FixedPixelWidth);
    document()->setDocumentMargin(cardPadding);
}

void FactCard::display(const Section& section) {
    setAccessibleName(qs(section.heading));
    if (const QString html = cardHtml(section); html != html_) { // Else the selection stays.
        html_ = html;
        setHtml(html);
    }
}

int FactCard::fitTo(int width) {
    setLineWrapColumnOrWidth(width);
    return qCeil(document()->size().height());
}

void FactCard::paintEvent(QPaintEvent* event) {
    {
        QPainter painter(viewport());
        paintCard(painter, viewport()->rect());
    }
    QTextEdit::paintEvent(event);
}

/// All other keys are the page's, which scrolls.
void FactCard::keyPressEvent(QKeyEvent* event) {
    if (event->matches(QKeySequence::Copy) || event->matches(QKeySequence::SelectAll)) {
        QTextEdit::keyPressEvent(event);
    } else {
        event->ignore();
    }
}

void FactCard::wheelEvent(QWheelEvent* event) {
    event->ignore();
}

} // namespace turboscope
