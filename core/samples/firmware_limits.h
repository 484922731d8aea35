#pragma once

#include "base/parsing.h"
#include "machine/machine.h"
#include "samples/figures.h"

// What the limits that a Ryzen's firmware reports come to. The sampler and the explainer share these thresholds.
namespace turboscope {

inline float weightOf(const LimitWeights& weights, FirmwareLimit limit) {
    return weights.at(static_cast<std::size_t>(limit));
}
bool isAnyKnown(const LimitWeights& weights);
/// Those that were active, the weightiest first.
std::vector<FirmwareLimit> activeLimits(const LimitWeights& weights);
Strings activeLimitNames(const LimitWeights& weights);
Limit kindOfLimit(FirmwareLimit limit);

/// A loaded Ryzen speeds up until it meets a limit of power or current, so from this clock on, meeting one is no fault.
/// `fewCores` is for one or two that work beside idle ones.
double lowestUsualMhz(const CoreKind& kind, double topMhz, bool fewCores);
/// The flag for PROCHOT can stick at any clock, but a real one leaves the cores this slow.
bool isNearMinimumClock(const Cpu& cpu, double mhz);

/// Merges the weights of several intervals.
class LimitWeightsMean {
public:
    void add(const LimitWeights& weights, double seconds);
    /// A limit counts as not active only if it was read for all of `wholeS`.
    [[nodiscard]] LimitWeights result(double wholeS) const;

private:
    std::array<Mean, noLimitWeights.size()> means_;
};

} // namespace turboscope
