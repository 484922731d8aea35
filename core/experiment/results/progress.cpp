#include "experiment/results/progress.h"

#include "base/quantities.h"

namespace turboscope {

double shareDone(const Result& result) {
    if (!result.tuning) {
        return static_cast<double>(result.runsDone()) / static_cast<double>(result.runsPlanned());
    }
    double spentS = 0;
    for (const Run& run : result.runs) {
        spentS += knownOr(run.elapsedS, 0);
    }
    return std::min(spentS / result.tuning->budgetS, 1.0);
}

double estimateSecondsLeft(const Result& result) {
    return (result.tuning ? result.tuning->budgetS : estimateSeconds(result.plan)) * (1 - shareDone(result));
}

std::string describeRunsDone(const Result& result) {
    return result.tuning ? countOf(result.runsDone(), "run")
                         : fmt::format("{} of {} runs", result.runsDone(), result.runsPlanned());
}

} // namespace turboscope
