#pragma once

#include "machine/machine.h"

namespace turboscope {

/// After a hotplug: the kernel forgets an offline CPU's place, and we do not.
void keepOfflineCpus(Machine& machine, const Machine& before);

} // namespace turboscope
