#pragma once

#include "picture/band.h"

namespace turboscope {

/// Package power and temperature on one small chart, with their limits.
class PowerBand {
public:
    PowerBand(const BandContext& context, int top, int bottom);

    void paintData(QPainter& painter, std::size_t first) const;
    /// `readout` may be null.
    void paintLabels(QPainter& painter, const Column* readout) const;
    /// The watts and the degrees at the top of the chart; 0 for one that is not drawn.
    [[nodiscard]] std::pair<double, double> tops() const { return {knownOr(topW_, 0), knownOr(topC_, 0)}; }

private:
    [[nodiscard]] double yOfWatts(double watts) const;
    [[nodiscard]] double yOfCelsius(double celsius) const;
    void paintLimit(QPainter& painter, double PowerLimits::*limit) const;

    const BandContext& context_;
    const PictureData& data_;
    int top_;
    int bottom_;
    double topW_ = missing;
    double topC_ = missing;
};

/// "64 W", or "4.2 W" for a few.
QString formatWatts(double watts);

} // namespace turboscope
