#pragma once

#include "charts/time_chart.h"

namespace turboscope {

/// A few figures as lines, against a left and perhaps a right axis.
class LineChart : public TimeChart {
    Q_OBJECT
public:
    struct Series {
        QString name;
        QString unit;
        std::size_t colour;
        bool onRight;
        double (*figure)(const Column&);
    };

    LineChart(QString title, QString caption, std::vector<Series> series, std::string source);

    [[nodiscard]] bool hasData(const ChartData& frame) const override;
    [[nodiscard]] QString absence(const Machine& machine) const override;
    [[nodiscard]] std::vector<Reading> readingsAt(const Column& column) const override;

protected:
    void fill() override;
    [[nodiscard]] std::pair<QString, QString> heading() const override;

private:
    QString title_;
    QString caption_;
    std::vector<Series> series_;
    std::vector<Series> present_;
    std::string source_;
};

/// Every chart of the Monitor tab and of a report, from the top down.
std::vector<std::unique_ptr<TimeChart>> makeTimeCharts();

} // namespace turboscope
