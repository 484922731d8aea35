#pragma once

#include "experiment/results/result.h"

// How far a result has come. An experiment has a number of runs to do, and a search a budget of time to spend.
namespace turboscope {

/// From 0 to 1.
double shareDone(const Result& result);
/// Before any further run. `missing` where a command's time is not known yet.
double estimateSecondsLeft(const Result& result);
/// "10 of 30 runs", or for a search "10 runs".
std::string describeRunsDone(const Result& result);

} // namespace turboscope
