#pragma once

#include "samples/sample.h"

#include <span>

namespace turboscope {

inline constexpr double restfulFromPct = 40;

/// The share of time deeper than C1: as the hardware counted it, else as the OS requested it, else `missing`.
double deepSleepPct(const Machine& machine, const CpuSample& cpu);

/// The mean over the cores, each of which sleeps only as deeply as its most wakeful thread.
double coresDeepSleepPct(const Machine& machine, const Sample& sample);

/// Whether one of its threads is at least `workingFromPct` busy.
bool coreIsWorking(const Sample& sample, const CpuSet& threads);

/// The turbo ladder counts a core as active until it sleeps deeper than C1. So one is active if it is working, or if a
/// thread of it is known to spend under `restfulFromPct` of the time in deep sleep.
int countActiveCores(const Machine& machine, const Sample& sample, std::span<const CpuSet> cores);

} // namespace turboscope
