#pragma once

#include "base/enum_names.h"

#include <string>

namespace turboscope {

enum class Platform { Linux, FreeBsd };
inline constexpr EnumNames<Platform, 2> platformNames{{"linux", "freebsd"}};

inline const std::string cpuFolder = "/sys/devices/system/cpu";

/// Where a machine's data comes from.
enum class Origin { Native, Capture, Simulator, Turbostat, Cpupower, AutoCpufreq, Powertop };
inline constexpr EnumNames<Origin, 7> originNames{
    {"native", "capture", "simulated", "turbostat", "cpupower", "auto-cpufreq", "powertop"}};

} // namespace turboscope
