#include "picture/lane_rows.h"

namespace turboscope {
namespace {

int laneCountOf(const CoreOrder& order, std::size_t coresInLane) {
    std::size_t lanes = 0;
    for (const LaneGroup& group : order.groups) {
        lanes += (group.count + coresInLane - 1) / coresInLane;
    }
    return static_cast<int>(lanes);
}

void labelLanes(std::span<const LaneRun> lanes, std::size_t lanesInLabel, int labelPitch,
                std::vector<LaneRun>& labels) {
    const std::size_t count = std::max<std::size_t>(lanes.size() / lanesInLabel, 1);
    for (std::size_t i = 0; i < count; ++i) {
        LaneRun label = lanes[i * lanesInLabel];
        const LaneRun& last = i + 1 == count ? lanes.back() : lanes[(i + 1) * lanesInLabel - 1];
        label.count = last.first + last.count - label.first;
        label.bottom = last.bottom;
        if (labels.empty() || label.middle() - labels.back().middle() >= labelPitch - 1) {
            labels.push_back(label);
        }
    }
}

} // namespace

LaneRows::LaneRows(const CoreOrder& order, int room, int tallest, int labelPitch) {
    constexpr int thinnest = 4;
    const int groups = static_cast<int>(order.groups.size());
    const int groupGap = groups > 4 ? 3 : 6;
    const int laneRoom = room - groupGap * (groups - 1);
    std::size_t coresInLane = 1;
    while (laneCountOf(order, coresInLane) * thinnest > laneRoom && laneCountOf(order, coresInLane) > groups) {
        coresInLane *= 2;
    }
    const int pitch = std::clamp(laneRoom / laneCountOf(order, coresInLane), 2, std::max(tallest, 2));
    const int gap = pitch >= 11 ? 2 : 1;
    std::size_t lanesInLabel = 1;
    while (static_cast<int>(lanesInLabel) * pitch < labelPitch) {
        lanesInLabel *= 2;
    }
    int top = 0;
    for (std::size_t index = 0; index < order.groups.size(); ++index, top += groupGap) {
        const LaneGroup& group = order.groups[index];
        const std::size_t firstLane = lanes.size();
        for (std::size_t core = 0; core < group.count; core += coresInLane, top += pitch) {
            lanes.push_back(
                {group.first + core, std::min(coresInLane, group.count - core), index, top, top + pitch - gap});
        }
        labelLanes(std::span(lanes).subspan(firstLane), lanesInLabel, labelPitch, labels);
    }
}

void LaneRows::moveDown(int pixels) {
    for (auto* runs : {&lanes, &labels}) {
        for (LaneRun& run : *runs) {
            run.top += pixels;
            run.bottom += pixels;
        }
    }
}

} // namespace turboscope
