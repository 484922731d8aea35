#include "base/quantities.h"
#include "charts/lane_chart.h"
#include "samples/active_cores.h"
#include "state/qt_text.h"
#include "style/theme.h"

#include <QPainter>

namespace turboscope {
namespace {

/// Leaves room for the line's own width at both ends.
double yOfClock(double mhz, double lowMhz, double highMhz, const QRectF& box) {
    return std::round(box.bottom() - 2 - (mhz - lowMhz) / (highMhz - lowMhz) * (box.height() - 5));
}

/// Warm at every clock, so that a busy core stands out from the blues of sleep.
QColor busyColour(double fraction) {
    return fraction < 0.5 ? mix(QColor(0xD03A2F), QColor(0xF5862E), 2 * fraction)
                          : mix(QColor(0xF5862E), QColor(0xFAD02C), 2 * fraction - 1);
}

QRgb blend(QRgb from, QRgb to, int pct) {
    const auto channel = [&](int a, int b) { return a + (b - a) * pct / 100; };
    return qRgb(channel(qRed(from), qRed(to)), channel(qGreen(from), qGreen(to)), channel(qBlue(from), qBlue(to)));
}

/// Gives each colour the pixels between its edges. Neighbours of one colour are filled in one go.
void fillHeatLine(std::span<QRgb> line, std::span<const QRgb> colours, std::span<const std::pair<int, int>> edges,
                  QRgb blank) {
    int done = 0;
    for (std::size_t x = 0; x < colours.size(); ++x) {
        const int left = std::max(edges[x].first, done);
        while (x + 1 < colours.size() && colours[x + 1] == colours[x] && edges[x + 1].first == edges[x].second) {
            ++x;
        }
        std::fill(line.begin() + done, line.begin() + left, blank);
        done = std::max(edges[x].second, left);
        std::fill(line.begin() + left, line.begin() + done, colours[x]);
    }
    std::fill(line.begin() + done, line.end(), blank);
}

} // namespace

/// Neighbouring intervals that look the same are drawn as one, which keeps a frame cheap and an SVG small.
void LaneChart::drawResidency(QPainter& painter, std::size_t lane, const QRectF& box) const {
    using Tops = std::array<int, maxIdleStates + 2>;
    const auto topsOf = [&](const LaneCell& cell) {
        Tops tops{};
        double pct = 0;
        for (std::size_t i = 0; i < tops.size(); ++i) {
            pct = std::min(pct + cell.pct[i], 100.0);
            tops[i] = qRound(pct * box.height() / 100);
        }
        return tops;
    };
    const auto& columns = shown().columns;
    for (std::size_t first = 0, end = 1; first < columns.size(); first = end++) {
        const LaneCell& cell = columns[first]->lanes[lane];
        const Tops tops = topsOf(cell);
        while (end < columns.size() && shown().joinsPrevious(end) &&
               columns[end]->lanes[lane].reached == cell.reached && topsOf(columns[end]->lanes[lane]) == tops) {
            ++end;
        }
        const double left = std::max(std::round(xOf(shown().leftEdgeS(first))), box.left());
        const double right = std::min(std::round(xOf(columns[end - 1]->toS)), box.right());
        const auto& colours = layersOf(cell).colours;
        for (std::size_t i = 0; i < colours.size() && right > left; ++i) {
            if (const int height = tops[i] - (i == 0 ? 0 : tops[i - 1]); height > 0) {
                painter.fillRect(QRectF(left, box.bottom() - tops[i], right - left, height), colours[i]);
            }
        }
    }
}

/// A clock that rests on little busy time is drawn faint, and only while it lies within the lane's scale.
void LaneChart::drawClock(QPainter& painter, std::size_t lane, const QRectF& box, const QColor& colour) const {
    const ClockRange& range = ranges_[shown().lanes[lane].kind];
    double lastY = missing;
    for (std::size_t i = 0; i < shown().columns.size(); ++i) {
        const LaneCell& cell = shown().columns[i]->lanes[lane];
        const double left = std::max(std::round(xOf(shown().leftEdgeS(i))), box.left());
        const double right = std::min(std::round(xOf(shown().columns[i]->toS)), box.right());
        const double y = yOfClock(cell.mhz, range.lowMhz, range.highMhz, box);
        const bool drawn = y >= box.top() && y < box.bottom() && right >= left;
        const bool solid = drawn && !(cell.busyPct < workingFromPct);
        if (solid) {
            painter.fillRect(QRectF(left, y - 1, right - left, 2), colour);
        } else if (drawn) {
            painter.fillRect(QRectF(left, y, right - left, 1), withAlpha(colour, 0.45));
        }
        if (solid && shown().joinsPrevious(i) && known(lastY) && y != lastY) {
            painter.fillRect(QRectF(left - 1, std::min(y, lastY) - 1, 2, std::abs(y - lastY) + 2), colour);
        }
        lastY = solid ? y : missing;
    }
}

void LaneChart::drawLevels(QPainter& painter, const Lane& lane, const QRectF& box) const {
    const QFontMetrics metrics = painter.fontMetrics();
    const ClockRange& range = ranges_[lane.kind];
    const double half = metrics.height() / 2.0;
    std::vector<double> lines;
    std::vector<double> labels;
    for (const Level& level : levels_[lane.group]) {
        const double y = yOfClock(level.mhz, range.lowMhz, range.highMhz, box);
        const auto isClear = [](const std::vector<double>& taken, double at, double distance) {
            return std::ranges::none_of(taken, [&](double other) { return std::abs(other - at) < distance; });
        };
        if (isClear(lines, y, 4)) {
            lines.push_back(y);
            painter.fillRect(QRectF(box.left(), y, box.width() + 4, 1), theme().grid);
        }
        if (const double middle = std::max(y, box.top() + half - 2); isClear(labels, middle, metrics.height())) {
            labels.push_back(middle);
            painter.setPen(level.mhz == shown().groupCeilingsMhz[lane.group] ? theme().text : theme().muted);
            painter.drawText(QPointF(box.right() + 8, middle + metrics.capHeight() / 2.0), level.label);
        }
    }
}

std::vector<std::pair<int, int>> LaneChart::columnEdges() const {
    const auto pixelOf = [this, box = area()](double timeS) {
        return static_cast<int>(std::clamp<double>(std::round(xOf(timeS)) - box.left(), 0, box.width()));
    };
    std::vector<std::pair<int, int>> edges(shown().columns.size());
    for (std::size_t x = 0; x < edges.size(); ++x) {
        edges[x] = {pixelOf(shown().leftEdgeS(x)), pixelOf(shown().columns[x]->toS)};
    }
    return edges;
}

/// Each pixel has the colour of the core's longest sleep, which gives way to that of its clock as it gets busier.
void LaneChart::drawHeatMap(QPainter& painter, std::span<const Row> rows) const {
    std::array<QRgb, 64> heat{};
    for (std::size_t i = 0; i < heat.size(); ++i) {
        heat[i] = busyColour(static_cast<double>(i) / (heat.size() - 1)).rgb();
    }
    std::array<QRgb, 2 * HeatCell::sharesInList> sleep{};
    for (std::size_t list = 0; list < layers_.size(); ++list) {
        std::ranges::transform(layers_[list].colours, &sleep[list * HeatCell::sharesInList],
                               [](const QColor& colour) { return colour.rgb(); });
    }
    const double top = trackOf(rows.front()).top();
    const int height = std::max(static_cast<int>(trackOf(rows.back()).bottom() - top), 1);
    const auto& columns = shown().columns;
    const QRect box = area();
    if (box.width() <= 0) {
        return;
    }
    const auto edges = columnEdges();
    const double stepsPerMhz = (heat.size() - 1) / (heatRange_.highMhz - heatRange_.lowMhz);
    const QRgb blank = theme().surface.rgb();
    const auto colourOf = [&](HeatCell cell) {
        if (cell.busyPct <= 0) {
            return cell.busyPct < 0 ? blank : sleep[cell.sleep];
        }
        const int step = std::clamp(static_cast<int>((cell.mhz - heatRange_.lowMhz) * stepsPerMhz), 0, 63);
        return blend(sleep[cell.sleep], cell.mhz > 0 ? heat[step] : sleep[0], cell.busyPct);
    };
    // Unscaled and a band at a time, so that the pixels are copied from the cache. A page gets them in one piece.
    QImage band(box.width(), view() != nullptr ? 16 : height, QImage::Format_RGB32);
    std::vector<QRgb> colours(columns.size());
    for (int y = 0; y < height; ++y) {
        const std::size_t first = rows.size() * y / height;
        const std::size_t end = rows.size() * (y + 1) / height;
        for (std::size_t x = 0; x < columns.size(); ++x) {
            // Where lanes share a pixel, the busiest shows, so that a lone busy core is never lost.
            const std::vector<HeatCell>& cells = columns[x]->heat;
            HeatCell cell = cells[rows[first].lane];
            for (std::size_t row = first + 1; row < end; ++row) {
                cell = cells[rows[row].lane].busyPct > cell.busyPct ? cells[rows[row].lane] : cell;
            }
            colours[x] = colourOf(cell);
        }
        const int line = y % band.height();
        fillHeatLine({reinterpret_cast<QRgb*>(band.scanLine(line)), static_cast<std::size_t>(box.width())}, colours,
                     edges, blank);
        if (line + 1 == band.height() || y + 1 == height) {
            painter.drawImage(QPointF(box.left(), top + y - line), band, QRectF(0, 0, box.width(), line + 1));
        }
    }
}

void LaneChart::drawHeatScale(QPainter& painter) const {
    const int line = painter.fontMetrics().height();
    const QRect bar(area().right() + 10, area().top() + line + 4, 10, std::min(area().height() - line - 8, 160));
    drawColourScale(painter, bar, busyColour);
    painter.setPen(theme().muted);
    painter.drawText(bar.left(), area().top() + painter.fontMetrics().ascent(), tr("busy at"));
    painter.drawText(bar.right() + 7, bar.top() + painter.fontMetrics().ascent() - 2,
                     qs(formatClock(heatRange_.highMhz)));
    painter.drawText(bar.right() + 7, bar.bottom(), qs(formatClock(heatRange_.lowMhz)));
}

void LaneChart::decorateMargin(QPainter& painter) {
    const std::vector<Row> rows = arrangeRows();
    const bool heatMap = std::ranges::any_of(rows, isStrip);
    for (auto row = rows.begin(); row != rows.end(); ++row) {
        const QRectF track = trackOf(*row);
        if (isStrip(*row)) {
            const auto end = std::find_if_not(row, rows.end(), isStrip);
            drawHeatMap(painter, {row, end});
            row = end - 1;
        } else if (!row->heading && detailOf(*row) == Detail::Overlaid) {
            drawResidency(painter, row->lane, track);
            drawClock(painter, row->lane, track, theme().text);
        } else if (!row->heading) {
            const double residencyHeight = std::round(0.36 * track.height());
            const QRectF clock = track.adjusted(0, 0, 0, -residencyHeight - 2);
            painter.fillRect(clock, withAlpha(theme().raised, 0.3));
            if (!heatMap) {
                drawLevels(painter, laneOf(*row), clock);
            }
            drawClock(painter, row->lane, clock,
                      laneOf(*row).summary ? theme().text : theme().series(laneOf(*row).firstOrdinal));
            drawResidency(painter, row->lane, track.adjusted(0, track.height() - residencyHeight, 0, 0));
        }
    }
    if (heatMap) {
        drawHeatScale(painter);
    }
}

void LaneChart::drawFigures(QPainter& painter, const Row& row, const LaneCell& cell) const {
    const Lane& lane = laneOf(row);
    const int line = QFontMetrics(scaledFont(0.9)).height();
    const QRect margin = marginOf(row);
    painter.fillRect(margin.left() + 2, margin.top(), 3, margin.height(),
                     lane.summary ? theme().muted : theme().series(lane.firstOrdinal));
    const QRect box = margin.adjusted(12, 0, -4, 0);
    const bool working = !(cell.busyPct < workingFromPct) && known(cell.mhz);
    const double steps = shown().machine->turboSteps(*lane.cpus.begin(), cell.mhz);
    const QString step = working && steps > 0 ? qs(stepName(steps)) : QString();
    const bool large = box.height() >= 4 * line;
    const bool split = detailOf(row) == Detail::Split;
    // The name, the clock and the state take three lines, two or one.
    const int lines = split ? 2 : 1;
    const int used = large ? 7 * line / 2 : lines * line;
    const QRect first(box.left(), box.top() + (box.height() - used) / 2, box.width(), line);
    const QRect clock = large
                            ? QRect(first.left(), first.bottom() + 1, first.width(), 3 * line / 2)
                            : first.adjusted(QFontMetrics(scaledFont(0.9)).horizontalAdvance("Core 000") + 4, 0, 0, 0);
    constexpr int leftAligned = Qt::AlignLeft | Qt::AlignVCenter | Qt::TextDontClip;

    painter.setFont(scaledFont(large ? 1.25 : 0.9, true));
    painter.setPen(working ? theme().text : theme().muted);
    painter.drawText(clock, leftAligned, qs(formatClock(cell.mhz)));
    const int clockWidth = painter.fontMetrics().horizontalAdvance(qs(formatClock(cell.mhz)));
    painter.setFont(scaledFont(0.9));
    painter.setPen(theme().accent);
    painter.drawText(clock.adjusted(clockWidth + 5, 0, 0, 0), leftAligned, step);
    painter.setPen(theme().text);
    painter.drawText(first, leftAligned, nameOf(lane));
    painter.setPen(theme().muted);
    if (const QString threads = qs(describeCpus(lane.cpus));
        large && !lane.cpus.contains(-1) &&
        painter.fontMetrics().horizontalAdvance(nameOf(lane) + threads) + 8 < first.width()) {
        painter.drawText(first, Qt::AlignRight | Qt::AlignVCenter, threads);
    }
    if (split) {
        painter.drawText(QRect(first.left(), clock.bottom() + 1, first.width(), line), leftAligned, stateOf(cell));
    }
}

void LaneChart::drawGroupHeading(QPainter& painter, const Row& row) const {
    QString text = groupNameOf(laneOf(row));
    if (view() != nullptr) {
        text.prepend(foldedGroups_.contains(laneOf(row).group) ? "▸ " : "▾ ");
    }
    painter.setFont(scaledFont(0.9, true));
    painter.setPen(theme().text);
    painter.drawText(marginOf(row).adjusted(10, 0, 0, 0), Qt::AlignLeft | Qt::AlignVCenter | Qt::TextDontClip, text);
}

void LaneChart::drawReadout(QPainter& painter, const Column* pointed) const {
    const Column* column = pointed != nullptr || shown().columns.empty() ? pointed : shown().columns.back().get();
    const std::vector<Row> rows = arrangeRows();
    const bool heatMap = std::ranges::any_of(rows, isStrip);
    const int line = QFontMetrics(scaledFont(0.9)).height();
    const auto groupBottom = [&](std::size_t index) {
        const auto next = std::find_if(rows.begin() + static_cast<std::ptrdiff_t>(index), rows.end(),
                                       [](const Row& row) { return row.heading; });
        return next == rows.end() ? area().bottom() : next->top;
    };
    double labelledDownTo = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const Row& row = rows[i];
        const Lane& lane = laneOf(row);
        const QRect margin = marginOf(row);
        const LaneCell cell = column != nullptr ? column->lanes[row.lane] : LaneCell();
        if (!row.heading && view() != nullptr && view()->isPicked(*lane.cpus.begin())) {
            painter.fillRect(margin, withAlpha(theme().accent, 0.2));
        }
        if (row.heading) {
            drawGroupHeading(painter, row);
        } else if (detailOf(row) != Detail::HeatMap) {
            drawFigures(painter, row, cell);
            if (detailOf(row) == Detail::Overlaid && !heatMap) {
                painter.drawText(QRect(area().right() + 8, margin.top(), fullWidth(), margin.height()),
                                 Qt::AlignVCenter | Qt::TextDontClip, stateOf(cell));
            }
        } else if (row.top >= labelledDownTo && row.top + line <= groupBottom(i)) {
            // Strips are too thin for a name each, so every few have one.
            labelledDownTo = row.top + 2 * line;
            painter.setFont(scaledFont(0.9));
            painter.setPen(theme().muted);
            painter.drawText(QRect(0, margin.top(), margin.width() - 4, line), Qt::AlignRight, nameOf(lane));
        }
        if (hasFocus() && window()->testAttribute(Qt::WA_KeyboardFocusChange) && i == currentRow_) {
            painter.setPen(QPen(theme().text, 1, Qt::DotLine));
            painter.drawRect(margin.adjusted(1, 0, -1, -1));
        }
    }
}

} // namespace turboscope
