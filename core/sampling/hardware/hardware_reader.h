#pragma once

#include "machine/cpu_models.h"
#include "os/os.h"
#include "sampling/hardware/hardware_counters.h"

namespace turboscope {

/// Reads the privileged counters in this process. It follows hotplug by itself, and threads may share it.
/// With `tryPerf` false it keeps to the MSR device.
std::shared_ptr<HardwareSource> openHardware(Os& os, bool tryPerf = true);
/// The same through another program. One that is still `privileged` can open a device that appears later.
std::shared_ptr<HardwareSource> openHardware(Os& os, std::shared_ptr<CounterAccess> access, bool tryPerf,
                                             bool privileged);

/// The live bits of a limit-reason register, as limitBit()s.
unsigned decodeLimitReasons(ReasonLayout layout, std::uint64_t value);

} // namespace turboscope
