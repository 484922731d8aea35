#pragma once

#include <cstdint>
#include <string>

namespace turboscope {

/// A number as sysfs gives it.
inline std::string wholeText(double value) {
    return std::to_string(static_cast<std::uint64_t>(value));
}

} // namespace turboscope
