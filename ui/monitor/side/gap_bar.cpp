#include "monitor/side/gap_bar.h"

#include "base/lists.h"
#include "base/quantities.h"
#include "state/qt_text.h"
#include "style/painting.h"
#include "style/theme.h"
#include "style/widgets.h"

#include <QPainter>

namespace turboscope {

GapBar::GapBar() {
    nameWidget(*this, "gapBar", tr("The gap to the highest clock, by cause"));
}

void GapBar::display(const Explanation& explanation) {
    shares_ = explanation.gapShares();
    from_ = qs(formatClock(explanation.clockMhz));
    to_ = qs(std::string(explanation.top.name) + ' ' + formatClock(explanation.gapEndMhz));
    QStringList spoken;
    for (const GapShare& share : shares_) {
        spoken << sentence(share.subject + ": " + formatClockGap(share.mhz));
    }
    setAccessibleDescription(spoken.join(", "));
    setFixedHeight(qRound(TextPen(smallFont()).lineHeight() * (2.4 + static_cast<double>(shares_.size()))));
    setVisible(!shares_.empty());
    update();
}

void GapBar::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const TextPen pen(smallFont());
    const double line = pen.lineHeight();
    pen.write(painter, {0, line / 2}, from_, theme().muted);
    pen.write(painter, {1.0 * width(), line / 2}, to_, theme().muted, Qt::AlignRight);
    const double gapMhz = totalOf(shares_, &GapShare::mhz);
    double left = 0;
    for (std::size_t i = 0; i < shares_.size(); ++i) {
        const QColor colour =
            mix(shares_[i].cause == unknownCause || shares_[i].cause == "active-cores" ? theme().muted : theme().fault,
                theme().surface, std::min(0.22 * static_cast<double>(i), 0.66));
        const double length = width() * shares_[i].mhz / gapMhz;
        paintRounded(painter, QRectF(std::exchange(left, left + length), line + 2, std::max(length - 2, 1.0), 10),
                     colour, 2);
        const double y = line * (2.6 + static_cast<double>(i));
        const QString cost = qs(formatClockGap(shares_[i].mhz));
        paintRounded(painter, QRectF(0, y - 4, 8, 8), colour, 2);
        pen.write(painter, {14, y}, pen.shortened(sentence(shares_[i].subject), width() - 20 - pen.width(cost)),
                  theme().text);
        pen.write(painter, {1.0 * width(), y}, cost, theme().text, Qt::AlignRight);
    }
}

} // namespace turboscope
