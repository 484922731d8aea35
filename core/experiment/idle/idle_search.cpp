#include "experiment/idle/idle_search.h"

namespace turboscope {

CandidateSet IdleSearch::changesToTry() const {
    CandidateSet changes;
    for (std::size_t i = 0; i < candidates.size(); ++i) {
        if (candidates[i].allowed && !candidates[i].dropped) {
            changes.insert(i);
        }
    }
    return changes;
}

double IdleSearch::expectedS() const {
    constexpr std::size_t windowsForTwoBlockers = 4;
    const std::size_t changes = changesToTry().size();
    const std::size_t takingBack = changes > 1 ? changes + windowsForTwoBlockers : 0;
    return static_cast<double>(fewestIdleWindows + takingBack) * (request.windowS + request.settleS);
}

double IdleSearch::budgetS() const {
    // Three times, since a search starts again when the display goes off or a device drops out.
    const auto changes = static_cast<double>(std::ranges::count_if(candidates, &IdleCandidate::allowed));
    const double mostWindows = fewestIdleWindows + 2 * changes;
    return knownOr(request.budgetS,
                   std::ceil(3 * mostWindows * (request.windowS + std::max(request.settleS, longestSuspendWaitS))));
}

} // namespace turboscope
