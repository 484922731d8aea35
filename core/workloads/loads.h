#pragma once

#include "simulator/simulator.h"
#include "workloads/workloads.h"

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

StepResult vectorStep();
Step makeRateStep(const LoadSpec& spec);
/// `partners` are the CPUs that the worker is to wake or to interrupt.
Step makeCostStep(const LoadSpec& spec, const CpuSet& partners);

inline double steadySeconds() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Keeps the compiler from dropping the work that led to a value.
template <typename Value>
void keep(Value& value) {
    asm volatile("" : "+m"(value) : : "memory");
}

} // namespace turboscope
