#include "report/checkup/line_plot.h"

#include "base/lists.h"
#include "style/theme.h"

#include <QPainter>

#include <array>

namespace turboscope {
namespace {

double shareAlong(const PlotAxis& axis, double value) {
    return known(value) ? std::clamp((value - axis.low) / (axis.high - axis.low), 0.0, 1.0) : missing;
}

bool isKnownPoint(QPointF point) {
    return known(point.x()) && known(point.y());
}

/// With further points, so that none is more than a few pixels from the next.
QPolygonF filledIn(const QPolygonF& points) {
    QPolygonF filled = points.first(1);
    for (qsizetype i = 1; i < points.size(); ++i) {
        const QLineF segment(points[i - 1], points[i]);
        const int pieces = 1 + static_cast<int>(segment.length() / 4);
        for (int piece = 1; piece <= pieces; ++piece) {
            filled << segment.pointAt(1.0 * piece / pieces);
        }
    }
    return filled;
}

QColor inkOf(const PlotLine& line) {
    return mix(theme().surface, line.colour, line.strength);
}

/// Paints one panel, and remembers what it has covered.
class PanelPainter {
public:
    PanelPainter(QPainter& painter, const TextPen& pen, const QRectF& frame, const PlotAxis& x, const PlotPanel& panel)
        : painter_(painter), pen_(pen), frame_(frame), x_(x), panel_(panel) {}

    void paint() {
        paintGrid();
        for (const PlotNote& note : panel_.notes) {
            paintMark(note);
        }
        for (const PlotLine& line : panel_.lines) {
            paintLine(line);
        }
        for (const PlotNote& note : panel_.notes) {
            write(note.text, note.colour, placesAround(note), note.mark != NoteMark::None);
        }
        for (const PlotLine& line : panel_.lines) {
            if (!line.name.isEmpty()) {
                write(line.name, line.colour, placesAlong(line), true);
            }
        }
    }

private:
    using Places = std::vector<QRectF>;

    [[nodiscard]] QPointF toPixels(QPointF point) const {
        return {frame_.left() + shareAlong(x_, point.x()) * frame_.width(),
                frame_.bottom() - shareAlong(panel_.y, point.y()) * frame_.height()};
    }

    /// The stretches between unknown values, in pixels.
    [[nodiscard]] std::vector<QPolygonF> stretchesOf(const PlotLine& line) const {
        std::vector<QPolygonF> stretches(1);
        for (const QPointF point : line.points) {
            if (isKnownPoint(point)) {
                stretches.back() << toPixels(point);
            } else {
                stretches.emplace_back();
            }
        }
        std::erase(stretches, QPolygonF());
        return stretches;
    }

    void paintGrid() {
        for (const PlotTick& tick : panel_.y.ticks) {
            const double y = std::round(toPixels({x_.low, tick.value}).y());
            painter_.fillRect(QRectF(frame_.left(), y, frame_.width(), 1), theme().grid);
            pen_.write(painter_, {frame_.left() - 8, y}, tick.label, theme().muted, Qt::AlignRight);
        }
    }

    void paintMark(const PlotNote& note) {
        const QPointF at = toPixels(note.at);
        if (!isKnownPoint(at)) {
            return;
        }
        painter_.setBrush(Qt::NoBrush);
        if (note.mark == NoteMark::Moment) {
            painter_.setPen(QPen(withAlpha(note.colour, 0.4), 1, Qt::DotLine));
            painter_.drawLine(at, QPointF(at.x(), frame_.bottom()));
        } else if (note.mark == NoteMark::Ring) {
            painter_.setPen(QPen(note.colour, 1.2));
            painter_.drawEllipse(at, 7, 7);
            cover(at, 7);
        }
    }

    void paintLine(const PlotLine& line) {
        for (const QPolygonF& stretch : stretchesOf(line)) {
            if (line.style != Qt::NoPen) {
                QPen pen(inkOf(line), line.width, line.style, Qt::FlatCap, Qt::RoundJoin);
                if (line.style == Qt::DashLine) {
                    pen.setDashPattern({5 / line.width, 4 / line.width});
                }
                painter_.setPen(pen);
                painter_.drawPolyline(stretch);
                for (const QPointF point : filledIn(stretch)) {
                    cover(point, 0.7 + line.width / 2);
                }
            }
            if (line.dots != PlotDots::None || stretch.size() == 1) {
                paintDots(line, stretch);
            }
        }
    }

    void paintDots(const PlotLine& line, const QPolygonF& points) {
        const double radius = line.dots == PlotDots::None ? line.width / 2 : 1.9 + 0.8 * line.width;
        painter_.setPen(QPen(inkOf(line), 1.4));
        painter_.setBrush(line.dots == PlotDots::Hollow ? theme().surface : inkOf(line));
        for (const QPointF point : points) {
            painter_.drawEllipse(point, radius, radius);
            cover(point, radius + 1);
        }
    }

    void cover(QPointF centre, double radius) {
        ink_.emplace_back(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius);
    }

    /// A label's box on one side of a point, where each of `side`'s numbers is -1, 0 or 1. It is kept within the frame.
    [[nodiscard]] QRectF boxBeside(QPointF point, QPoint side, double distance, const QString& text) const {
        QRectF box(0, 0, pen_.width(text) + 4, pen_.pitch() + 1);
        box.moveCenter(point +
                       QPointF(side.x() * (box.width() / 2 + distance), side.y() * (box.height() / 2 + distance)));
        box.moveRight(std::min(box.right(), frame_.right()));
        box.moveLeft(std::max(box.left(), frame_.left()));
        return box;
    }

    [[nodiscard]] Places placesAround(const PlotNote& note) const {
        const std::vector<QPoint> sides =
            note.mark == NoteMark::None
                ? std::vector<QPoint>{{0, -1}, {0, 1}}
                : std::vector<QPoint>{{1, 0}, {1, -1}, {1, 1}, {0, -1}, {-1, -1}, {-1, 0}, {-1, 1}, {0, 1}};
        const int farthest = note.mark == NoteMark::None ? 8 : 50;
        Places places;
        for (int distance = 8; distance <= farthest && isKnownPoint(note.at); distance += 7) {
            for (const QPoint side : sides) {
                places.push_back(boxBeside(toPixels(note.at), side, distance, note.text));
            }
        }
        return places;
    }

    /// From the line's end back to its start, and then again farther from it.
    [[nodiscard]] Places placesAlong(const PlotLine& line) const {
        QPolygonF spots;
        for (const QPolygonF& stretch : stretchesOf(line)) {
            spots << (line.style == Qt::NoPen ? stretch : filledIn(stretch));
        }
        std::ranges::reverse(spots);
        // Lines often begin together, and part only later.
        const double fromX = spots.empty() ? 0 : 0.55 * spots.front().x() + 0.45 * spots.back().x();
        spots.removeIf([&](QPointF spot) { return spot.x() < fromX - 1; });
        spots.erase(std::unique(spots.begin(), spots.end(),
                                [](QPointF kept, QPointF next) { return std::abs(kept.x() - next.x()) < 14; }),
                    spots.end());
        const int preferred = line.nameBelow ? 1 : -1;
        Places places;
        for (const double distance : {3.0, 7.0, 12.0, 19.0}) {
            for (const QPointF spot : spots) {
                for (const int side : {preferred, -preferred}) {
                    places.push_back(boxBeside(spot, {0, side}, distance + line.width / 2, line.name));
                }
            }
        }
        return places;
    }

    /// In the first free place. A label that is `needed` may cover a line if it must, but never other text.
    void write(const QString& text, const QColor& colour, Places places, bool needed) {
        const auto touches = [](const Places& taken, const QRectF& box) {
            return std::ranges::count_if(taken, [&](const QRectF& other) { return other.intersects(box); });
        };
        const QRectF bounds = frame_.adjusted(-1, -pen_.pitch(), 1, 0);
        std::erase_if(places, [&](const QRectF& box) { return !bounds.contains(box) || touches(labels_, box) > 0; });
        const auto inkUnder = [&](const QRectF& box) { return touches(ink_, box); };
        auto best = std::ranges::find(places, 0, inkUnder);
        if (best == places.end() && needed) {
            const auto covered = mapped(places, inkUnder);
            best = places.begin() + (std::ranges::min_element(covered) - covered.begin());
        }
        if (best == places.end()) {
            return;
        }
        const QRectF box = *best;
        painter_.fillRect(box, withAlpha(theme().surface, 0.85));
        pen_.write(painter_, box.center(), text, colour, Qt::AlignHCenter);
        labels_.push_back(box.adjusted(-4, 0, 4, 0));
    }

    QPainter& painter_;
    const TextPen& pen_;
    QRectF frame_;
    const PlotAxis& x_;
    const PlotPanel& panel_;
    Places ink_;
    Places labels_;
};

/// `row` is as wide as the frame. The last label is always written, since it may be the one with the unit.
void writeBottomLabels(QPainter& painter, const TextPen& pen, const PlotAxis& axis, const QRectF& row) {
    const auto boxOf = [&](const PlotTick& tick) {
        QRectF box(0, 0, pen.width(tick.label) + 10, 1);
        box.moveCenter({row.left() + shareAlong(axis, tick.value) * row.width(), row.center().y()});
        box.moveRight(std::min(box.right(), row.right() + 14));
        return box;
    };
    const std::vector<QRectF> boxes = mapped(axis.ticks, boxOf);
    const auto crowded = [&](std::size_t stride) {
        for (std::size_t i = stride; i + 1 < boxes.size(); i += stride) {
            if (boxes[i].intersects(boxes[i - stride])) {
                return true;
            }
        }
        return false;
    };
    std::size_t stride = 1;
    while (crowded(stride)) {
        ++stride;
    }
    for (std::size_t i = 0; i < boxes.size(); ++i) {
        if (i + 1 == boxes.size() || (i % stride == 0 && !boxes[i].intersects(boxes.back()))) {
            pen.write(painter, boxes[i].center(), axis.ticks[i].label, theme().muted, Qt::AlignHCenter);
        }
    }
}

} // namespace

PlotAxis roundAxis(double low, double high, int steps, const std::function<QString(double value)>& labelOf) {
    constexpr double largest = 1e9; // A file may hold any number.
    low = std::clamp(knownOr(low, 0), 0.0, largest);
    high = std::max(std::min(knownOr(high, 0), largest), low * 1.01 + 0.01);
    const double least = (high - low) / steps;
    const double decade = std::pow(10, std::floor(std::log10(least)));
    constexpr std::array factors{1.0, 2.0, 5.0, 10.0, 20.0};
    const double step = decade * *std::ranges::lower_bound(factors, least / decade);
    PlotAxis axis{step * std::floor(low / step + 1e-6), step * std::ceil(high / step - 1e-6)};
    for (int i = 0; i <= qRound((axis.high - axis.low) / step); ++i) {
        const double value = axis.low + i * step;
        axis.ticks.push_back({value, value == 0 ? "0" : labelOf(value)});
    }
    return axis;
}

void LinePlot::paint(QPainter& painter, const QRectF& area, double scale) const {
    const TextPen pen(smallFont(false, scale));
    const auto widestLabel = [&](const PlotPanel& panel) {
        return maxOf(
            panel.y.ticks, [&](const PlotTick& tick) { return pen.width(tick.label); }, 0);
    };
    const double left = std::round(area.left() + maxOf(strips, widestLabel, widestLabel(main)) + 8);
    const double bottom = std::round(area.bottom() - pen.lineHeight() - 7);
    const double stripPitch = std::round(stripHeight * scale);
    QRectF frame(QPointF(left, area.top() + pen.pitch()),
                 QPointF(area.right() - 6, bottom - stripPitch * static_cast<double>(strips.size())));
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    PanelPainter(painter, pen, frame, x, main).paint();
    for (const PlotPanel& strip : strips) {
        frame = QRectF(QPointF(left, frame.bottom() + pen.lineHeight() + 4),
                       QPointF(frame.right(), frame.bottom() + stripPitch));
        PanelPainter(painter, pen, frame, x, strip).paint();
    }
    writeBottomLabels(painter, pen, x, QRectF(left, bottom + 7, frame.width(), pen.lineHeight()));
    painter.restore();
}

} // namespace turboscope
