#pragma once

#include "statistics/statistics.h"

namespace turboscope {

struct MinistatOptions {
    double confidencePct = 95;
    int width = 74;
    bool separateBars = false; ///< As ministat -s.
};

/// What classic ministat prints: the legend, the dot plot, and the table with a test of each set against the first.
std::string ministatText(std::span<const NumberSet> sets, const MinistatOptions& options = {});

} // namespace turboscope
