#pragma once

namespace turboscope {

/// The t that a share `risk` of Student's distribution lies beyond, both tails together. Infinite `degreesOfFreedom`
/// give the normal distribution.
double criticalT(double degreesOfFreedom, double risk);

} // namespace turboscope
