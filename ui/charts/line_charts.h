#pragma once

#include "charts/time_chart.h"

namespace turboscope {

/// The figures that samples/figures.h puts in one chart, as lines against a left and perhaps a right axis.
class LineChart : public TimeChart {
    Q_OBJECT
public:
    LineChart(FigureChart chart, QString title, QString caption);

    [[nodiscard]] bool hasData(const ChartData& frame) const override;
    [[nodiscard]] QString absence(const Machine& machine) const override;
    [[nodiscard]] std::vector<Reading> readingsAt(const Column& column) const override;

    [[nodiscard]] FigureChart figures() const { return chart_; }

protected:
    void fill() override;
    [[nodiscard]] std::pair<QString, QString> heading() const override;

private:
    struct Series {
        std::string_view title;
        Unit unit;
        std::string_view source;
        bool quietAtZero;
        FigureLine line;
        std::function<double(const Column&)> figure;

        /// Missing where the figure is not worth showing.
        [[nodiscard]] double shownValue(const Column& column) const;
        [[nodiscard]] bool drawnIn(const ChartData& frame) const;
        [[nodiscard]] Reading reading(const QColor& colour, const Column& column) const;
    };

    FigureChart chart_;
    QString title_;
    QString caption_;
    std::vector<Series> series_;
    std::vector<Series> present_;
};

/// The charts that the lines view has in place of the lanes.
std::vector<std::unique_ptr<TimeChart>> makeChartsOfSelection();
/// The charts that follow below either.
std::vector<std::unique_ptr<TimeChart>> makeLineCharts();
/// Every chart of the Monitor tab and of a report, from the top down.
std::vector<std::unique_ptr<TimeChart>> makeTimeCharts();

} // namespace turboscope
