#pragma once

#include "samples/figures.h"

#include <span>

namespace turboscope {

/// What the hardware itself says is holding its clock down. If it names several, the first of these counts.
enum class Throttling { None, Heat, Prochot, Power };

/// A turbo burst touches the power limit for a moment, so a smaller share of the time is no throttling.
inline constexpr double powerLimitedFromPct = 10;

/// `cpus` is the mean of the CPUs in question.
inline Throttling throttlingOf(const CpuSample& cpus, std::span<const PackageSample> packages) {
    PackageSample all{.limits = 0};
    for (const PackageSample& package : packages) {
        *all.limits |= package.limits.value_or(0);
        all.powerLimitedPct = std::fmax(all.powerLimitedPct, package.powerLimitedPct);
    }
    if (cpus.throttled || all.limitedBy(Limit::Thermal)) {
        return Throttling::Heat;
    }
    if (all.limitedBy(Limit::Prochot)) {
        return Throttling::Prochot;
    }
    const bool power =
        all.limitedBy(Limit::Power) || all.limitedBy(Limit::Current) || all.powerLimitedPct >= powerLimitedFromPct;
    return power ? Throttling::Power : Throttling::None;
}

} // namespace turboscope
