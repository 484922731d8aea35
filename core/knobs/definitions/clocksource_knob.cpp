#include "helper/node_table.h"
#include "knobs/definitions/definitions.h"

namespace turboscope {
namespace {

void describeClocksource(const KnobContext& context, Knob& knob) {
    if (context.onFreeBsd()) {
        knob.title = "Timecounter";
        knob.choices = freeBsdTimers(context.os.text("kern.timecounter.choice"));
        // One of negative quality is offered only where the administrator has chosen it, as is common in a guest.
        if (!knob.value.empty() && !contains(knob.choices, knob.value)) {
            knob.choices.insert(knob.choices.begin(), knob.value);
        }
    } else {
        knob.choices = wordList(context.os.text(clocksourceFolder + "available_clocksource"));
    }
    knob.reason = knob.choices.size() > 1 ? "" : "the kernel offers no other";
}

void planClocksource(WritePlan& plan) {
    plan.set(plan.onFreeBsd() ? "kern.timecounter.hardware" : clocksourceFolder + "current_clocksource",
             plan.change.value);
}

} // namespace

KnobDefinition clocksourceKnob() {
    return {.name = "clocksource",
            .title = "Clocksource",
            .describe = describeClocksource,
            .planWrites = planClocksource,
            .moves = {"idle-barrier"},
            .configurationLabel = "{}"};
}

} // namespace turboscope
