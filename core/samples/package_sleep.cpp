#include "samples/package_sleep.h"

namespace turboscope {

double sharePctFrom(const PackageSample& package, int depth) {
    Mean share;
    for (std::size_t i = 0; i < reachedPackageStates.size(); ++i) {
        share.add(reachedPackageStates.at(i) >= depth ? package.reachedPct.at(i) : missing);
    }
    return share.sum();
}

PackageSleep sleepOf(const PackageSample& package) {
    PackageSleep sleep{.totalPct = sharePctFrom(package, 0)};
    for (std::size_t i = 0; i < reachedPackageStates.size(); ++i) {
        // Several deep states with a little time in each show that depth as well as one does.
        if (package.reachedPct.at(i) > 0 && sharePctFrom(package, reachedPackageStates.at(i)) >= reachedFromPct) {
            sleep.deepest = reachedPackageStates.at(i);
            sleep.deepestPct = package.reachedPct.at(i);
        }
    }
    sleep.deeperPct = sharePctFrom(package, sleep.deepest + 1);
    return sleep;
}

const PackageSample* leastDeepPackage(const Sample& sample) {
    const auto depthOf = [](const PackageSample& package) {
        const PackageSleep sleep = sleepOf(package);
        return std::tuple(!sleep.counted(), sleep.deepest, knownOr(sleep.totalPct, 0));
    };
    const auto least = std::ranges::min_element(sample.packages, {}, depthOf);
    return least != sample.packages.end() && sleepOf(*least).counted() ? &*least : nullptr;
}

PackageSleep packageSleepOf(const Sample& sample) {
    const PackageSample* package = leastDeepPackage(sample);
    return package != nullptr ? sleepOf(*package) : PackageSleep();
}

} // namespace turboscope
