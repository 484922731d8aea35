#pragma once

#include "experiment/compare/output/comparison_text.h"
#include "experiment/idle/idle_outcome.h"

namespace turboscope {

/// "taking changes back one by one", and so on.
std::string_view describeStage(IdleStage stage);
/// One line of progress: "confirming, with 2 changes: PC10 88%, 1.92 W".
std::string describeWindow(const IdleWindow& window);

// What any_comparison.h needs. The document also suits a search that cannot run.
Document documentOf(const IdleOutcome& outcome, const DocumentOptions& options);
Json jsonOf(const IdleOutcome& outcome);
Table csvTableOf(const IdleOutcome& outcome);
Strings notesOf(const IdleOutcome& outcome);

} // namespace turboscope
