#pragma once

#include "machine/settings.h"

namespace turboscope {

/// Whether turbo is off on all of these CPUs: for the whole machine, or by each one's own policy.
bool turboIsOffFor(const Settings& settings, const CpuSet& cpus);

} // namespace turboscope
