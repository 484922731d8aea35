#pragma once

#include "sampling/readers.h"

// The counts from which wakers are estimated without privilege.
namespace turboscope {

struct ThreadCount {
    int pid = 0; ///< What the system's tools take to move it: the thread's id on Linux, the process's on FreeBSD.
    std::string name;
    int lastCpu = -1;
    double sleeps = missing;
    double runs = missing; ///< While this stands still, so does the rest.
};

/// By the thread's id.
using ThreadCounts = std::map<int, ThreadCount>;

struct DeviceCount {
    std::string name;
    std::map<int, double> byCpu;
};

struct WakerCounts {
    Counters counters;
    ThreadCounts threads;
    std::map<int, DeviceCount> devices; ///< By IRQ. FreeBSD does not say on which CPU they arrive, so has none.
};

/// Threads that have not run since `last` are copied from it.
ThreadCounts readThreadCounts(Os& os, const ThreadCounts& last);
std::map<int, DeviceCount> readDeviceCounts(Os& os);

/// Pure arithmetic. It leaves the states' targets unknown.
Wakers estimateWakers(const Machine& machine, const WakerCounts& before, const WakerCounts& after,
                      std::size_t mostCauses);

} // namespace turboscope
