#pragma once

namespace turboscope {

/// What a thread or a process has cost since it started.
struct Cost {
    double cpuS = 0;
    double wakeUps = 0;

    friend Cost operator+(Cost a, Cost b) { return {a.cpuS + b.cpuS, a.wakeUps + b.wakeUps}; }
};

Cost threadCost();
Cost processCost();

} // namespace turboscope
