#pragma once

#include "machine/machine.h"
#include "os/process/identity.h"

namespace turboscope {

// The clock on the box, which the kernel often does not know. The user gives it, and it is saved for that model of CPU.

/// Throws a UsageError unless some CPU could be rated so.
void checkRatedClock(double mhz);
/// Throws a UsageError unless this CPU could.
void checkRatedClock(const Machine& machine, double mhz);

/// `missing` where none is saved.
double rememberedRatedClock(const Machine& machine);
/// `missing` forgets it. Does nothing for a CPU without a name, such as a turbostat log's. Throws an Error if the file
/// cannot be read or written.
void rememberRatedClock(const Machine& machine, double mhz);

// The turbo limits that an experiment has measured. They stand in where the CPU's own cannot be read.

/// Saves them in the user's data folder, which several machines may share. Throws an Error if it cannot.
void rememberTurboLimits(const Machine& machine, const std::vector<TurboStep>& limits,
                         const std::string& host = hostName());
/// This host's own, else the newest that were measured on the same CPU. Empty if there are none.
std::vector<TurboStep> rememberedTurboLimits(const Machine& machine, const std::string& host = hostName());

} // namespace turboscope
