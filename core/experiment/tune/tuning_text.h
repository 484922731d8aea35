#pragma once

#include "experiment/compare/output/comparison_text.h"
#include "experiment/tune/tuning.h"

namespace turboscope {

/// "turbo=off max-mhz=3000", or "the present settings".
std::string describeSettings(const NamedValues& settings);
/// In a search, only what it changes.
std::string shownConfigurationName(const Result& result, const Configuration& configuration);
/// "trying each combination", "confirming the best", and so on.
std::string_view describeStage(SearchStage stage);

Document documentOf(const TuningOutcome& outcome, const DocumentOptions& options);
Json jsonOf(const TuningOutcome& outcome);
Table csvTableOf(const TuningOutcome& outcome);
Strings notesOf(const TuningOutcome& outcome);

} // namespace turboscope
