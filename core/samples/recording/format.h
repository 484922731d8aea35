#pragma once

#include <string_view>

namespace turboscope {

inline constexpr std::string_view recordingFormatName = "tscope";
/// Rises only for a change that an older reader would misread: it skips new records, keys and fields.
inline constexpr int recordingVersion = 1;

} // namespace turboscope
