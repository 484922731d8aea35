#pragma once

#include "machine/machine.h"
#include "os/os.h"

namespace turboscope {

/// Only what describes the CPU and its settings: no host name, serial number or kernel command line.
std::string writeCapture(Os& os, const Machine& machine);

} // namespace turboscope
