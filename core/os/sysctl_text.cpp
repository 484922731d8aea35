#include "os/sysctl_text.h"

#include <fmt/format.h>

#include <cstdint>
#include <cstring>

namespace turboscope {
namespace {

template <typename Number>
std::string_view printSysctlNumbers(SysctlFormat format, std::string_view raw, std::string& text) {
    text.clear();
    for (Number value{}; raw.size() >= sizeof value; raw.remove_prefix(sizeof value)) {
        std::memcpy(&value, &raw.front(), sizeof value);
        if (format.tenthsOfKelvin) {
            fmt::format_to(std::back_inserter(text), "{:.1f}C ", (static_cast<double>(value) - 2731) / 10);
        } else {
            fmt::format_to(std::back_inserter(text), "{} ", value);
        }
    }
    return text;
}

} // namespace

std::optional<std::string_view> sysctlText(SysctlFormat format, std::string_view raw, std::string& buffer) {
    switch (format.type) {
    case SysctlType::String: return raw.substr(0, raw.find('\0'));
    case SysctlType::Opaque: return raw;
    case SysctlType::Int: return printSysctlNumbers<int>(format, raw, buffer);
    case SysctlType::Unsigned: return printSysctlNumbers<unsigned>(format, raw, buffer);
    case SysctlType::Long: return printSysctlNumbers<long>(format, raw, buffer);
    case SysctlType::UnsignedLong: return printSysctlNumbers<unsigned long>(format, raw, buffer);
    case SysctlType::S64: return printSysctlNumbers<std::int64_t>(format, raw, buffer);
    case SysctlType::U64: return printSysctlNumbers<std::uint64_t>(format, raw, buffer);
    case SysctlType::U8: return printSysctlNumbers<std::uint8_t>(format, raw, buffer);
    }
    return std::nullopt;
}

} // namespace turboscope
