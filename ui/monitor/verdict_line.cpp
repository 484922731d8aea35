#include "monitor/verdict_line.h"

#include "state/qt_text.h"
#include "style/theme.h"
#include "style/widgets.h"

#include <QPainter>
#include <QTextLayout>

namespace turboscope {
namespace {

/// Returns the height of its lines.
double layOutSentence(QTextLayout& layout, const QString& lead, const QString& rest, const QFont& font, int width) {
    QTextCharFormat bold;
    bold.setFontWeight(QFont::Bold);
    layout.setText((lead + ' ' + rest).trimmed());
    layout.setFont(font);
    layout.setFormats({{0, static_cast<int>(lead.size()), bold}});
    double height = 0;
    layout.beginLayout();
    for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
        line.setLineWidth(width);
        line.setPosition({0, height});
        height += std::floor(line.height());
    }
    layout.endLayout();
    return height;
}

} // namespace

VerdictLine::VerdictLine(const char* objectName) {
    nameWidget(*this, objectName, tr("Verdict"));
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    setFixedHeight(std::max(2 * fontMetrics().height() + 2, 36));
}

void VerdictLine::setSentence(const QString& lead, const QString& rest) {
    if (lead != lead_ || rest != rest_) {
        lead_ = lead;
        rest_ = rest;
        setAccessibleDescription((lead + ' ' + rest).trimmed());
        setToolTip(plainTip(accessibleDescription()));
        update();
    }
}

void VerdictLine::paintEvent(QPaintEvent* /*event*/) {
    QTextLayout layout;
    double used = 0;
    // Smaller type comes first where room is short, and then the lead alone. The tooltip has it all.
    for (const auto& [scale, rest] : {std::pair(1.0, rest_), {0.86, rest_}, {0.86, QString()}}) {
        used = layOutSentence(layout, lead_, rest, scaledFont(scale), width());
        if (used <= height()) {
            break;
        }
    }
    QPainter painter(this);
    painter.setPen(theme().text);
    layout.draw(&painter, {0, std::round((height() - used) / 2)});
}

} // namespace turboscope
