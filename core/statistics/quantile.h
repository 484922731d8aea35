#pragma once

#include "base/missing.h"

#include <algorithm>
#include <vector>

namespace turboscope {

/// Of the known values, interpolated between neighbours. `share` is from 0 to 1.
inline double quantileOf(std::vector<double> values, double share) {
    std::erase_if(values, [](double value) { return !known(value); });
    if (values.empty()) {
        return missing;
    }
    std::ranges::sort(values);
    const double place = share * static_cast<double>(values.size() - 1);
    return std::lerp(values[static_cast<std::size_t>(place)], values[static_cast<std::size_t>(std::ceil(place))],
                     place - std::floor(place));
}

} // namespace turboscope
