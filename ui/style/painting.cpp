#include "style/painting.h"

#include "style/theme.h"

#include <QPainter>

namespace turboscope {

void paintRounded(QPainter& painter, const QRectF& area, const QColor& colour, double radius) {
    const bool wasSmooth = painter.testRenderHint(QPainter::Antialiasing);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    painter.drawRoundedRect(area, radius, radius);
    painter.setRenderHint(QPainter::Antialiasing, wasSmooth);
}

void paintCard(QPainter& painter, const QRect& area) {
    constexpr int radius = 8;
    // Only the two ends are curved, and a plain fill of the rest is many times cheaper.
    for (const int top : {area.top(), area.bottom() + 1 - 2 * radius}) {
        const QRect end(area.left(), top, area.width(), 2 * radius);
        painter.fillRect(end, theme().window);
        paintRounded(painter, end, theme().surface, radius);
    }
    painter.fillRect(area.adjusted(0, radius, 0, -radius), theme().surface);
}

TextPen::TextPen(const QFont& font) : font_(font), metrics_(font), capHeight_(metrics_.capHeight()) {}

QString TextPen::fitting(const QStringList& wordings, double room) const {
    const auto found = std::ranges::find_if(wordings, [&](const QString& text) { return width(text) <= room; });
    return found == wordings.end() ? QString() : *found;
}

QString TextPen::shortened(const QString& text, double room) const {
    return metrics_.elidedText(text, Qt::ElideRight, room);
}

void TextPen::write(QPainter& painter, QPointF anchor, const QString& text, const QColor& colour,
                    Qt::Alignment side) const {
    if (text.isEmpty()) {
        return;
    }
    if (side != Qt::AlignLeft) {
        anchor.rx() -= width(text) * (side == Qt::AlignRight ? 1 : 0.5);
    }
    painter.setFont(font_);
    painter.setPen(colour);
    painter.drawText(QPointF(std::round(anchor.x()), std::round(anchor.y() + capHeight_ / 2)), text);
}

double typeScaleFor(int room, int usual) {
    // In whole tenths, so that resizing a window does not go through a font for every pixel.
    return std::clamp(std::floor(5.0 * (room - usual) / usual) / 10, 0.0, 0.3) + 1;
}

Pens::Pens(double scale)
    : heading(scaledFont(scale, true)), small(smallFont(false, scale)), smallBold(smallFont(true, scale)) {}

double Pens::writeHeading(QPainter& painter, QPointF anchor, const QString& title, const QStringList& captions,
                          double right) const {
    heading.write(painter, anchor, title, theme().text);
    const double left = anchor.x() + heading.width(title) + 10;
    const QString caption = small.fitting(captions, right - left);
    small.write(painter, {left, anchor.y() + 0.5}, caption, theme().muted);
    return left + small.width(caption);
}

} // namespace turboscope
