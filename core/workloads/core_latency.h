#pragma once

#include "machine/machine.h"
#include "os/os.h"

#include <functional>

// How long a cache line takes from one core to another.
namespace turboscope {

struct CorePair {
    int first = 0; ///< A CPU, below `second`.
    int second = 0;
    double ns = missing; ///< One way.
};

/// Between the first usable CPUs of the cores: every pair up to 32 cores, and past that some pairs from each two L3
/// domains. Where only one core is usable, between its two threads. A simulated machine's is simulated. Nothing if it
/// is cancelled. Throws an Error with a lower-case reason if no pair can be measured; it never hangs.
std::optional<std::vector<CorePair>> measureCoreLatency(Os& os, const Machine& machine,
                                                        const std::function<bool()>& cancelled);

/// Pairs that are alike.
struct LatencyClass {
    std::string name; ///< "P to P", "Within an E cluster", "Within a die", "Between dies", "Between packages".
    double medianNs = missing;
    bool crossesL3 = false;
};

/// The nearest first. A machine whose cores are all alike has one class, "Core to core".
std::vector<LatencyClass> latencyClasses(const Machine& machine, const std::vector<CorePair>& pairs);

} // namespace turboscope
