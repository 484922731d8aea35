#pragma once

#include "os/os.h"

#include <sys/types.h>

#include <chrono>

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

/// Sleeps without the slack that a kernel adds to timers so as to merge them. Under Linux the thread's later timers
/// have none either. FreeBSD allows it from version 15.
void sleepExactly(std::chrono::nanoseconds length);

} // namespace turboscope
