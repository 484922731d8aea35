#pragma once

#include "charts/time_chart.h"

class QLabel;
class QScrollBar;

namespace turboscope {

/// The time charts on one axis. One without data is left out, and a line says why.
class ChartStack : public QWidget {
    Q_OBJECT
public:
    explicit ChartStack(ViewState& view);

    void display(const Timeline& timeline);
    /// Lanes show every core, and take the place of the clock and residency charts, which show the selected CPUs.
    void showLanes(bool show) { lanes_ = show; }
    void setFigure(ClockFigure figure) { figure_ = figure; }
    void showTimeOfDay(bool show) { builder_.wantTimeOfDay(show); }
    /// Whether to show the hardware's or FreeBSD's own view of sleep beside the residency.
    void showSecondResidency(bool show) { secondResidency_ = show; }
    void magnifyTurbo(bool on) { magnifyTurbo_ = on; }

private:
    void insertChart(int index, TimeChart* chart);
    void addChartsFor(const ChartData& frame);
    [[nodiscard]] bool belongsInView(const TimeChart& chart) const;
    void dropWhatDoesNotFit(const ChartData& frame, std::vector<TimeChart*>& charts) const;
    void presentScrollBar(TimeSpan extent);

    ViewState& view_;
    ChartDataBuilder builder_;
    std::vector<TimeChart*> charts_;
    QScrollBar* scrollBar_;
    QLabel* absences_;
    TimeSpan extent_;
    ClockFigure figure_ = ClockFigure::Busy;
    bool lanes_ = true;
    bool magnifyTurbo_ = false;
    bool secondResidency_ = true;
};

} // namespace turboscope
