#include "simulator/package_body.h"

#include <algorithm>
#include <utility>

namespace turboscope {

PackageBody::PackageBody(const Build& build, double joules)
    : build_(build), joules_(joules), averageW_(1.25 * build.idleW),
      sinkC_(build.ambientC + build.sinkCPerW * averageW_), dieC_(sinkC_ + build.dieCPerW * averageW_) {}

void PackageBody::settle(double joules) {
    constexpr double dieS = 1.5;
    const double watts = (joules - std::exchange(joules_, joules)) / stepS;
    const auto approach = [](double& value, double steady, double timeConstantS) {
        value = std::lerp(steady, value, std::exp(-stepS / timeConstantS));
    };
    approach(averageW_, watts, build_.averagingS);
    approach(sinkC_, build_.ambientC + build_.sinkCPerW * watts, build_.sinkS);
    approach(dieC_, sinkC_ + build_.dieCPerW * watts, dieS);
}

PackageBody::Budget PackageBody::budget(double longTermW, double shortTermW) const {
    // What the average has left below the long-term limit may be spent in one step.
    const double spareW = known(shortTermW) ? std::max(longTermW - averageW_, 0.0) * build_.averagingS / stepS : 0;
    Budget lowest{(build_.throttleC - sinkC_) / build_.dieCPerW, Bound::Heat};
    for (const Budget other : {Budget{shortTermW, Bound::ShortTerm}, Budget{longTermW + spareW, Bound::LongTerm}}) {
        lowest = other.watts < lowest.watts ? other : lowest;
    }
    return lowest;
}

} // namespace turboscope
