#pragma once

#include "cli/commands.h"

// What `experiment` and `tune` share.
namespace turboscope {

/// Also false for text that cannot be a file name, such as a long command line.
bool isPath(const std::string& text);
/// The flags override the plan's own values.
void applyOptions(const Arguments& arguments, Plan& plan);
/// A demo runs on simulated time.
MachineChoice machineForExperiments(const Arguments& arguments);

/// Comes before the settings are read for a result: puts back what a killed helper left, and makes the plan's held
/// changes.
void prepareMachine(Session& session, Plan& plan);

/// Does the runs that the result lacks, and saves each. `resumed` is for one that was read from the file named first.
void finishResult(const Arguments& arguments, Session& session, Result& result, bool resumed);

} // namespace turboscope
