#pragma once

#include "os/sysctl_text.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace turboscope::native {

/// A sysctl's numeric name and type.
struct Oid {
    std::vector<int> mib;
    SysctlFormat format;
};

std::optional<Oid> findOid(const std::string& name);
/// Fills `buffer`, growing it as needed. No size query, because that would run the node's handler a second time.
std::optional<std::string_view> readSysctl(std::span<const int> mib, std::vector<char>& buffer);

} // namespace turboscope::native
