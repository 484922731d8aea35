#pragma once

#include "experiment/compare/comparison.h"
#include "session/session.h"

#include <functional>

namespace CLI {
class App;
}

// What the two front ends share of their command lines.
namespace turboscope {

/// An option that takes one value each time that it is given.
void addRepeatable(CLI::App& app, const char* name, Strings& values, const char* purpose, const char* typeName);
void addDemoOption(CLI::App& app, MachineChoice& choice);
void addCaptureOption(CLI::App& app, MachineChoice& choice);
void addRatedClockOption(CLI::App& app, std::optional<double>& ratedMhz);
/// The confidence, the baseline, the rows and the columns.
void addLayoutOptions(CLI::App& app, CompareOptions& options);
/// Those, and how to name and read the files.
void addCompareOptions(CLI::App& app, CompareRequest& request);
void addSamplingOptions(CLI::App& app, MachineChoice& choice, double& intervalS);

/// Throws a UsageError unless it is a time that a load or a screenshot can wait for.
void checkDuration(double seconds);

/// Parses the arguments, calls `run`, and turns what either throws into a line and an exit status.
int runProgram(CLI::App& app, Strings arguments, const std::function<int()>& run);

} // namespace turboscope
