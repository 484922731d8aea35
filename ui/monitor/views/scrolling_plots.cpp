#include "monitor/views/scrolling_plots.h"

#include "style/theme.h"

#include <QPainter>

namespace turboscope {
namespace {

QRect inDevicePixels(const QRect& area, double ratio) {
    return {QPoint(qRound(area.left() * ratio), qRound(area.top() * ratio)),
            QPoint(qRound((area.right() + 1) * ratio) - 1, qRound((area.bottom() + 1) * ratio) - 1)};
}

} // namespace

std::size_t ScrollingPlots::firstNewColumn(const PictureData& data) const {
    const auto drawn = data.columns.empty() ? columns_.end() : std::ranges::find(columns_, data.columns.front());
    if (drawn == columns_.end()) {
        return 0;
    }
    return std::mismatch(data.columns.begin(), data.columns.end(), drawn, columns_.end()).first - data.columns.begin();
}

void ScrollingPlots::redrawFrom(const Picture& picture, std::size_t column, double x) {
    const QRect device = inDevicePixels(look_.plots, look_.pixelRatio);
    const int left = std::max(static_cast<int>(x * look_.pixelRatio) - device.left(), 0);
    QPainter painter(&pixels_);
    painter.setClipRect(pixels_.rect().adjusted(left, 0, 0, 0));
    painter.fillRect(pixels_.rect(), theme().surface);
    painter.translate(-device.topLeft());
    painter.scale(look_.pixelRatio, look_.pixelRatio);
    picture.paintData(painter, column);
}

void ScrollingPlots::paint(QPainter& painter, const Picture& picture, const PictureData& data) {
    const Picture::Look look = picture.look();
    const TimeAxis& axis = picture.axis();
    const QRect device = inDevicePixels(look.plots, look.pixelRatio);
    if (!device.isValid()) {
        return;
    }
    const double endS = axis.timeAt(axis.right);
    const std::size_t firstNew = look == look_ && endS >= endS_ ? firstNewColumn(data) : 0;
    look_ = look;
    if (firstNew == 0) {
        pixels_ = pixels_.size() == device.size() ? std::move(pixels_) : QPixmap(device.size());
        redrawFrom(picture, 0, axis.left);
    } else if (endS > endS_ || firstNew < data.columns.size()) {
        pixels_.scroll(-qRound((endS - endS_) * look.pixelsPerS * look.pixelRatio), 0, pixels_.rect());
        // A new column can turn the dots before it into a line, whose stroke reaches further back.
        const std::size_t changed = firstNew - std::min(firstNew, ClockBand::samplesInLine);
        const double x = std::min(axis.xOf(data.leftEdgeS(changed)), axis.xOf(endS_)) - 3;
        std::size_t first = changed;
        while (first > 0 && axis.xOf(data.columns[first]->span.toS) > x - 3) {
            --first;
        }
        redrawFrom(picture, first, x);
    }
    columns_ = data.columns;
    endS_ = endS;
    painter.drawPixmap(QRectF(QPointF(device.topLeft()) / look.pixelRatio, QSizeF(device.size()) / look.pixelRatio),
                       pixels_, pixels_.rect());
}

} // namespace turboscope
