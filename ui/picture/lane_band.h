#pragma once

#include "picture/band.h"
#include "picture/lane_rows.h"

namespace turboscope {

/// A lane for each core, divided by share of time: busy time coloured by its clock, and above it ever deeper sleep.
class LaneBand {
public:
    LaneBand(const BandContext& context, LaneRows rows)
        : context_(context), data_(context.data), rows_(std::move(rows)) {}

    void paintData(QPainter& painter, std::size_t first) const;
    /// The labels give the figures of `readout`, which may be null.
    void paintLabels(QPainter& painter, double headingY, const Column* readout, bool isMean) const;
    [[nodiscard]] const LaneRows& rows() const { return rows_; }

    /// What the labels need on each side of the plot.
    static double leftWidth(const Pens& pens, const CoreOrder& order, const LaneRows& rows);
    static double rightWidth(const Pens& pens, const Machine& machine);

private:
    [[nodiscard]] std::vector<QRgb> pixelsOf(const Column& column, int height) const;
    /// Returns where it begins.
    double paintLegend(QPainter& painter, double y, const Column& column) const;
    void paintLabel(QPainter& painter, const LaneRun& label, const Column* readout) const;

    const BandContext& context_;
    const PictureData& data_;
    LaneRows rows_;
};

} // namespace turboscope
