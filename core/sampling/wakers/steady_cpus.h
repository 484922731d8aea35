#pragma once

#include "sampling/wakers/waker_follower.h"

namespace turboscope {

/// Gives only the CPUs that have been online since `machine` was described, and notes each one that it drops. An
/// unplugged CPU's counts are partial, and it is no longer traced when it is back.
std::unique_ptr<WakerSource> keptToSteadyCpus(Os& os, const Machine& machine, std::unique_ptr<WakerSource> source,
                                              NoteSink note);

} // namespace turboscope
