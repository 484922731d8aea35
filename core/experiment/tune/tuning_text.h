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

Writeup writeupOf(const TuningOutcome& outcome);
/// Throws a UsageError for ministat's format.
std::string formatComparison(const TuningOutcome& outcome, ComparisonFormat format);

} // namespace turboscope
