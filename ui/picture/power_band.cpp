#include "picture/power_band.h"

#include "style/theme.h"

#include <QPainter>

namespace turboscope {
namespace {

constexpr double coolestC = 20;

double roundTop(double value) {
    const double magnitude = std::pow(10, std::floor(std::log10(std::max(value, 1.0))));
    constexpr std::array factors{1.0, 1.5, 2.0, 3.0, 4.0, 5.0, 7.5, 10.0};
    const auto* factor = std::ranges::lower_bound(factors, value / magnitude);
    return magnitude * (factor != factors.end() ? *factor : 10);
}

} // namespace

QString formatWatts(double watts) {
    return known(watts) ? QString::number(watts, 'f', watts < 9.95 ? 1 : 0) + " W" : "-";
}

PowerBand::PowerBand(const BandContext& context, int top, int bottom)
    : context_(context), data_(context.data), top_(top), bottom_(bottom) {
    if (const double watts = data_.highest(&Column::watts); known(watts)) {
        // A limit far above an idle machine's power would flatten its line.
        const double limitW = data_.columns.back()->limits.longTermW;
        topW_ = roundTop(limitW < 2.5 * watts ? 1.05 * std::max(limitW, watts) : 1.3 * watts);
    }
    if (const double celsius = data_.highest(&Column::celsius); known(celsius)) {
        const double limitC = knownOr(throttlePointC(*data_.machine), 100);
        topC_ = std::max(celsius > limitC ? 5 * std::ceil(celsius / 5) : limitC, 2 * coolestC);
    }
}

double PowerBand::yOfWatts(double watts) const {
    return bottom_ - watts / topW_ * (bottom_ - top_);
}

double PowerBand::yOfCelsius(double celsius) const {
    return bottom_ - std::max(celsius - coolestC, 0.0) / (topC_ - coolestC) * (bottom_ - top_);
}

void PowerBand::paintData(QPainter& painter, std::size_t first) const {
    const TimeAxis& axis = context_.axis;
    for (const int y : {top_, bottom_}) {
        painter.fillRect(axis.left, y, axis.right - axis.left, 1, theme().grid);
    }
    paintSeries(
        painter, data_, axis, first, [&](const Column& column) { return yOfWatts(column.watts); },
        QPen(theme().power, 1.3), withAlpha(theme().power, 0.15), bottom_);
    paintSeries(
        painter, data_, axis, first,
        [&](const Column& column) { return known(column.celsius) ? yOfCelsius(column.celsius) : missing; },
        QPen(theme().temperature, 1.3));
}

/// The user may have changed it, so each stretch has its own line.
void PowerBand::paintLimit(QPainter& painter, double PowerLimits::*limit) const {
    for (auto from = data_.columns.begin(); from != data_.columns.end();) {
        const double watts = knownOr((*from)->limits.*limit, 0);
        const auto to = std::find_if(from, data_.columns.end(), [&](const ColumnPtr& column) {
            return knownOr(column->limits.*limit, 0) != watts;
        });
        if (watts > 0 && watts <= topW_) {
            const QRectF band = context_.axis.band({(*from)->span.fromS, to[-1]->span.toS}, 0, 0);
            paintDashedLevel(painter, band.left(), band.right(), yOfWatts(watts), withAlpha(theme().power, 0.6));
        }
        from = to;
    }
}

void PowerBand::paintLabels(QPainter& painter, const Column* readout) const {
    const Pens& pens = context_.pens;
    const TextPen& small = pens.small;
    pens.heading.write(painter, {context_.textLeft(), top_ + 3.0}, known(topW_) ? "Power" : "Heat", theme().text);
    double readoutY = top_ + 5;
    std::vector<double> taken;
    const auto label = [&](double y, const QString& text, const QColor& colour) {
        y = !taken.empty() && y < top_ + small.pitch() + 1 ? top_ + small.pitch() + 1 : y;
        if (std::ranges::none_of(taken, [&](double other) { return std::abs(other - y) <= small.pitch(); })) {
            small.write(painter, {context_.rightLabels(), y}, text, colour);
            taken.push_back(y);
        }
    };
    if (known(topC_)) {
        label(top_, QString(topC_ == throttlePointC(*data_.machine) ? "%1 °C limit" : "%1 °C").arg(topC_),
              theme().temperature);
    }
    if (known(topW_)) {
        small.write(painter, {context_.leftLabels(), 1.0 * top_}, QString("%1 W").arg(topW_), theme().power,
                    Qt::AlignRight);
        small.write(painter, {context_.leftLabels(), bottom_ - 3.0}, "0", theme().muted, Qt::AlignRight);
        for (const auto& [limit, name] :
             {std::pair(&PowerLimits::longTermW, " limit"), {&PowerLimits::shortTermW, " briefly"}}) {
            paintLimit(painter, limit);
            if (const double watts = data_.columns.back()->limits.*limit; watts > 0 && watts <= topW_) {
                label(yOfWatts(watts), formatWatts(watts) + name, theme().power);
            }
        }
        readoutY += small.lineHeight();
        pens.smallBold.write(painter, {context_.textLeft(), readoutY},
                             formatWatts(readout != nullptr ? readout->watts : missing), theme().power);
    }
    if (known(topC_)) {
        label(bottom_ - 3, QString("%1 °C").arg(coolestC), theme().muted);
        const bool read = readout != nullptr && known(readout->celsius);
        pens.smallBold.write(painter, {context_.textLeft(), readoutY + small.lineHeight()},
                             read ? QString("%1 °C").arg(qRound(readout->celsius)) : "-", theme().temperature);
    }
}

} // namespace turboscope
