#pragma once

#include "base/text.h"

#include <optional>

// What is known of Linux's files by their names: where they lie, and what they can hold.
namespace turboscope {

inline constexpr std::string_view commonDrivers =
    "intel_pstate intel_cpufreq acpi-cpufreq amd-pstate amd-pstate-epp amd_pstate amd_pstate_epp";

struct PolicyPath {
    int cpu = 0;
    std::string name;
};

/// For ".../cpu3/cpufreq/NAME" and ".../cpufreq/policy3/NAME".
std::optional<PolicyPath> splitPolicyPath(std::string_view path);

/// Where a file lies that is given relative to any folder.
struct SysfsPlace {
    std::string path;
    /// The file is a CPU's own, but nothing names the CPU. `path` is then relative to the CPU's folder.
    bool cpuUnnamed = false;
};
/// Nothing for a name that is not one of the files that matter. `folder` may be only the last part of the real one.
std::optional<SysfsPlace> locateFile(std::string_view folder, std::string_view path);

/// The value without a remark behind it; nothing if the file cannot hold it. Any text passes for an unknown file.
std::optional<std::string> checkedValue(std::string_view path, std::string_view value);
/// Whether checkedValue() can tell the file's value from a line of prose.
bool hasCheckedValues(std::string_view path);
bool hasSeveralLines(std::string_view path);
/// A counter or a reading, as against a setting. Takes a sysctl's name too.
bool movesByItself(std::string_view name);

} // namespace turboscope
