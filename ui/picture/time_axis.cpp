#include "picture/time_axis.h"

#include "base/quantities.h"
#include "state/qt_text.h"
#include "style/theme.h"

#include <QDateTime>

namespace turboscope {
namespace {

double tickStepS(double leastS) {
    constexpr std::array steps{0.05,  0.1,   0.2,   0.5,   1.0,    2.0,    5.0,    10.0,    20.0,    30.0,   60.0,
                               120.0, 300.0, 600.0, 900.0, 1800.0, 3600.0, 7200.0, 10800.0, 21600.0, 43200.0};
    const auto* step = std::ranges::lower_bound(steps, leastS);
    return step != steps.end() ? *step : daySpanS * std::ceil(leastS / daySpanS);
}

} // namespace

TimeAxis::TimeAxis(TimeSpan span, int leftEdge, int rightEdge, double pixelRatio) : left(leftEdge), right(rightEdge) {
    // Rounded, because the difference of two Unix times is not the same from one frame to the next.
    const double lengthS = std::max(std::round(span.lengthS() * 1000) / 1000, 0.001);
    pixelsPerS_ = std::max(right - left, 1) / lengthS;
    endS_ = std::round(span.toS * pixelsPerS_ * pixelRatio) / (pixelsPerS_ * pixelRatio);
}

QRectF TimeAxis::band(TimeSpan span, double top, double bottom) const {
    const auto within = [&](double timeS) { return std::clamp<double>(xOf(timeS), left, std::max(left, right)); };
    return {QPointF(within(span.fromS), top), QPointF(within(span.toS), bottom)};
}

QString formatAxisTime(const PictureData& data, double timeS, double stepS) {
    const int decimals = (stepS < 1 ? 1 : 0) + (stepS < 0.1 ? 1 : 0);
    if (!data.options.timeOfDay) {
        return qs(formatElapsed(std::max(timeS - data.originS, 0.0), decimals));
    }
    const QDateTime time = QDateTime::fromMSecsSinceEpoch(std::llround(1000 * timeS));
    if (stepS >= 60) {
        return time.toString(stepS >= 43200 ? "MM-dd HH:mm" : "HH:mm");
    }
    return decimals == 0 ? time.toString("HH:mm:ss") : time.toString("HH:mm:ss.zzz").chopped(3 - decimals);
}

void paintTimeLabels(QPainter& painter, const Pens& pens, const PictureData& data, const TimeAxis& axis, double y,
                     double cursorS) {
    const double labelWidth = pens.small.width("00:00:00.00");
    const double stepS = tickStepS(1.45 * labelWidth / axis.pixelsPerS());
    const bool pointing = data.span.contains(cursorS);
    if (pointing) {
        const QString text = formatAxisTime(data, cursorS, std::min(stepS / 5, 1.0));
        pens.smallBold.write(painter, {axis.xOf(cursorS), y}, text, theme().text, Qt::AlignHCenter);
    }
    const double firstS = data.options.timeOfDay ? data.span.fromS : std::max(data.span.fromS, data.originS);
    for (double tick = std::ceil((firstS - data.originS) / stepS); data.originS + tick * stepS <= data.span.toS;
         ++tick) {
        const double timeS = data.originS + tick * stepS;
        if (!pointing || std::abs(axis.xOf(timeS) - axis.xOf(cursorS)) > labelWidth + 6) {
            pens.small.write(painter, {axis.xOf(timeS), y}, formatAxisTime(data, timeS, stepS), theme().muted,
                             Qt::AlignHCenter);
        }
    }
    if (!data.options.timeOfDay) {
        pens.small.write(painter, {axis.right + labelWidth / 2 + 4, y}, "from start", theme().muted);
    }
}

} // namespace turboscope
