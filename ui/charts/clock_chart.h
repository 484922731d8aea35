#pragma once

#include "charts/time_chart.h"

namespace turboscope {

/// "4.40 GHz, 3-4 cores".
QString clockLevelLabel(double mhz, const QString& what);

/// Each CPU's clock against the turbo steps, as lines, or as a heat map for many CPUs.
class ClockChart : public TimeChart {
    Q_OBJECT
public:
    [[nodiscard]] bool hasData(const ChartData& frame) const override;
    [[nodiscard]] QString absence(const Machine& machine) const override;
    [[nodiscard]] std::vector<Reading> readingsAt(const Column& column) const override;

    struct Level {
        double mhz;
        QString label;
        bool isBase;
    };
    /// The base and the steps above it, the most telling first.
    [[nodiscard]] const std::vector<Level>& levels() const { return levels_; }

protected:
    void fill() override;
    [[nodiscard]] std::pair<QString, QString> heading() const override;
    [[nodiscard]] std::vector<Reading> legend() const override;
    void decorateMargin(QPainter& painter) override;

private:
    void findLevels(double peakMhz);
    void fillLines();
    void fillHeatMap();
    void drawColourScale(QPainter& painter) const;
    [[nodiscard]] QColor colourOf(int cpu) const;

    std::vector<Level> levels_;
    double lowMhz_ = 0;
    double highMhz_ = 1;
};

} // namespace turboscope
