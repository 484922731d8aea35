#pragma once

#include "picture/core_order.h"

namespace turboscope {

/// A run of cores of one group, and the heights between which it is drawn.
struct LaneRun {
    std::size_t first = 0;
    std::size_t count = 0;
    std::size_t group = 0;
    int top = 0;
    int bottom = 0; ///< The first row of pixels below it.

    [[nodiscard]] double middle() const { return (top + bottom) / 2.0; }
};

/// Where room is short, neighbouring lanes share a label. Where it is shorter still, neighbouring cores share a lane.
struct LaneRows {
    LaneRows() = default;
    /// Takes at most `room` pixels, from 0 down. Labels stand at least `labelPitch` apart.
    LaneRows(const CoreOrder& order, int room, int tallest, int labelPitch);

    [[nodiscard]] int height() const { return lanes.empty() ? 0 : lanes.back().bottom; }
    void moveDown(int pixels);

    std::vector<LaneRun> lanes;
    std::vector<LaneRun> labels;
};

} // namespace turboscope
