#pragma once

#include "experiment/results/result.h"
#include "experiment/tune/search.h"

// What a result's records say of its search. Nothing here asks the algorithm, so a change to that changes no answer.
namespace turboscope {

RunCost costOfRun(const Plan& plan, const Run& run);

SearchState storedStateOf(const Result& result);

} // namespace turboscope
