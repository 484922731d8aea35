#pragma once

#include "samples/sample.h"

namespace turboscope {

/// A package state counts as reached from this share of the time.
inline constexpr double reachedFromPct = 5;

/// How deeply a package slept.
struct PackageSleep {
    double totalPct = missing; ///< In PC2 or deeper; `missing` where no state is counted.
    int deepest = 0;           ///< The N of the deepest PCN that was reached, or 0.
    double deepestPct = missing;
    double deeperPct = missing; ///< In all states deeper than that one; `missing` if none is counted.

    [[nodiscard]] bool counted() const { return known(totalPct); }
};

/// The GPU's counter goes on through a suspend, while the clock that turbostat divides it by stands still.
inline bool holdsSuspend(const PackageSample& package) {
    constexpr float mostWithoutSuspendPct = 105;
    return package.gpuSleepPct > mostWithoutSuspendPct;
}

PackageSleep sleepOf(const PackageSample& package);
/// Null where no package is counted.
const PackageSample* leastDeepPackage(const Sample& sample);
/// Of that package.
PackageSleep packageSleepOf(const Sample& sample);
/// The share of time in PCN or deeper; `missing` where none of those is counted.
double sharePctFrom(const PackageSample& package, int depth);

} // namespace turboscope
