#pragma once

#include "explain/explain.h"

namespace turboscope {

/// The one clock that stands for the machine: that of the judged cores, or with none busy, the mean clock while busy.
double headlineClockMhz(const Explanation& explanation);
/// The same for one sample, without the cost of explaining it.
double headlineClockMhz(const Machine& machine, const Settings& settings, const Sample& sample);

/// How many of `cores` were active in the judged seconds. Empty where the samples cannot tell.
std::optional<int> headlineActiveCores(const Machine& machine, const std::vector<CpuSet>& cores,
                                       const Explanation& explanation);

} // namespace turboscope
