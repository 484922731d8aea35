#pragma once

#include "base/missing.h"

#include <optional>
#include <string_view>

namespace turboscope {

/// What a pasted command line says of the table below it.
struct TurbostatOptions {
    double intervalS = missing;
    bool summaryOnly = false;
};

/// Nothing unless the line calls turbostat with an option.
std::optional<TurbostatOptions> readTurbostatOptions(std::string_view line);

/// `missing` for text that is no length of an interval.
double plausibleSeconds(std::string_view text);

} // namespace turboscope
