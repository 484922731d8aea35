#pragma once

#include "machine/machine.h"

namespace turboscope {

// The clock on the box, which the kernel often does not know. The user gives it, and it is saved for that model of CPU.

inline constexpr double lowestRatedMhz = 100;
inline constexpr double highestRatedMhz = 10000;

/// Throws a UsageError unless some CPU could be rated so.
void checkRatedClock(double mhz);
/// Throws a UsageError unless this CPU could.
void checkRatedClock(const Machine& machine, double mhz);

/// `missing` where none is saved.
double rememberedRatedClock(const Machine& machine);
/// `missing` forgets it. Does nothing for a CPU without a name, such as a turbostat log's. Throws an Error if the file
/// cannot be read or written.
void rememberRatedClock(const Machine& machine, double mhz);

} // namespace turboscope
