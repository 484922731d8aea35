#include "monitor/views/chart_stack.h"

#include "charts/clock_chart.h"
#include "charts/lane_chart.h"
#include "charts/line_charts.h"
#include "charts/residency_chart.h"
#include "state/qt_text.h"
#include "style/widgets.h"

#include <QLabel>
#include <QScrollBar>
#include <QVBoxLayout>

namespace turboscope {
namespace {

constexpr int scrollSteps = 10000;

} // namespace

ChartStack::ChartStack(ViewState& view)
    : view_(view), scrollBar_(new QScrollBar(Qt::Horizontal)), absences_(makeLabel({}, "muted", true)) {
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::Base);
    setMinimumHeight(10 * fontMetrics().height());
    builder_.wantTimeOfDay(true);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    insertChart(0, new LaneChart);
    layout->addWidget(scrollBar_);
    layout->addWidget(absences_);
    absences_->setContentsMargins(10, 2, 10, 6);
    scrollBar_->setAccessibleName(tr("Time"));
    connect(scrollBar_, &QScrollBar::valueChanged, this, [this](int value) {
        view_.pan(extent_.fromS + extent_.lengthS() * value / scrollSteps - view_.visible().fromS);
    });
}

void ChartStack::insertChart(int index, TimeChart* chart) {
    chart->attach(view_);
    chart->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    chart->hide();
    charts_.insert(charts_.begin() + index, chart);
    static_cast<QVBoxLayout*>(layout())->insertWidget(index, chart);
}

/// Charts are made when they can first be seen, which for those below the lanes is once there is a sample.
void ChartStack::addChartsFor(const ChartData& frame) {
    if (!lanes_ && findChild<ClockChart*>() == nullptr) {
        int index = 0;
        for (auto& chart : makeChartsOfSelection()) {
            insertChart(++index, chart.release());
        }
    }
    if (!frame.columns.empty() && qobject_cast<LineChart*>(charts_.back()) == nullptr) {
        for (auto& chart : makeLineCharts()) {
            insertChart(static_cast<int>(charts_.size()), chart.release());
        }
    }
    if (!lanes_) {
        findChild<ClockChart*>()->magnifyTurbo(magnifyTurbo_);
    }
}

void ChartStack::presentScrollBar(TimeSpan extent) {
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

bool ChartStack::belongsInView(const TimeChart& chart) const {
    return qobject_cast<const LineChart*>(&chart) != nullptr ||
           (qobject_cast<const LaneChart*>(&chart) != nullptr) == lanes_;
}

/// A few charts that can be read are better than many that cannot. Wake-ups go first, and the first chart never.
void ChartStack::dropWhatDoesNotFit(const ChartData& frame, std::vector<TimeChart*>& charts) const {
    const int line = fontMetrics().height();
    const int room =
        height() - (lanes_ ? std::min(LaneChart::comfortableHeight(frame), 26 * line) - 2 * line : 11 * line);
    const auto importance = [](const TimeChart* chart) {
        const auto* lines = qobject_cast<const LineChart*>(chart);
        return lines == nullptr                              ? 3
               : lines->figures() == FigureChart::WakeUps    ? 0
               : lines->figures() == FigureChart::PowerLimit ? 1
                                                             : 2;
    };
    while (charts.size() > 1 && (static_cast<int>(charts.size()) - 1) * 6 * line > room) {
        const auto least = std::min_element(charts.rbegin(), charts.rend() - 1, [&](const auto* a, const auto* b) {
            return importance(a) < importance(b);
        });
        charts.erase(least.base() - 1);
    }
}

void ChartStack::display(const Timeline& timeline) {
    builder_.wantLanes(lanes_);
    const ChartData& frame =
        builder_.build(timeline, view_.visible(), lanes_ ? CpuScope::all() : view_.cpus(), figure_);
    addChartsFor(frame);
    std::vector<TimeChart*> shown;
    QStringList absences;
    for (TimeChart* chart : charts_) {
        // Of the three views of sleep, the first that has data always shows.
        const bool second = qobject_cast<ResidencyChart*>(chart) != nullptr && !shown.empty() &&
                            qobject_cast<ResidencyChart*>(shown.back()) != nullptr;
        if (!belongsInView(*chart) || (second && !secondResidency_)) {
            continue;
        }
        if (chart->hasData(frame)) {
            shown.push_back(chart);
        } else if (!frame.columns.empty()) {
            absences << chart->absence(*timeline.machine);
        }
    }
    dropWhatDoesNotFit(frame, shown);
    // Showing a widget lays out and redraws the others at once, so all must know the new frame by then.
    for (TimeChart* chart : charts_) {
        contains(shown, chart) ? chart->display(frame, chart == shown.front(), chart == shown.back()) : chart->hide();
    }
    for (TimeChart* chart : shown) {
        if (chart->isHidden()) {
            chart->show();
            chart->display(frame, chart == shown.front(), chart == shown.back()); // A hidden chart draws nothing.
        }
    }
    absences.removeAll("");
    absences_->setText(absences.join(' '));
    absences_->setVisible(!absences.empty());
    presentScrollBar(timeline.history.extent());
    const int line = fontMetrics().height();
    for (TimeChart* chart : shown) {
        // The first chart takes what the others leave. The bottom one also has the time axis to hold.
        const int others =
            std::clamp(height() / (lanes_ ? 8 : 6), 5 * line, 14 * line) + (chart == shown.back() ? line + 6 : 0);
        static_cast<QVBoxLayout*>(layout())->setStretchFactor(
            chart, chart == shown.front() ? std::max(height() - others * (static_cast<int>(shown.size()) - 1), others)
                                          : others);
    }
}

} // namespace turboscope
