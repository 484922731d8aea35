#pragma once

#include "base/error.h"

#include <cstdint>
#include <string>

namespace turboscope {

/// Each target has its own. It may refuse the input with an Error; any other way out is a find.
void exercise(const std::string& input);

} // namespace turboscope

// NOLINTNEXTLINE(misc-definitions-in-headers): each target is one source file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    try {
        turboscope::exercise(std::string(data, data + size));
    } catch (const turboscope::Error&) {
        return 0;
    }
    return 0;
}
