#pragma once

#include "statistics/statistics.h"

namespace turboscope {

struct MinistatOptions {
    double confidencePct = 95;
    int width = 74;
    bool separateBars = false; ///< As ministat -s.
};

/// The dot plot, table and pooled test of classic ministat, each set against the first.
std::string ministatText(std::span<const NumberSet> sets, const MinistatOptions& options = {});

} // namespace turboscope
