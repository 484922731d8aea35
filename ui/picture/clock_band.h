#pragma once

#include "picture/band.h"
#include "picture/clock_scale.h"

namespace turboscope {

/// A line for each working core, and a dot for each short burst, against the base clocks and the turbo steps.
class ClockBand {
public:
    /// A shorter run of partly busy samples is a burst.
    static constexpr std::size_t samplesInLine = 3;

    ClockBand(const BandContext& context, std::vector<ClockLevel> levels, int top, int bottom);

    void paintData(QPainter& painter, std::size_t first) const;
    /// `headingY` is the height of the title.
    void paintLabels(QPainter& painter, double headingY) const;
    [[nodiscard]] const ClockScale& scale() const { return scale_; }

private:
    [[nodiscard]] double yOf(double mhz) const { return bottom_ - scale_.range.fractionOf(mhz) * (bottom_ - top_); }
    /// Whether the columns are so narrow that dots would be confetti.
    [[nodiscard]] bool isDense(const Column& column) const;
    [[nodiscard]] bool isLine(std::size_t column, std::size_t core) const;
    [[nodiscard]] std::vector<double> gridMhz() const;
    void paintLines(QPainter& painter, const CoreGroup& group, std::size_t first, bool picked) const;
    void paintDots(QPainter& painter, std::size_t column) const;
    void paintLevels(QPainter& painter) const;

    const BandContext& context_;
    const PictureData& data_;
    std::vector<ClockLevel> levels_;
    ClockScale scale_;
    int top_;
    int bottom_;
};

} // namespace turboscope
