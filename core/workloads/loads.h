#pragma once

#include "simulator/simulator.h"
#include "workloads/workloads.h"

#include <algorithm>
#include <chrono>
#include <functional>

namespace turboscope {

/// A built-in workload on threads of this process, so that it cannot outlive us.
std::unique_ptr<Load> startWorkers(const LoadSpec& spec);
std::unique_ptr<Load> startSimulatedLoad(Simulator& simulator, const Machine& machine, const LoadSpec& spec);

struct StepResult {
    double count = 0;
    double seconds = missing; ///< Given by the workloads that time their own events.
};

/// About a millisecond of a workload. Made and called on the worker's own thread.
using Step = std::function<StepResult()>;

/// Readies the calling thread for work on these CPUs alone, or throws an Error.
void becomeWorkerOn(const CpuSet& cpus);

/// The widest vectors of the CPU that this program runs on.
int nativeVectorBits();
/// `bits` is one of vectorWidths(), or 0 for the widest.
Step makeVectorStep(int bits);
Step makeRateStep(const LoadSpec& spec);
/// `partners` are the CPUs that the worker is to wake or to interrupt.
Step makeCostStep(const LoadSpec& spec, const CpuSet& partners);

inline double steadySeconds() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// `missing` for no values.
inline double medianByReordering(std::span<double> values) {
    if (values.empty()) {
        return missing;
    }
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return values.size() % 2 == 1 ? *middle : (*middle + *std::max_element(values.begin(), middle)) / 2;
}

/// Keeps the compiler from dropping the work that led to a value.
template <typename Value>
void keep(Value& value) {
    asm volatile("" : "+m"(value) : : "memory");
}

} // namespace turboscope
