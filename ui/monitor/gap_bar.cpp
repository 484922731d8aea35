#include "monitor/gap_bar.h"

#include "base/quantities.h"
#include "state/qt_text.h"
#include "style/theme.h"

#include <QPainter>

namespace turboscope {
namespace {

constexpr int gapBarHeight = 14;

QString describeShare(const GapShare& share) {
    return QString("%1: %2 MHz").arg(sentence(share.subject)).arg(qRound(share.mhz));
}

} // namespace

GapBar::GapBar() {
    setObjectName("gapBar");
    setAccessibleName("The gap to the highest clock, by cause");
    setFixedHeight(3 * QFontMetrics(scaledFont(0.9)).height() + gapBarHeight + 8);
}

void GapBar::display(const Explanation& explanation) {
    shares_ = explanation.gapShares();
    clockMhz_ = explanation.clockMhz;
    gapMhz_ = explanation.gapMhz;
    topMhz_ = explanation.gapEndMhz;
    topName_ = qs(explanation.top.name);
    if (explanation.activity != Activity::Busy) {
        absence_ = "The gap to " + topName_ + " shows while a core is busy.";
    } else if (gapMhz_ == 0) {
        absence_ = "There is no gap to " + topName_ + '.';
    } else {
        absence_ = "To see the gap, enter the CPU's rated clock.";
    }
    QStringList spoken;
    std::transform(shares_.begin(), shares_.end(), std::back_inserter(spoken), describeShare);
    setAccessibleDescription(shares_.empty() ? absence_ : spoken.join(", "));
    update();
}

void GapBar::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setFont(scaledFont(0.9));
    painter.setPen(theme().muted);
    if (shares_.empty()) {
        painter.drawText(rect(), Qt::AlignVCenter | Qt::TextWordWrap, absence_);
        return;
    }
    const QFontMetrics metrics = painter.fontMetrics();
    painter.drawText(rect(), Qt::AlignLeft, tr("Now %1").arg(qs(formatClock(clockMhz_))));
    painter.drawText(rect(), Qt::AlignRight, sentence(topName_.toStdString() + ' ' + formatClock(topMhz_)));
    const int top = metrics.height() + 2;
    double left = 0;
    QPoint key(0, top + gapBarHeight + 4 + metrics.ascent());
    painter.setPen(theme().text);
    for (std::size_t i = 0; i < shares_.size(); ++i) {
        const QColor colour =
            shares_[i].cause == unknownCause ? mix(theme().surface, theme().muted, 0.45) : theme().series(i + 1);
        const double length = width() * shares_[i].mhz / gapMhz_;
        painter.fillRect(QRectF(std::exchange(left, left + length), top, std::max(length - 2, 1.0), gapBarHeight),
                         colour);
        const QString text = describeShare(shares_[i]);
        if (key.x() > 0 && key.x() + 12 + metrics.horizontalAdvance(text) > width()) {
            key = {0, key.y() + metrics.height()};
        }
        painter.fillRect(key.x(), key.y() - metrics.ascent() / 2 - 3, 8, 8, colour);
        painter.drawText(key + QPoint(12, 0), text);
        key.rx() += metrics.horizontalAdvance(text) + 28;
    }
}

} // namespace turboscope
