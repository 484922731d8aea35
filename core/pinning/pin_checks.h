#pragma once

#include "machine/machine.h"
#include "samples/programs.h"

// Whether a program may be pinned. Nothing here changes a mask.
namespace turboscope {

/// Empty if the process may be pinned; else the reason, as an Error would give it. It is cheap.
std::string whyNotPinnable(Os& os, int pid);

/// That, and whatever else can be told ahead: the CPUs, the program's cpuset, and other Turboscopes' pins. Returns the
/// program with its start, where 0 means whichever has the id now. Throws an Error with the reason.
ProgramId requirePinnable(Os& os, const Machine& machine, ProgramId program, const CpuSet& cpus);

/// "process 12 has ended", with a word on the next owner of its id if there is one. Empty while it runs.
std::string describeProgramEnd(Os& os, ProgramId program);

} // namespace turboscope
