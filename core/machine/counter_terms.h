#pragma once

#include "base/enum_names.h"
#include "base/missing.h"

#include <cstdint>

namespace turboscope {

/// Where a clock comes from, best first.
enum class ClockSource : std::uint8_t { None, Perf, Msr, Cppc, Kernel, Probe, Turbostat };
inline constexpr EnumNames<ClockSource, 7> clockSourceNames{
    {"", "perf", "msr", "cppc", "kernel", "probe", "turbostat"}};

inline constexpr std::size_t maxIdleStates = 12;
inline constexpr std::array reachedCoreStates{1, 3, 6, 7};
inline constexpr std::array reachedPackageStates{2, 3, 6, 7, 8, 9, 10};

template <typename Number, std::size_t Count>
constexpr std::array<Number, Count> allMissing() {
    std::array<Number, Count> values{};
    values.fill(missing);
    return values;
}

/// Why the hardware says that it holds the clock down.
enum class Limit { Prochot, Thermal, Power, Current, ActiveCores };
inline constexpr EnumNames<Limit, 5> limitNames{{"prochot", "thermal", "power", "current", "active-cores"}};
constexpr unsigned limitBit(Limit limit) {
    return 1U << static_cast<unsigned>(limit);
}

/// What a Ryzen's power firmware flags or counts. A flag alone does not show that the clock is held down.
enum class FirmwareLimit { Prochot, Thermal, SustainedPower, FastPower, SlowPower, SustainedCurrent, PeakCurrent };
inline constexpr EnumNames<FirmwareLimit, 7> firmwareLimitNames{
    {"prochot", "thermal", "sustained-power", "fast-power", "slow-power", "sustained-current", "peak-current"}};
/// By FirmwareLimit: above 0 if it was active, 0 if it was not, and `missing` if that is not known. A flag weighs 1,
/// and a counter its growth in a second. Weights only rank the limits: they are no share of time.
using LimitWeights = std::array<float, firmwareLimitNames.names.size()>;
inline constexpr LimitWeights noLimitWeights = allMissing<float, firmwareLimitNames.names.size()>();
/// The least that a recording keeps apart from 0.
inline constexpr float leastLimitWeight = 0.01F;

} // namespace turboscope
