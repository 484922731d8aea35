#pragma once

#include "picture/picture_data.h"

namespace turboscope {

/// For example "4.70" for 4700 MHz. The caller adds the unit where there is room for it.
QString inGigahertz(double mhz, int decimals = 2);

/// A base clock or a turbo step.
struct ClockLevel {
    double mhz = 0;
    QString label;
    std::optional<std::size_t> kind; ///< Nothing for a base clock, which is grey.
    bool minor = false;              ///< An idle machine with many levels does without it.
};

/// Those that matter most come first, since not all may have room for a label.
std::vector<ClockLevel> clockLevelsOf(const Machine& machine);

struct ClockScale {
    ClockRange range;
    bool mostlyIdle = false; ///< The mean of all cores is then drawn throughout.
    bool showsMean = false;  ///< Otherwise it is drawn where no core works, if the range holds it.

    bool operator==(const ClockScale&) const = default;
};

/// Covers the working cores and their levels. On a mostly idle machine it reaches down to the idle clocks.
ClockScale clockScaleOf(const PictureData& data, const std::vector<ClockLevel>& levels);

} // namespace turboscope
