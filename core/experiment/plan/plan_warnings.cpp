#include "experiment/plan/plan_warnings.h"

namespace turboscope {

Strings warningsOf(const Plan& plan) {
    constexpr int advisedRuns = 8;
    Strings warnings;
    if (plan.runs < advisedRuns && plan.view != View::Ladder) {
        warnings.push_back(
            fmt::format("With fewer than {} runs of each, only a large difference can show.", advisedRuns));
    }
    if (plan.varies("threads") && plan.hasCommand() && !plan.hasPlaceholder("threads")) {
        warnings.emplace_back(
            "The command has no {threads} to fill in, so it is the same for every number of threads.");
    }
    return warnings;
}

} // namespace turboscope
