#pragma once

#include "machine/machine.h"
#include "os/process/identity.h"

// The turbo limits that an experiment has measured. They stand in where the CPU's own cannot be read.
namespace turboscope {

/// Saves them in the user's data folder, which several machines may share. Throws an Error if it cannot.
void rememberTurboLimits(const Machine& machine, const std::vector<TurboStep>& limits,
                         const std::string& host = hostName());
/// This host's own, else the newest that were measured on the same CPU. Empty if there are none.
std::vector<TurboStep> rememberedTurboLimits(const Machine& machine, const std::string& host = hostName());

} // namespace turboscope
