#pragma once

#include "explain/rules/situation.h"

// A cap is judged against the clock that was sampled or read beside it.
namespace turboscope {

/// Whether one of these CPUs ran clearly faster than the cap allows.
bool runsAboveCap(const Situation& now, const CpuSet& cpus, double capMhz);
/// The policy's cap; `missing` if it has none, or the clock exceeds it.
double capInForceMhz(const Situation& now, const PolicySettings& policy);
/// Whether max_perf_pct is lowered, and the clock does not exceed it.
bool percentCapIsInForce(const Situation& now);
/// Two sentences on the lowest cap that is set, but exceeded. Empty if there is none.
std::string describeUnenforcedCap(const Situation& now);
/// A sentence for a cap that only a doubtful reading exceeds. Empty if none does.
std::string doubtFromReadings(const Situation& now, const CpuSet& cpus, double capMhz);
/// Whether the busy CPUs' clock is near some limit that was read, whichever CPU's it is.
bool runsAtSomeLimit(const Situation& now);

/// What a log's HWP request allows this busy CPU; `missing` where it is not shown to hold there.
double hwpCapMhzOn(const Situation& now, int cpu);
std::optional<Finding> capByHwpRequest(const Situation& now);
/// For a driver whose table of clocks ends below the hardware's highest.
std::optional<Finding> capByDriversSteps(const Situation& now);

} // namespace turboscope
