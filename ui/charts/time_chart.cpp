#include "charts/time_chart.h"

#include "base/quantities.h"
#include "state/qt_text.h"
#include "style/theme.h"

#include <qcustomplot.h>

#include <numeric>

#include <fmt/format.h>

namespace turboscope {
namespace {

int decimalsOfSeconds(double stepS) {
    if (stepS >= 1) {
        return 0;
    }
    return stepS >= 0.1 ? 1 : 2;
}

/// It rounds to 0.0%.
bool isNilShare(const Reading& reading) {
    return reading.sharePct >= 0 && reading.sharePct < 0.05;
}

} // namespace

QString elapsedLabel(double seconds, double stepS) {
    return qs(formatElapsed(seconds, decimalsOfSeconds(stepS)));
}

QString formatAxisTime(const ChartData& frame, double timeS, double stepS) {
    if (!frame.timeOfDay) {
        return elapsedLabel(timeS - frame.originS, stepS);
    }
    const QDateTime time = QDateTime::fromMSecsSinceEpoch(std::llround(1000 * timeS));
    if (stepS >= 60) {
        return time.toString(stepS >= 43200 ? "MM-dd HH:mm" : "HH:mm");
    }
    const int decimals = decimalsOfSeconds(stepS);
    return decimals == 0 ? time.toString("HH:mm:ss") : time.toString("HH:mm:ss.zzz").chopped(3 - decimals);
}

void drawColourScale(QPainter& painter, const QRect& bar, QColor (*colourAt)(double)) {
    QLinearGradient gradient(bar.bottomLeft(), bar.topLeft());
    for (int stop = 0; stop <= 5; ++stop) {
        gradient.setColorAt(stop / 5.0, colourAt(stop / 5.0));
    }
    painter.fillRect(bar, gradient);
}

TimeChart::TimeChart() {
    plot().axisRect()->setAutoMargins(QCP::msNone);
    plot().xAxis->setTickLabelPadding(9); // Clear of the lowest label of the other axes.
    labelTicks(
        *plot().xAxis,
        [this](double sinceOriginS, double stepS) {
            return data_ == nullptr ? QString() : formatAxisTime(*data_, data_->originS + sinceOriginS, stepS);
        },
        7, true);
}

QRect TimeChart::area() const {
    return plot().xAxis->axisRect()->rect();
}

int TimeChart::fullWidth() const {
    return plot().viewport().width();
}

double TimeChart::xOf(double timeS) const {
    return plot().xAxis->coordToPixel(timeS - data_->originS);
}

double TimeChart::timeAt(double x) const {
    return plot().xAxis->pixelToCoord(x) + data_->originS;
}

void TimeChart::display(const ChartData& frame, bool top, bool bottom) {
    data_ = &frame;
    top_ = top;
    bottom_ = bottom;
    // The same margins in every chart line their time axes up.
    const QFontMetrics metrics(scaledFont(0.9));
    const int line = metrics.height();
    const int left = frame.lanes.empty() ? metrics.horizontalAdvance("0.00 GHz") + 20
                                         : metrics.horizontalAdvance("Core 000   0.00 GHz  +00") + 24;
    plot().axisRect()->setMargins({left, (top ? 2 * line + 4 : line) + 16,
                                   metrics.horizontalAdvance("0.00 GHz, 33-48 cores") + 12, bottom ? line + 14 : 8});
    plot().clearPlottables();
    styleAxis(*plot().xAxis, true);
    styleAxis(*plot().yAxis, true);
    plot().xAxis->setTickLabels(bottom);
    plot().xAxis->setRange(frame.span.fromS - frame.originS, frame.span.toS - frame.originS);
    fill();
    setAccessibleName(heading().first);
    replot();
    updateReadout();
}

void TimeChart::plotColumns(QCPGraph& graph, const std::function<double(const Column&)>& figure) const {
    QVector<QCPGraphData> points;
    points.reserve(2 * static_cast<qsizetype>(data_->columns.size()));
    for (std::size_t i = 0; i < data_->columns.size(); ++i) {
        const double value = figure(*data_->columns[i]);
        if (i > 0 && !data_->joinsPrevious(i)) {
            points.push_back({points.back().key, missing});
        }
        points.push_back({data_->leftEdgeS(i) - data_->originS, value});
        points.push_back({data_->columns[i]->toS - data_->originS, value});
    }
    graph.data()->set(points, true);
}

std::vector<Reading> TimeChart::legend() const {
    auto entries = data_->columns.empty() ? std::vector<Reading>() : readingsAt(*data_->columns.back());
    std::erase_if(entries, [](const Reading& entry) { return entry.colour == Qt::transparent; });
    return entries;
}

void TimeChart::drawHeading(QPainter& painter, const Column* pointed) const {
    const auto [title, caption] = heading();
    const QFontMetrics small(scaledFont(0.9));
    const int baseline = small.ascent() + 7;
    painter.setFont(scaledFont(1, true));
    painter.setPen(theme().text);
    painter.drawText(10, baseline, title);
    const int left = 20 + painter.fontMetrics().horizontalAdvance(title);

    // Under the pointer the legend gives the values, so that nothing covers the data.
    std::vector<Reading> entries = pointed != nullptr ? readingsAt(*pointed) : legend();
    for (Reading& entry : entries) {
        entry.name += pointed != nullptr && !entry.value.isEmpty() ? ' ' + entry.value : QString();
    }
    if (pointed != nullptr && top_) {
        entries.insert(entries.begin(), {Qt::transparent, formatAxisTime(*data_, view_->cursorS(), 0.1), {}});
    }
    const auto widthOf = [&](const Reading& entry) {
        return small.horizontalAdvance(entry.name) + (entry.colour == Qt::transparent ? 10 : 22);
    };
    int needed = std::accumulate(entries.begin(), entries.end(), 0,
                                 [&](int sum, const Reading& entry) { return sum + widthOf(entry); });
    // Where not all fit, shares that are nil go first, and then the last ones.
    while (!entries.empty() && left + needed > fullWidth() - 2) {
        const auto nil = std::ranges::find_if(entries, isNilShare);
        const auto dropped = nil != entries.end() ? nil : entries.end() - 1;
        needed -= widthOf(*dropped);
        entries.erase(dropped);
    }
    painter.setFont(scaledFont(0.9));
    int x = fullWidth() - 2 - needed;
    for (const Reading& entry : entries) {
        painter.fillRect(x, baseline - small.ascent() / 2 - 3, 8, 8, entry.colour);
        painter.drawText(x + (entry.colour == Qt::transparent ? 0 : 12), baseline, entry.name);
        x += widthOf(entry);
    }
    painter.setPen(theme().muted);
    if (left + small.horizontalAdvance(caption) + 14 < fullWidth() - needed) {
        painter.drawText(left, baseline, caption);
    }
    if (bottom_) {
        const QString elapsed = data_->span.toS - data_->originS < 3600 ? "min:s" : "h:min:s";
        const QString unit = data_->timeOfDay ? "local time" : elapsed;
        painter.drawText(fullWidth() - 10 - small.horizontalAdvance(unit), area().bottom() + small.ascent() + 9, unit);
    }
}

void TimeChart::drawEvents(QPainter& painter) const {
    painter.setFont(scaledFont(0.9));
    const QFontMetrics metrics(painter.font());
    const int laneTop = area().top() - metrics.height() - 3;
    // Where marks crowd, a setting's label comes first, and then the newer one. A tooltip has them all.
    std::vector<const Event*> events;
    for (auto event = data_->events.rbegin(); event != data_->events.rend(); ++event) {
        events.push_back(&*event);
    }
    std::ranges::stable_partition(events, [](const Event* event) { return event->kind == EventKind::Setting; });
    std::set<int> marked;
    QRegion taken;
    for (const Event* event : events) {
        const int x = qRound(xOf(event->timeS));
        if (!marked.insert(x).second) {
            continue;
        }
        const QColor colour =
            event->kind == EventKind::Setting || event->kind == EventKind::Gap ? theme().warning : theme().muted;
        painter.setPen(QPen(colour, 1, Qt::DotLine));
        const bool labelled = taken.contains(QPoint(x, 0));
        painter.drawLine(x, top_ && !labelled ? laneTop : area().top(), x, area().bottom());
        if (!top_ || labelled) {
            continue;
        }
        // A label that does not fit after its mark goes before it.
        const QString label = metrics.elidedText(qs(printable(event->text)), Qt::ElideRight, area().width() / 2);
        const int width = metrics.horizontalAdvance(label) + 8;
        const QRect place(x + width <= area().right() ? x : x - width, 0, width, 1);
        if (!taken.intersects(place)) {
            painter.drawText(place.left() + 4, laneTop + metrics.ascent(), label);
            taken += place;
        }
    }
}

void TimeChart::decorate(QPainter& painter) {
    if (data_ != nullptr) {
        painter.setFont(scaledFont(0.9));
        decorateMargin(painter);
        drawEvents(painter);
        if (readout_ == nullptr) {
            drawHeading(painter, nullptr);
            drawReadout(painter, nullptr);
        }
    }
}

} // namespace turboscope
