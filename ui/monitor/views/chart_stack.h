#pragma once

#include "charts/time_chart.h"
#include "monitor/views/monitor_view.h"

class QBoxLayout;
class QLabel;
class QScrollBar;

namespace turboscope {

/// The time charts on one axis. One without data is left out, and a line says why.
class ChartStack : public MonitorView {
    Q_OBJECT
public:
    /// Lanes show every core. Lines show the selected CPUs, with their sleep in charts of its own.
    enum class Clocks { AsLanes, AsLines };

    ChartStack(const ViewContext& context, Clocks clocks);
    void display() override;

private:
    void addChart(TimeChart* chart);
    void addChartsFor(const ChartData& frame);
    void dropWhatDoesNotFit(const ChartData& frame, std::vector<TimeChart*>& charts) const;
    void showOnly(const std::vector<TimeChart*>& shown, const ChartData& frame);
    void shareHeight(const std::vector<TimeChart*>& shown);
    void displayScrollBar(TimeSpan extent);

    const Feed& feed_;
    ViewState& view_;
    bool lanes_;
    ChartDataBuilder builder_;
    std::vector<TimeChart*> charts_;
    QBoxLayout* column_;
    QScrollBar* scrollBar_;
    QLabel* absences_;
    TimeSpan extent_;
    bool hasLineCharts_ = false;
};

} // namespace turboscope
