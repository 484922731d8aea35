#include "experiment/run/schedule.h"

namespace turboscope {

Schedule::Schedule(const Result& result)
    : random_(static_cast<std::uint64_t>(result.plan.seed.value_or(0))), order_(result.plan.configurationCount()),
      position_(order_.size()) {
    for (const Run& run : result.runs) {
        if (run.round >= 0) {
            done_.emplace(run.configuration, run.round);
        }
    }
    runsLeft_ = result.runsPlanned() - std::min(done_.size(), result.runsPlanned());
    warmUpsLeft_ = runsLeft_ > 0 ? result.plan.warmUpRuns : 0;
}

void Schedule::drawRound() {
    // Not std::shuffle, whose order differs between libraries: a result must resume anywhere.
    for (std::size_t configuration = 0; configuration < order_.size(); ++configuration) {
        order_[configuration] = configuration;
        std::swap(order_[configuration], order_[random_() % (configuration + 1)]);
    }
    ++round_;
    position_ = 0;
}

std::optional<ScheduledRun> Schedule::next() {
    if (runsLeft_ == 0) {
        return std::nullopt;
    }
    for (;; ++position_) {
        if (position_ == order_.size()) {
            drawRound();
        }
        if (!done_.contains({order_[position_], round_})) {
            break;
        }
    }
    if (warmUpsLeft_ > 0) {
        --warmUpsLeft_;
        return ScheduledRun{order_[position_], -1};
    }
    --runsLeft_;
    return ScheduledRun{order_[position_++], round_};
}

} // namespace turboscope
