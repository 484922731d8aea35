#pragma once

#include <functional>
#include <optional>
#include <string>

namespace turboscope {

/// What one of FreeBSD's event timers can do.
struct EventTimer {
    bool periodic = true;
    bool oneShot = true;
    bool stopsInC3 = false;
};

std::string eventTimerFlagsNode(const std::string& name);

/// Nothing where the sysctls do not tell. `textOf` reads one, and gives empty text if it is absent.
std::optional<EventTimer> readEventTimer(const std::string& name,
                                         const std::function<std::string(const std::string&)>& textOf);

} // namespace turboscope
