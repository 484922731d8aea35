#include "knobs/reading/event_timers.h"

#include "base/parsing.h"

namespace turboscope {

std::string eventTimerFlagsNode(const std::string& name) {
    return "kern.eventtimer.et." + name + ".flags";
}

std::optional<EventTimer> readEventTimer(const std::string& name,
                                         const std::function<std::string(const std::string&)>& textOf) {
    if (const auto flags = parseUnsigned(textOf(eventTimerFlagsNode(name)))) { // ET_FLAGS_ in sys/sys/timeet.h.
        return EventTimer{
            .periodic = (*flags & 1U) != 0, .oneShot = (*flags & 2U) != 0, .stopsInC3 = (*flags & 8U) != 0};
    }
    // A listing may have only the qualities. sys/x86/x86/local_apic.c lowers the LAPIC's just where it stops in C3.
    constexpr double usualLapicQuality = 600;
    const std::string choices = name == "LAPIC" ? textOf("kern.eventtimer.choice") : "";
    for (std::string_view entry : words(choices, ")")) {
        if (trim(takeUntil(entry, '(')) == name && parseNumber(entry) < usualLapicQuality) {
            return EventTimer{.stopsInC3 = true};
        }
    }
    return std::nullopt;
}

} // namespace turboscope
