#pragma once

#include "explain/rules/situation.h"

// Adds to a finding who wakes the cores that it is about, where the samples hold wakers. No verdict depends on them.
namespace turboscope {

inline constexpr double manyWakeUpsPerS = 500;

/// For idle CPUs that wake-ups keep out of `deepState`.
void nameWakersOfIdleCpus(const Situation& now, const CpuSet& awake, const std::string& deepState, Finding& finding);
/// For cores that count as working, though they are not busy and their work comes in many short pieces.
void nameWakersOfLightWork(const Situation& now, Finding& finding);

/// Whether an explanation would name a culprit if its samples held wakers.
bool wakersWouldTellMore(const Explanation& explanation);

} // namespace turboscope
