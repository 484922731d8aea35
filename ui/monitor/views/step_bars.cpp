#include "monitor/views/step_bars.h"

#include "state/qt_text.h"
#include "style/theme.h"

#include <QPainter>

namespace turboscope {

StepBars::StepBars() {
    setAccessibleName(tr("Time at each clock, while busy"));
    setToolTip(plainTip(tr("How the busy time of the selected cores in view divides among the turbo steps. Each "
                           "interval counts at its mean clock.")));
    setMinimumHeight(5 * fontMetrics().height() + 36);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::MinimumExpanding);
}

void StepBars::display(std::vector<StepShare> shares) {
    shares_ = std::move(shares);
    update();
}

void StepBars::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), theme().surface);
    painter.setFont(scaledFont(0.9, true));
    painter.setPen(theme().text);
    painter.drawText(rect().adjusted(10, 5, 0, 0), Qt::AlignLeft, accessibleName());

    painter.setFont(scaledFont(0.9));
    const QFontMetrics metrics = painter.fontMetrics();
    const int pitch = metrics.height() + 3;
    int top = pitch + 12;
    // Where not all fit, the smallest go.
    std::vector<StepShare> shown = shares_;
    while (static_cast<int>(shown.size()) > std::max((height() - top - 4) / pitch, 0)) {
        shown.erase(std::ranges::min_element(shown, {}, &StepShare::pct));
    }
    int nameWidth = 0;
    for (const StepShare& share : shown) {
        nameWidth = std::max(nameWidth, metrics.horizontalAdvance(qs(share.name)));
    }
    for (const StepShare& share : shown) {
        const QRect row(10, std::exchange(top, top + pitch), width() - 20, metrics.height());
        const QRect track = row.adjusted(nameWidth + 8, 3, -metrics.horizontalAdvance("100%") - 6, -3);
        painter.fillRect(track, withAlpha(theme().raised, 0.6));
        painter.fillRect(QRectF(track.x(), track.y(), std::max(track.width() * share.pct / 100, 1.0), track.height()),
                         theme().accent);
        painter.setPen(theme().text);
        painter.drawText(QRect(row.topLeft(), QSize(nameWidth, row.height())), Qt::AlignRight, qs(share.name));
        painter.setPen(theme().muted);
        painter.drawText(row, Qt::AlignRight, share.pct < 0.5 ? "<1%" : QString::number(qRound(share.pct)) + '%');
    }
}

} // namespace turboscope
