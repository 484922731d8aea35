#pragma once

#include "charts/time_chart.h"

class QLabel;
class QScrollBar;

namespace turboscope {

/// The time charts on one axis. One without a source gives up its room, and leaves a line on why.
class ChartStack : public QWidget {
    Q_OBJECT
public:
    explicit ChartStack(ViewState& view);

    void present(const Timeline& timeline, ClockFigure figure);
    /// Whether to show the hardware's or FreeBSD's own view of sleep beside the residency.
    void showSecondResidency(bool show) { secondResidency_ = show; }

    void magnifyTurbo(bool on);

private:
    void presentScrollBar(TimeSpan extent);

    ViewState& view_;
    ChartDataBuilder builder_;
    std::vector<TimeChart*> charts_;
    QScrollBar* scrollBar_;
    QLabel* absences_;
    TimeSpan extent_;
    bool secondResidency_ = true;
};

} // namespace turboscope
