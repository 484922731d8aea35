#include "picture/band.h"

#include <QPainter>

namespace turboscope {
namespace {

void paintRun(QPainter& painter, QPolygonF points, const QPen& pen, const QColor& fill, double bottom) {
    if (points.isEmpty()) {
        return;
    }
    // Stroking one long jumpy path takes Qt many times as long as its segments, one by one.
    QList<QLineF> segments;
    for (qsizetype i = 1; i < points.size(); ++i) {
        segments.emplace_back(points[i - 1], points[i]);
    }
    if (fill.alpha() > 0) {
        points << QPointF(points.back().x(), bottom) << QPointF(points.front().x(), bottom);
        painter.setRenderHint(QPainter::Antialiasing, false);
        painter.setPen(Qt::NoPen);
        painter.setBrush(fill);
        painter.drawPolygon(points);
    }
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(pen);
    painter.drawLines(segments);
    painter.setRenderHint(QPainter::Antialiasing, false);
}

} // namespace

void paintSeries(QPainter& painter, const PictureData& data, const TimeAxis& axis, std::size_t first,
                 const std::function<double(const Column&)>& yOf, const QPen& pen, const QColor& fill, double bottom) {
    QPolygonF run;
    const auto xOf = [&](double timeS) {
        return std::clamp<double>(axis.xOf(timeS), axis.left - 1e4, axis.right + 1e4);
    };
    const auto endRun = [&](std::size_t last) {
        if (!run.isEmpty()) {
            run << QPointF(xOf(data.columns[last]->span.toS), run.back().y());
            paintRun(painter, std::exchange(run, {}), pen, fill, bottom);
        }
    };
    for (std::size_t i = first; i < data.columns.size(); ++i) {
        const double y = yOf(*data.columns[i]);
        if (!known(y) || !data.joinsPrevious(i)) {
            endRun(i - 1);
        }
        if (known(y)) {
            if (run.isEmpty()) {
                run << QPointF(xOf(data.leftEdgeS(i)), y);
            }
            run << QPointF(xOf(data.columns[i]->middleS()), y);
        }
    }
    endRun(data.columns.size() - 1);
}

void paintDashedLevel(QPainter& painter, double left, double right, double y, const QColor& colour) {
    QPen pen(colour, 1);
    pen.setDashPattern({3, 4});
    pen.setCapStyle(Qt::FlatCap);
    painter.setPen(pen);
    painter.drawLine(QLineF(left, std::floor(y) + 0.5, right, std::floor(y) + 0.5));
}

} // namespace turboscope
