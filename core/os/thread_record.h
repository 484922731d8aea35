#pragma once

#include "base/missing.h"

#include <cstdint>
#include <string>

namespace turboscope {

/// One thread, at the moment that it was read. Both names are untrusted text.
struct ThreadRecord {
    int id = 0;
    int process = 0;
    int parent = 0; ///< Of its process, like the next two.
    int group = 0;
    int session = 0;
    /// When it started, in a unit of the OS's; on FreeBSD, when its process did. It tells apart two owners of one id.
    std::uint64_t start = 0;
    std::string name;
    std::string processName; ///< Only on FreeBSD. On Linux a process goes by the name of its first thread.
    int threads = 0;         ///< Of its process. Only on Linux.
    int lastCpu = -1;
    bool runnable = false; ///< It runs, or waits for a CPU.
    bool ended = false;    ///< A zombie.
    bool ofKernel = false;
    double runS = missing;   ///< On Linux in steps of 10 ms; see SchedulerTimes.
    double sleeps = missing; ///< Only on FreeBSD; see readLinuxSleeps().
};

} // namespace turboscope
