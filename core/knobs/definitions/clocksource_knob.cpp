#include "knobs/definitions/timer_choices.h"

namespace turboscope {
namespace {

void describeClocksource(const KnobContext& context, Knob& knob) {
    if (context.onFreeBsd()) {
        knob.title = "Timecounter";
        offerTimers(knob, freeBsdTimers(context.os.text("kern.timecounter.choice")));
    } else {
        offerTimers(knob, wordList(context.os.text(clocksourceFolder + "available_clocksource")));
    }
}

void planClocksource(WritePlan& plan) {
    plan.set(plan.onFreeBsd() ? "kern.timecounter.hardware" : clocksourceFolder + "current_clocksource",
             plan.change.value);
}

} // namespace

void addClocksourceKnob(std::vector<KnobDefinition>& knobs) {
    knobs.push_back({.name = "clocksource",
                     .title = "Clocksource",
                     .describe = describeClocksource,
                     .planWrites = planClocksource,
                     .configurationLabel = "{}"});
}

} // namespace turboscope
