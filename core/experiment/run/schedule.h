#pragma once

#include "experiment/results/result.h"

#include <random>

namespace turboscope {

/// The runs that a result still lacks, in the order that its seed gives them, after the warm-up runs. Each round has
/// every configuration once, so that drift falls on all configurations alike. Only one round is held in memory.
class Schedule {
public:
    explicit Schedule(const Result& result);

    /// Nothing once the experiment is complete.
    std::optional<ScheduledRun> next();
    /// How many runs next() has yet to give.
    [[nodiscard]] std::size_t left() const { return runsLeft_ + warmUpsLeft_; }

private:
    void drawRound();

    std::mt19937_64 random_;
    std::set<std::pair<std::size_t, int>> done_;
    std::vector<std::size_t> order_; ///< The configurations of the current round.
    std::size_t position_;
    int round_ = -1;
    std::size_t runsLeft_;
    std::size_t warmUpsLeft_;
};

} // namespace turboscope
