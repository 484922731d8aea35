#pragma once

#include "base/missing.h"

#include <algorithm>
#include <utility>

namespace turboscope {

/// Sums a hardware counter that wraps into a total that does not.
class RunningTotal {
public:
    RunningTotal() = default;
    /// `range` is `missing` for a counter that never wraps. `mostPerS`, in the total's unit, tells a wrap from a reset.
    RunningTotal(double unitsPerCount, double range, double mostPerS)
        : unitsPerCount_(unitsPerCount), range_(range), mostPerS_(mostPerS) {}

    [[nodiscard]] bool counts() const { return known(unitsPerCount_); }

    /// The total so far. It is `missing` once after a reset, or after so long that the counter may have wrapped unseen.
    double add(double count, double nowS) {
        const double last = std::exchange(last_, count);
        const double mostCounts = mostPerS_ * (nowS - std::exchange(lastS_, nowS)) / unitsPerCount_;
        const double step = known(range_) ? std::fmod(count - last + range_, range_) : count - last;
        const bool sound = known(range_) ? mostCounts < range_ && step <= std::max(mostCounts, range_ / 64) : step >= 0;
        total_ += sound ? step * unitsPerCount_ : 0;
        return known(count) && (sound || !known(last)) ? total_ : missing;
    }

private:
    double unitsPerCount_ = missing;
    double range_ = missing;
    double mostPerS_ = missing;
    double last_ = missing;
    double lastS_ = missing;
    double total_ = 0;
};

} // namespace turboscope
