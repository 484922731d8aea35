#pragma once

#include <QColor>
#include <QFont>
#include <QFontMetricsF>
#include <QStringList>

class QPainter;

// What every widget that paints itself shares.
namespace turboscope {

/// Between cards, and around them.
inline constexpr int cardGap = 8;
/// From a card's edge to its content.
inline constexpr int cardPadding = 13;

void paintRounded(QPainter& painter, const QRectF& area, const QColor& colour, double radius);
/// A card on the window's ground. It covers every pixel of the area.
void paintCard(QPainter& painter, const QRect& area);

/// Writes single lines in one font.
class TextPen {
public:
    explicit TextPen(const QFont& font);

    [[nodiscard]] double width(const QString& text) const { return metrics_.horizontalAdvance(text); }
    /// From one line to the next, where lines stand as close as they can be read.
    [[nodiscard]] double pitch() const { return std::ceil(1.36 * capHeight_); }
    [[nodiscard]] double lineHeight() const { return std::ceil(1.9 * capHeight_); }
    /// The first of the wordings that is no wider than `room`, else nothing.
    [[nodiscard]] QString fitting(const QStringList& wordings, double room) const;
    [[nodiscard]] QString shortened(const QString& text, double room) const;

    /// `anchor` is at the middle of the capitals' height, and at the text's left, right or centre.
    void write(QPainter& painter, QPointF anchor, const QString& text, const QColor& colour,
               Qt::Alignment side = Qt::AlignLeft) const;

private:
    QFont font_;
    QFontMetricsF metrics_;
    double capHeight_;
};

/// How much larger type may be in a part that has `room` pixels, where it is laid out for `usual`.
double typeScaleFor(int room, int usual);

/// The pens of a chart or a card, made once for each frame.
struct Pens {
    explicit Pens(double scale = 1);

    /// A card's title, with the first caption that fits before `right`. Returns where the text ends.
    double writeHeading(QPainter& painter, QPointF anchor, const QString& title, const QStringList& captions,
                        double right) const;

    TextPen heading;
    TextPen small;
    TextPen smallBold;
};

} // namespace turboscope
