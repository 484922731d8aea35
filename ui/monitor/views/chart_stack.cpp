#include "monitor/views/chart_stack.h"

#include "charts/lane_chart.h"
#include "charts/line_charts.h"
#include "charts/residency_chart.h"
#include "state/qt_text.h"
#include "style/layouts.h"
#include "style/widgets.h"

#include <QLabel>
#include <QScrollBar>

namespace turboscope {
namespace {

constexpr int scrollSteps = 10000;

int importanceOf(const TimeChart* chart) {
    const auto* lines = qobject_cast<const LineChart*>(chart);
    if (lines == nullptr) {
        return 3;
    }
    switch (lines->figures()) {
    case FigureChart::WakeUps: return 0;
    case FigureChart::PowerLimit: return 1;
    default: return 2;
    }
}

} // namespace

ChartStack::ChartStack(const ViewContext& context, Clocks clocks)
    : feed_(context.feed), view_(context.view), lanes_(clocks == Clocks::AsLanes),
      column_(makeColumn(this, {}, {.spacing = 0})), scrollBar_(new QScrollBar(Qt::Horizontal)),
      absences_(makeLabel({}, "muted", true)) {
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
    setMinimumHeight(10 * fontMetrics().height());
    builder_.wantLanes(lanes_);
    if (lanes_) {
        addChart(new LaneChart);
    }
    column_->addWidget(scrollBar_);
    column_->addWidget(absences_);
    absences_->setContentsMargins(10, 2, 10, 6);
    scrollBar_->setAccessibleName(tr("Time"));
    connect(scrollBar_, &QScrollBar::valueChanged, this, [this](int value) {
        view_.pan(extent_.fromS + extent_.lengthS() * value / scrollSteps - view_.visible().fromS);
    });
}

void ChartStack::addChart(TimeChart* chart) {
    chart->attach(view_);
    chart->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    chart->hide();
    column_->insertWidget(static_cast<int>(charts_.size()), chart);
    charts_.push_back(chart);
}

/// Charts are made when they can first be seen, which for the lower ones is once there is a sample.
void ChartStack::addChartsFor(const ChartData& frame) {
    if (charts_.empty()) {
        for (auto& chart : makeChartsOfSelection()) {
            addChart(chart.release());
        }
    }
    if (!frame.columns.empty() && !hasLineCharts_) {
        hasLineCharts_ = true;
        for (auto& chart : makeLineCharts()) {
            addChart(chart.release());
        }
    }
}

void ChartStack::displayScrollBar(TimeSpan extent) {
    extent_ = extent;
    const TimeSpan span = view_.visible();
    const bool needed = !view_.following() && span.lengthS() < 0.999 * extent.lengthS();
    scrollBar_->setVisible(needed);
    if (needed) {
        const QSignalBlocker quiet(scrollBar_);
        const int page = qRound(scrollSteps * span.lengthS() / extent.lengthS());
        scrollBar_->setRange(0, scrollSteps - page);
        scrollBar_->setPageStep(page);
        scrollBar_->setSingleStep(std::max(page / 10, 1));
        scrollBar_->setValue(qRound(scrollSteps * (span.fromS - extent.fromS) / extent.lengthS()));
    }
}

/// A few charts that can be read are better than many that cannot. Wake-ups go first, and the first chart never.
void ChartStack::dropWhatDoesNotFit(const ChartData& frame, std::vector<TimeChart*>& charts) const {
    const int line = fontMetrics().height();
    const int room =
        height() - (lanes_ ? std::min(LaneChart::comfortableHeight(frame), 26 * line) - 2 * line : 11 * line);
    while (charts.size() > 1 && (static_cast<int>(charts.size()) - 1) * 6 * line > room) {
        const auto least = std::ranges::min_element(charts.rbegin(), charts.rend() - 1, {}, importanceOf);
        charts.erase(least.base() - 1);
    }
}

void ChartStack::display() {
    const Timeline& timeline = feed_.timeline();
    const ChartOptions& options = view_.chartOptions();
    builder_.wantTimeOfDay(options.timeOfDay);
    const ChartData& frame =
        builder_.build(timeline, view_.visible(), lanes_ ? CpuScope::all() : view_.cpus(), options.figure);
    addChartsFor(frame);
    std::vector<TimeChart*> shown;
    QStringList absences;
    for (TimeChart* chart : charts_) {
        // Of the three views of sleep, the first that has data always shows.
        const bool second = qobject_cast<ResidencyChart*>(chart) != nullptr && !shown.empty() &&
                            qobject_cast<ResidencyChart*>(shown.back()) != nullptr;
        if (second && !options.secondResidency) {
            continue;
        }
        if (chart->hasData(frame)) {
            shown.push_back(chart);
        } else if (!frame.columns.empty()) {
            absences << chart->absence(*timeline.machine);
        }
    }
    dropWhatDoesNotFit(frame, shown);
    showOnly(shown, frame);
    absences.removeAll("");
    absences_->setText(absences.join(' '));
    absences_->setVisible(!absences.empty());
    displayScrollBar(timeline.history.extent());
    shareHeight(shown);
}

void ChartStack::showOnly(const std::vector<TimeChart*>& shown, const ChartData& frame) {
    // Showing a widget lays out and redraws the others at once, so all must know the new frame by then.
    for (TimeChart* chart : charts_) {
        if (contains(shown, chart)) {
            chart->display(frame, chart == shown.front(), chart == shown.back());
        } else {
            chart->hide();
        }
    }
    for (TimeChart* chart : shown) {
        if (chart->isHidden()) {
            chart->show();
            chart->display(frame, chart == shown.front(), chart == shown.back()); // A hidden chart draws nothing.
        }
    }
}

void ChartStack::shareHeight(const std::vector<TimeChart*>& shown) {
    const int line = fontMetrics().height();
    for (TimeChart* chart : shown) {
        // The first chart takes what the others leave. The bottom one also has the time axis to hold.
        const int others =
            std::clamp(height() / (lanes_ ? 8 : 6), 5 * line, 14 * line) + (chart == shown.back() ? line + 6 : 0);
        const int first = std::max(height() - others * (static_cast<int>(shown.size()) - 1), others);
        column_->setStretchFactor(chart, chart == shown.front() ? first : others);
    }
}

} // namespace turboscope
