#pragma once

#include "base/document.h"
#include "base/json.h"
#include "explain/sleep/sleep_depth.h"

namespace turboscope {

/// The devices whose power saving is off, the likeliest first, and what could not be seen of them.
Section suspectsSection(const SleepDepth& depth);

/// The share of each state that is counted, under its name.
Json packageSharesJson(const PackageSample& package);
Json sleepJson(const SleepDepth& depth);

} // namespace turboscope
