#pragma once

#include "machine/settings.h"
#include "samples/sample.h"

namespace turboscope {

/// A log with only the whole machine's figures, recast so that the rules for busy CPUs can judge it.
struct SummaryStandIn {
    Machine machine;
    Sample sample;
};

/// Nothing unless the sample is a summary, and so busy that every core must have been at work.
std::optional<SummaryStandIn> standInForSummary(const Machine& machine, const Settings& settings, const Sample& sample);

} // namespace turboscope
