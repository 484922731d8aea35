#pragma once

#include <optional>
#include <string>
#include <string_view>

// FreeBSD's sysctls as text. This needs none of that system's headers, so it is tested everywhere.
namespace turboscope {

/// The CTLTYPE_ numbers of sys/sys/sysctl.h.
enum class SysctlType { Int = 2, String, S64, Opaque, Unsigned, Long, UnsignedLong, U64, U8 };

/// How a sysctl's bytes are to be read.
struct SysctlFormat {
    /// Takes the kind word and the format string that the kernel gives for it.
    SysctlFormat(unsigned kind, std::string_view format)
        : type(static_cast<SysctlType>(kind & 0xFU)), tenthsOfKelvin(format.starts_with("IK")) {}

    SysctlType type;
    bool tenthsOfKelvin;
};

/// The value as sysctl(8) prints it, in `raw` or in `buffer`. An opaque value stays bytes: hw.intrcnt has over ten
/// thousand slots, and its reader wants one for each CPU.
std::optional<std::string_view> sysctlText(SysctlFormat format, std::string_view raw, std::string& buffer);

} // namespace turboscope
