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

} // namespace turboscope
