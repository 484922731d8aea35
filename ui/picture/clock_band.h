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
    /// Whether some cores are picked or some programs chosen, so that all else steps back.
    [[nodiscard]] bool hasFocus() const { return !context_.picked.empty() || !context_.chosen.empty(); }
    /// A program has only a clock while busy.
    [[nodiscard]] bool showsChosenClock() const {
        return !context_.chosen.empty() && data_.options.figure == ClockFigure::Busy;
    }
    /// By CoreOrder::cores: whether it is in that focus.
    [[nodiscard]] std::vector<bool> focusedCores(const Column& column) const;
    void paintLines(QPainter& painter, const LaneGroup& group, std::size_t first, bool focused) const;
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
