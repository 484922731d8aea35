#include "knobs/definitions/timer_choices.h"

namespace turboscope {
namespace {

constexpr const char* eventTimerChoices = "kern.eventtimer.choice";

void describeEventTimer(const KnobContext& context, Knob& knob) {
    offerTimers(knob, freeBsdTimers(context.os.text(eventTimerChoices)));
}

} // namespace

void addEventTimerKnob(std::vector<KnobDefinition>& knobs) {
    knobs.push_back({.name = "event-timer",
                     .title = "Event timer",
                     .describe = describeEventTimer,
                     .planWrites = writeTunable,
                     .tunable = Tunable{Platform::FreeBsd, {"kern.eventtimer.timer"}, {eventTimerChoices}},
                     .configurationLabel = "{}"});
}

} // namespace turboscope
