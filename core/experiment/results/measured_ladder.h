#pragma once

#include "experiment/results/result.h"
#include "os/process/identity.h"

namespace turboscope {

/// The ladder that a finished turbo-ladder experiment found with the integer workload. Empty for any other result, and
/// for one that a cap or turbo being off held down.
std::vector<TurboStep> measuredLadderOf(const Result& result);

/// Keeps a real machine's measured ladder in the user's data folder, which several machines may share.
void rememberLadder(const Result& result, const std::string& host = hostName());
/// This host's own, else the newest that was measured on the same CPU. Empty if there is none.
std::vector<TurboStep> rememberedLadder(const Machine& machine, const std::string& host = hostName());

} // namespace turboscope
