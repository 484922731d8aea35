#pragma once

#include "workloads/ramp.h"

#include <span>
#include <vector>

// From the timings of equal slices of work to the ramp that they show.
namespace turboscope {

inline constexpr double rampLengthMs = 100;
inline constexpr int rampBinsPerDecade = 20;

/// The slices of one wake-up, which follow each other without a gap.
struct RampTrial {
    std::vector<double> slicesNs;
    double overheadNs = 0; ///< The part of each that went to reading the time.
};

/// Throws an Error if too little of the trials was undisturbed.
Ramp analyseRamp(std::span<const RampTrial> trials, double cyclesPerSlice);

} // namespace turboscope
