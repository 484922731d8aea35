#pragma once

#include "statistics/ministat.h"

namespace turboscope {

/// ministat's seven symbols, then letters.
char plotSymbol(std::size_t setIndex);

/// A dot for each value, above a bar for each set's deviation with its median (M) and average (A).
std::string dotPlot(std::span<const NumberSet> sets, std::span<const Summary> summaries,
                    const MinistatOptions& options);

} // namespace turboscope
