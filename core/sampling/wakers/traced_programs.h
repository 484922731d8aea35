#pragma once

#include "os/os.h"
#include "samples/wakers.h"

namespace turboscope {

/// A trace knows only threads. This finds the programs of those that still run, in Linux's /proc.
void lookUpPrograms(Os& os, Wakers& wakers);

} // namespace turboscope
