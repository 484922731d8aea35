#pragma once

#include "explain/explain.h"

// Why an idle machine does not sleep more deeply.
namespace turboscope {

/// `idle` is the mean of idle samples; without it, the settings and pasted listings alone are judged.
Explanation explainSleep(const Machine& machine, const Settings& settings, const Sample* idle);

/// Judges the span's idle samples since the last change of a setting that bears on sleep. If it has samples and none is
/// idle, the state is NotIdle.
Explanation explainSleep(const Timeline& timeline, TimeSpan span);

/// Adds an answer on sleep to one on the clock. Of an idle paste, sleep is the question, and comes first.
void addSleep(const Machine& machine, const Explanation& ofSleep, Explanation& ofClock);

/// Whether these are pasted listings about sleep alone, such as those of lspci or pmc_core.
bool isPasteOnSleep(const Machine& machine, const Settings& settings);

/// Whether a look at the GPU's sleep, which wakes it for a moment, could tell why the package does not sleep.
bool gpuWouldTellMore(const Explanation& explanation);

} // namespace turboscope
