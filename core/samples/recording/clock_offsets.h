#pragma once

#include "base/enum_names.h"
#include "base/json.h"

namespace turboscope {

/// The clocks by which other programs stamp their traces.
enum class SystemClock { Boottime, Monotonic, Realtime };
inline constexpr EnumNames<SystemClock, 3> systemClockNames{{"boottime", "monotonic", "realtime"}};

/// For each SystemClock, the seconds to add to a recording's time to get that clock's; `missing` where unknown.
using ClockOffsets = std::array<double, systemClockNames.names.size()>;

Json clockOffsetsRecord(const ClockOffsets& offsets);
/// Nothing for a record of another type.
std::optional<ClockOffsets> clockOffsetsIn(const Json& record);

} // namespace turboscope
