#pragma once

#include "explain/explain.h"

// The power source is context for the causes that it can bring about, and never a cause itself.
namespace turboscope {

/// A sentence to follow the cause's evidence, with a space before it. Empty where the source has no bearing.
std::string supplyContextOf(const Settings& settings, Cause cause);
/// The same in a word or two for a label, with a comma before them.
std::string_view supplyLabelOf(const Settings& settings, Cause cause);

} // namespace turboscope
