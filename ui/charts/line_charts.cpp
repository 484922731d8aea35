#include "charts/line_charts.h"

#include "charts/clock_chart.h"
#include "charts/lane_chart.h"
#include "charts/residency_chart.h"
#include "samples/format/figure_text.h"
#include "state/qt_text.h"
#include "style/theme.h"

#include <qcustomplot.h>

namespace turboscope {
namespace {

/// 1, 2 or 4 times a power of ten, so that the middle tick is round too.
double roundTop(double value) {
    const double magnitude = std::pow(10, std::floor(std::log10(std::max(value, 1.0))));
    for (const double factor : {1, 2, 4}) {
        if (value <= factor * magnitude) {
            return factor * magnitude;
        }
    }
    return 10 * magnitude;
}

} // namespace

double LineChart::Series::shownValue(const Column& column) const {
    const double value = figure(column);
    return quietAtZero && value == 0 ? missing : value;
}

bool LineChart::Series::drawnIn(const ChartData& frame) const {
    return line.axis != FigureAxis::CrosshairOnly &&
           frame.has([&](const Column& column) { return shownValue(column); });
}

Reading LineChart::Series::reading(const QColor& colour, const Column& column) const {
    const double value = figure(column);
    return {colour, qs(title), qs(formatFigure(unit, value)), unit == Unit::Percent ? value : missing};
}

LineChart::LineChart(FigureChart chart, QString title, QString caption)
    : chart_(chart), title_(std::move(title)), caption_(std::move(caption)) {
    const auto addSeries = [&](const auto& figures, auto owner) {
        for (const auto& figure : figures) {
            if (figure.line.chart == chart) {
                series_.push_back({figure.title, figure.unit, figure.source, figure.quietAtZero, figure.line,
                                   [owner, value = figure.value](const Column& at) { return at.*owner.*value; }});
            }
        }
    };
    addSeries(cpuFigures, &Column::mean);
    addSeries(packageFigures, &Column::allPackages);
    std::ranges::sort(series_, [](const auto& a, const auto& b) { return a.line.place < b.line.place; });
}

bool LineChart::hasData(const ChartData& frame) const {
    return std::ranges::any_of(series_, [&](const Series& series) { return series.drawnIn(frame); });
}

QString LineChart::absence(const Machine& machine) const {
    Strings reasons;
    for (const SourceStatus& source : machine.sources) {
        const auto needsIt = [&](const Series& series) {
            return series.source == source.name && series.line.axis != FigureAxis::CrosshairOnly && !series.quietAtZero;
        };
        if (!source.usable && std::ranges::any_of(series_, needsIt)) {
            reasons.push_back(source.reason);
        }
    }
    return reasons.empty() ? QString() : QString("%1: %2.").arg(title_, qs(join(reasons, "; ")));
}

std::pair<QString, QString> LineChart::heading() const {
    return {title_, shown().cpus.contains(-1) ? tr("of the whole machine") : caption_};
}

void LineChart::fill() {
    present_.clear();
    std::ranges::copy_if(series_, std::back_inserter(present_),
                         [&](const Series& series) { return series.drawnIn(shown()); });
    plot().yAxis2->setVisible(false);
    std::map<QCPAxis*, double> tops;
    for (const Series& series : present_) {
        QCPAxis* axis = series.line.axis != present_.front().line.axis ? plot().yAxis2 : plot().yAxis;
        for (const auto& column : shown().columns) {
            tops[axis] = std::fmax(tops[axis], series.figure(*column));
        }
        axis->setVisible(true);
        styleAxis(*axis, axis == plot().yAxis);
        const bool toHundred = series.unit == Unit::Celsius || series.unit == Unit::Percent;
        axis->setRange(0, toHundred ? std::max(tops[axis], 100.0) : roundTop(tops[axis]));
        labelTicks(
            *axis,
            [unit = qs(unitSuffixes.of(series.unit))](double value, double) {
                return (value >= 1000 ? QString::number(value / 1000) + 'k' : QString::number(value)) + unit;
            },
            2);
        QCPGraph& line = addLine(QPen(theme().series(series.line.colour), 1), nullptr, axis);
        line.setAntialiased(false);
        line.setAntialiasedFill(false);
        line.setBrush(&series == &present_.front() ? QBrush(withAlpha(theme().series(series.line.colour), 0.16))
                                                   : Qt::NoBrush);
        plotColumns(line, series.figure);
    }
}

std::vector<Reading> LineChart::readingsAt(const Column& column) const {
    std::vector<Reading> readings;
    readings.reserve(present_.size());
    for (const Series& series : present_) {
        readings.push_back(series.reading(theme().series(series.line.colour), column));
    }
    for (const Series& series : series_) {
        if (series.line.axis == FigureAxis::CrosshairOnly && known(series.shownValue(column))) {
            readings.push_back(series.reading(Qt::transparent, column));
        }
    }
    if (chart_ == FigureChart::PowerAndHeat) {
        for (const Limit limit : {Limit::Prochot, Limit::Thermal, Limit::Power, Limit::Current}) {
            if (column.package.limitedBy(limit)) {
                readings.push_back({Qt::transparent, tr("limited by"), qs(limitNames.of(limit))});
            }
        }
    }
    return readings;
}

std::vector<std::unique_ptr<TimeChart>> makeChartsOfSelection() {
    std::vector<std::unique_ptr<TimeChart>> charts;
    charts.push_back(std::make_unique<ClockChart>());
    for (const ResidencyView view : {ResidencyView::Time, ResidencyView::Reached, ResidencyView::Entries}) {
        charts.push_back(std::make_unique<ResidencyChart>(view));
    }
    return charts;
}

std::vector<std::unique_ptr<TimeChart>> makeLineCharts() {
    std::vector<std::unique_ptr<TimeChart>> charts;
    charts.push_back(std::make_unique<LineChart>(FigureChart::WakeUps, "Wake-ups", "mean per CPU"));
    charts.push_back(std::make_unique<LineChart>(FigureChart::PowerAndHeat, "Power and heat", ""));
    charts.push_back(std::make_unique<LineChart>(FigureChart::PowerLimit, "Power limit",
                                                 "share of time in which it held the clock down"));
    return charts;
}

std::vector<std::unique_ptr<TimeChart>> makeTimeCharts() {
    std::vector<std::unique_ptr<TimeChart>> charts;
    charts.push_back(std::make_unique<LaneChart>());
    for (const auto make : {makeChartsOfSelection, makeLineCharts}) {
        for (auto& chart : make()) {
            charts.push_back(std::move(chart));
        }
    }
    return charts;
}

} // namespace turboscope
