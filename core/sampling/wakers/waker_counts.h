#pragma once

#include "sampling/wakers/waker_follower.h"

namespace turboscope {

/// The estimate that needs no privilege, from the counts of threads, interrupts and idle states.
std::unique_ptr<WakerSource> openWakerCounts(Os& os, MachinePtr machine);

} // namespace turboscope
