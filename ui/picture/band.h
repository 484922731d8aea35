#pragma once

#include "picture/time_axis.h"

namespace turboscope {

/// What the bands of one picture share.
struct BandContext {
    const PictureData& data;
    const Pens& pens;
    TimeAxis axis;
    QRect area; ///< Of the whole picture.
    CpuSet picked;
    double pixelRatio = 1;
    std::vector<ProgramId> chosen; ///< These programs are lit up, and all else steps back.

    [[nodiscard]] double textLeft() const { return area.left() + cardPadding; }
    [[nodiscard]] double textRight() const { return area.right() - cardPadding + 4; }
    /// Where the labels beside the plots end on the left, and begin on the right.
    [[nodiscard]] double leftLabels() const { return axis.left - 8; }
    [[nodiscard]] double rightLabels() const { return axis.right + 8; }
    [[nodiscard]] bool isPicked(std::size_t core) const {
        return !picked.empty() &&
               std::ranges::any_of(data.order.cores[core].cpus, [&](int cpu) { return picked.contains(cpu); });
    }
};

/// A figure's line through the middles of the columns from `first` on, broken where it is unknown and at holes.
/// `fill` colours what lies between the line and the height `bottom`.
void paintSeries(QPainter& painter, const PictureData& data, const TimeAxis& axis, std::size_t first,
                 const std::function<double(const Column&)>& yOf, const QPen& pen, const QColor& fill = Qt::transparent,
                 double bottom = 0);

void paintDashedLevel(QPainter& painter, double left, double right, double y, const QColor& colour);

} // namespace turboscope
