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
    /// From when the clock holds 95% of the final one. `missing` if it does from the start, so that no ramp was seen.
    double reachMs = missing;
    double lostMs = missing; ///< How much longer work that starts from idle takes than at the final clock.
    bool stillRising = false;
};

inline constexpr int rampTrials = 15;
/// About how long measureRamp() takes.
inline constexpr double rampTakesS = 5;

/// Lets the CPU sleep and wakes it, again and again, on a thread of its own. A simulated machine's is simulated, and
/// its time passes. Nothing if it is cancelled. Throws an Error with a lower-case reason if it cannot be measured.
std::optional<Ramp> measureRamp(Os& os, int cpu, const std::function<bool()>& cancelled);

} // namespace turboscope
