#pragma once

#include "experiment/checkup/checkup.h"

namespace turboscope {

/// A step down, and the points that follow it until the next one.
struct FoundStep {
    StepDown step; ///< Without its diagnosis.
    /// The first point at the new level. For a slide, which has none, its last.
    std::size_t settled = 0;
};

/// The lasting falls of the fastest group's clock, in order of time. A dip that recovers is none.
std::vector<FoundStep> findStepsDown(std::span<const SustainedPoint> points);

/// When Intel's long-term limit binds, for a load of `loadW` that starts with the limit's running mean at `beforeW`.
/// `missing` if it never does.
double secondsUntilLongTermLimit(double limitW, double windowS, double loadW, double beforeW);

} // namespace turboscope
