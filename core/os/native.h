#pragma once

#include "os/os.h"

#include <sys/types.h>

// The code that differs between operating systems. The build picks native_linux.cpp or native_freebsd.cpp.
namespace turboscope {

/// The machine that this program runs on. The first call notes which CPUs we may use, before any thread is pinned.
std::shared_ptr<Os> nativeOs();

/// Pins the calling thread, and with it whatever that thread starts. Allocates nothing.
bool pinThread(const CpuSet& cpus);
bool pinThread(int cpu);
/// The CPUs that a process may use; 0 is the calling thread. Empty if the process is gone.
CpuSet affinityOf(pid_t process);
/// Whether a process may run outside `cpus`. Allocates nothing.
bool mayRunOutside(pid_t process, const CpuSet& cpus);

} // namespace turboscope
