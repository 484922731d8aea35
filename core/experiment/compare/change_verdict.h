#pragma once

#include "experiment/results/result.h"
#include "experiment/run/change_effect.h"

namespace turboscope {

/// What a benchmark of the changes in force has found, short enough for a side panel.
struct ChangeVerdict {
    std::string headline;             ///< "With the changes it is 4.0% ± 0.2% faster than without."
    std::vector<BeforeAndAfter> rows; ///< As found and as changed. Each change has its confidence interval.
    std::string method;
    std::string brief; ///< The headline in one line, below a list of the changes: "4.0% faster than without them."
};

/// Takes a complete result whose only factor is heldChangesFactor.
ChangeVerdict verdictOnChanges(const Result& result);

} // namespace turboscope
