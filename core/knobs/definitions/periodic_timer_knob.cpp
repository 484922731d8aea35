#include "knobs/definitions/definitions.h"
#include "knobs/reading/event_timers.h"

namespace turboscope {
namespace {

/// The kernel takes any mode, and then silently uses the one that the timer has (setuptimer in kern_clocksource.c).
void describePeriodicTimer(const KnobContext& context, Knob& knob) {
    describeTunable(context, knob);
    knob.conflict = [&os = context.os](const Change& change, const std::vector<Change>& earlier) {
        const std::string name = valueAfter(earlier, "event-timer").value_or(os.text("kern.eventtimer.timer"));
        const EventTimer timer =
            readEventTimer(name, [&](const std::string& node) { return os.text(node); }).value_or(EventTimer());
        if (change.value == "on" ? timer.periodic : timer.oneShot) {
            return std::string();
        }
        return fmt::format("the event timer {} is {} periodic; choose another event-timer", name,
                           timer.periodic ? "always" : "never");
    };
}

} // namespace

KnobDefinition periodicTimerKnob() {
    return {.name = "timer-periodic",
            .title = "Periodic timer",
            .describe = describePeriodicTimer,
            .planWrites = writeTunable,
            .tunable = Tunable{.platform = Platform::FreeBsd, .nodes = {"kern.eventtimer.periodic"}, .isSwitch = true}};
}

} // namespace turboscope
