#pragma once

#include "charts/panel_chart.h"
#include "experiment/tune/tuning.h"

namespace turboscope {

/// A search's configurations: time against energy with the best trade-offs joined, or without energy, the fastest
/// configurations.
class TradeOffChart : public PanelChart {
    Q_OBJECT
public:
    TradeOffChart();
    void display(const TuningOutcome& outcome);

protected:
    void decorate(QPainter& painter) override;

private:
    struct PointLabel {
        QPointF point;
        QString text;
        QColor colour;
    };

    void nameConfigurations(const TuningOutcome& outcome);
    void addTradeOffs(const TuningOutcome& outcome);
    void addFastest(const TuningOutcome& outcome);
    QCPGraph& addMarks(const Panel& panel, const QColor& colour, double size, bool ring = false);

    QCPAxisRect* labelledArea_ = nullptr;
    std::vector<QPointF> points_;
    std::vector<PointLabel> labels_; ///< The most important first, since one that finds no room is left out.
};

} // namespace turboscope
