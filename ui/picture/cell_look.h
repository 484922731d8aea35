#pragma once

#include "picture/picture_data.h"

#include <QColor>

// How a core's time is coloured and told, the same in the lanes and on the chip map.
namespace turboscope {

struct TimeShare {
    float fraction = 0;
    QRgb colour = 0;
};

/// The colours of one column's shares of time.
class SharePalette {
public:
    SharePalette(const PictureData& data, const SleepStates& states);

    [[nodiscard]] QColor busyColour(double mhz) const;
    [[nodiscard]] QColor sleepColour(std::size_t state) const { return sleep_.at(state); }
    [[nodiscard]] static QColor stolenColour();
    /// Busy time first, then ever deeper sleep. They add up to 1, or there are none where the load is unknown.
    std::span<const TimeShare> sharesOf(const CoreCell& cell);

private:
    ClockRange heat_;
    std::vector<QRgb> sleep_;
    std::vector<TimeShare> shares_;
};

/// For what steps back behind a chosen program.
QColor dimmedColour(const QColor& colour);

/// "C7 88%". Empty for a core that never slept.
QString mainSleepOf(const SleepStates& states, const CoreCell& cell);
/// "busy 98%" for a working core, else its main sleep.
QString mainShareOf(const SleepStates& states, const CoreCell& cell);

} // namespace turboscope
