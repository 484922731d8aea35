#pragma once

#include "base/parsing.h"

namespace turboscope {

/// The rest of the line after `label`, such as "\nUid:", in a Linux status file; empty if there is none. The name at
/// the top has its line ends escaped, so it cannot pass for a later line.
inline std::string_view statusLine(std::string_view status, std::string_view label) {
    const std::size_t at = status.find(label);
    status.remove_prefix(at == std::string_view::npos ? status.size() : at + label.size());
    return trim(takeUntil(status, '\n'));
}

} // namespace turboscope
