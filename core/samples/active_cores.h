#pragma once

#include "samples/sample.h"

#include <span>

namespace turboscope {

/// The turbo ladder counts a core as active until it sleeps deeper than C1. This is the one rule by which the charts
/// and the explainer tell that from a sample.
enum class CoreActivity {
    Asleep,    ///< Also where nothing is known of its sleep.
    KeptAwake, ///< It has little work, yet spends under `restfulFromPct` of the time in deep sleep.
    Working,   ///< One of its threads is at least `workingFromPct` busy.
};

inline constexpr double restfulFromPct = 40;

/// The share of time deeper than C1: as the hardware counted it, else as the OS requested it, else `missing`.
double deepSleepPct(const Machine& machine, const CpuSample& cpu);

bool coreIsWorking(const Sample& sample, const CpuSet& threads);
CoreActivity coreActivity(const Machine& machine, const Sample& sample, const CpuSet& threads);

/// The cores that share a turbo ladder with `cpu`: those of its kind in its package.
std::vector<CpuSet> coresOnLadderOf(const Machine& machine, const Cpu& cpu);

/// How many of `cores` are active.
int countActiveCores(const Machine& machine, const Sample& sample, std::span<const CpuSet> cores);

} // namespace turboscope
