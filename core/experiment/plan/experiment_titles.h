#pragma once

#include "base/text.h"

// What the window calls an experiment. Files, JSON and the command line use its name.
namespace turboscope {

/// The name of the experiment that tests the changes in force.
inline const std::string benchmarkName = "what-if";
/// Whether it is the name of a preset, of that benchmark or of a search, and so none that a user has typed.
bool isOwnExperiment(const std::string& name);
/// As the window shows it: "Turbo ladder" for turbo-ladder. A user's own name stays.
std::string experimentTitle(const std::string& name);
/// Marks its start on a timeline: "Experiment: Turbo ladder".
std::string experimentMark(const std::string& name);
/// Those of all the experiments that isOwnExperiment() knows.
Strings ownExperimentMarks();

} // namespace turboscope
