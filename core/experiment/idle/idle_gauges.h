#pragma once

#include "experiment/idle/idle_search.h"

// How an idle search tells better windows from worse ones while it chooses. No claim rests on this.
namespace turboscope {

using IdleWindows = std::vector<IdleWindow>;

/// A figure in which a set of changes did better than the start.
struct IdleGauge {
    std::function<double(const IdleWindow&)> cost; ///< Lower is better.
    int depth = 0;                                 ///< The N of the PCN from which it counts time; 0 for watts.
    double leastLoss = 0;                          ///< A smaller one is not worth a change.
};

/// The shallowest first. Empty if nothing was gained.
std::vector<IdleGauge> gainsOver(const IdleWindows& start, const IdleWindows& changed);

/// Whether `without` is worse than `with` in any gauge, by more than chance explains at this `risk`. The noise is that
/// within each of the `alike` groups.
bool suffers(const std::vector<IdleGauge>& gauges, const IdleWindows& with, const IdleWindows& without,
             const std::vector<const IdleWindows*>& alike, double risk);

/// Why a window cannot be set beside the `usual` ones, as in "a load came"; empty if it can.
std::string disturbanceAgainst(const IdleWindow& window, const IdleWindows& usual);

} // namespace turboscope
