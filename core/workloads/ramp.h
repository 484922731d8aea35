#pragma once

#include "base/missing.h"
#include "os/os.h"

#include <functional>

// How fast a core's clock rises when it wakes from idle.
namespace turboscope {

struct RampPoint {
    double atMs = 0; ///< Since waking: the middle of a bin. The bins are even on a log axis.
    double mhz = 0;  ///< The median of the trials.
};

struct Ramp {
    std::vector<RampPoint> points; ///< Rising in time.
    int trials = 0;
    double firstMhz = missing;
    double finalMhz = missing;
    /// When the clock comes up to 95% of the final one. `missing` if no ramp was seen: it was never below 90%.
    double reachMs = missing;
    double lostMs = missing; ///< How much longer the ramp makes work that starts from idle. `missing` without one.
    bool stillRising = false;
};

inline constexpr int rampTrials = 15;
/// About how long measureRamp() takes.
inline constexpr double rampTakesS = 5;

/// Lets the CPU sleep and wakes it, again and again, on a thread of its own. A simulated machine's is simulated, and
/// its time passes. Nothing if it is cancelled. Throws an Error with a lower-case reason if it cannot be measured.
std::optional<Ramp> measureRamp(Os& os, int cpu, const std::function<bool()>& cancelled);

} // namespace turboscope
