#pragma once

#include "picture/picture_data.h"
#include "style/painting.h"

namespace turboscope {

/// Turns times into pixels. As the span moves on, every time moves by the same whole number of the device's pixels.
class TimeAxis {
public:
    TimeAxis(TimeSpan span, int left, int right, double pixelRatio);

    [[nodiscard]] double xOf(double timeS) const { return right + (timeS - endS_) * pixelsPerS_; }
    [[nodiscard]] double timeAt(double x) const { return endS_ + (x - right) / pixelsPerS_; }
    [[nodiscard]] double pixelsPerS() const { return pixelsPerS_; }
    /// The part of the plot's width that the span covers, between these two heights.
    [[nodiscard]] QRectF band(TimeSpan span, double top, double bottom) const;

    int left;
    int right;

private:
    double pixelsPerS_;
    double endS_;
};

/// The time of day, or the time since the start, as exactly as `stepS` calls for.
QString formatAxisTime(const PictureData& data, double timeS, double stepS = 1);

/// The times under the charts, centred on the height `y`. The cursor's own time takes the place of those near it.
void paintTimeLabels(QPainter& painter, const Pens& pens, const PictureData& data, const TimeAxis& axis, double y,
                     double cursorS);

} // namespace turboscope
