#pragma once

#include "charts/time_chart.h"
#include "explain/span_figures.h"

namespace turboscope {

/// The colour of each share, the same in charts, tiles and reports.
std::vector<QColor> shareColours(const std::vector<ResidencyShare>& shares);

/// Where the chosen CPUs' time went, stacked.
class ResidencyChart : public TimeChart {
    Q_OBJECT
public:
    explicit ResidencyChart(ResidencyView view) : view_(view) {}

    [[nodiscard]] bool hasData(const ChartData& frame) const override;

    [[nodiscard]] std::vector<Reading> readingsAt(const Column& column) const override;

protected:
    void fill() override;
    [[nodiscard]] std::pair<QString, QString> heading() const override;

private:
    ResidencyView view_;
    std::vector<ResidencyShare> layers_; ///< With `pct` known for those that occur.
};

} // namespace turboscope
