#pragma once

#include "experiment/result.h"

namespace turboscope {

/// The ladder that a finished turbo-ladder experiment found with the integer workload. Empty for any other result, and
/// for one that a cap or turbo being off held down.
std::vector<TurboStep> measuredLadderOf(const Result& result);

/// Keeps a real machine's measured ladder in the user's data folder, for that CPU alone.
void rememberLadder(const Result& result);
std::vector<TurboStep> rememberedLadder(const Machine& machine);

} // namespace turboscope
