#pragma once

#include "experiment/run/schedule.h"

namespace turboscope {

/// The whole order of an experiment without warm-up runs.
inline std::vector<ScheduledRun> scheduleOf(std::size_t configurations, int rounds, std::int64_t seed) {
    Result result{{.runs = rounds, .warmUpRuns = 0, .seed = seed, .factors = {{"copy", {}}}}, nullptr, nullptr, {}};
    for (std::size_t configuration = 0; configuration < configurations; ++configuration) {
        result.plan.factors[0].values.push_back(std::to_string(configuration));
    }
    std::vector<ScheduledRun> turns;
    for (Schedule schedule(result); const auto turn = schedule.next();) {
        turns.push_back(*turn);
    }
    return turns;
}

} // namespace turboscope
