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

protected:
    void fill() override;
    [[nodiscard]] std::pair<QString, QString> heading() const override;
    [[nodiscard]] std::vector<Reading> legend() const override;
    void decorateMargin(QPainter& painter) override;

private:
    struct Level {
        double mhz;
        QString label;
        bool isBase = false;
    };

    void findLevels(double peakMhz);
    void addLevelsOf(std::size_t kindIndex, std::vector<Level>& lesser);
    void fillLines();
    void fillHeatMap();

    std::vector<Level> levels_; ///< The base and the steps above it, the most telling first.
    double lowMhz_ = 0;
    double highMhz_ = 1;
};

} // namespace turboscope
