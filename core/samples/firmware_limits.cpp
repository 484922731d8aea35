#include "samples/firmware_limits.h"

#include "base/lists.h"

namespace turboscope {

bool isAnyKnown(const LimitWeights& weights) {
    return std::ranges::any_of(weights, known);
}

std::vector<FirmwareLimit> activeLimits(const LimitWeights& weights) {
    std::vector<FirmwareLimit> limits;
    for (std::size_t i = 0; i < weights.size(); ++i) {
        if (weights[i] > 0) {
            limits.push_back(static_cast<FirmwareLimit>(i));
        }
    }
    std::ranges::stable_sort(limits, std::greater(), [&](FirmwareLimit limit) { return weightOf(weights, limit); });
    return limits;
}

Strings activeLimitNames(const LimitWeights& weights) {
    return mapped(activeLimits(weights), [](FirmwareLimit limit) { return std::string(firmwareLimitNames.of(limit)); });
}

Limit kindOfLimit(FirmwareLimit limit) {
    using enum Limit;
    constexpr std::array kinds{Prochot, Thermal, Power, Power, Power, Current, Current};
    static_assert(kinds.size() == firmwareLimitNames.names.size());
    return kinds.at(static_cast<std::size_t>(limit));
}

double lowestUsualMhz(const CoreKind& kind, double topMhz, bool fewCores) {
    constexpr double lowestBaseMhz = 1800;
    // The base clock is what the maker promises with every core busy.
    const double ofAllCores = 0.95 * knownOr(kind.baseMhz, knownOr(0.6 * topMhz, lowestBaseMhz));
    return fewCores ? std::fmax(0.9 * topMhz, ofAllCores) : ofAllCores;
}

bool isNearMinimumClock(const Cpu& cpu, double mhz) {
    // PROCHOT gives 400 to 600 MHz, whatever the driver lists, and acpi-cpufreq lists far more as its lowest level.
    return mhz < std::clamp(knownOr(1.1 * cpu.minMhz, 0), 700.0, 1100.0);
}

void LimitWeightsMean::add(const LimitWeights& weights, double seconds) {
    for (std::size_t i = 0; i < weights.size(); ++i) {
        means_[i].add(weights[i], seconds);
    }
}

LimitWeights LimitWeightsMean::result(double wholeS) const {
    LimitWeights weights = noLimitWeights;
    for (std::size_t i = 0; i < weights.size(); ++i) {
        if (means_[i].sum() > 0) {
            weights[i] = std::max(static_cast<float>(means_[i].value()), leastLimitWeight);
        } else if (means_[i].weight() > (1 - 1e-9) * wholeS) {
            weights[i] = 0;
        }
    }
    return weights;
}

} // namespace turboscope
