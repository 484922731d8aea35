#include "knobs/registry.h"

#include <array>

namespace turboscope {
namespace {

void describeTickSwitch(const KnobContext& /*context*/, Knob& knob) {
    knob.choices = onOrOff;
    knob.reason = knob.value.empty() ? "this kernel lacks the sysctl" : "";
}

} // namespace

void addTickKnobs(std::vector<KnobDefinition>& knobs) {
    for (const auto& [name, title, node] : {std::array{"timer-periodic", "Periodic timer", "kern.eventtimer.periodic"},
                                            {"idle-tick", "Tick when idle", "kern.eventtimer.idletick"}}) {
        knobs.push_back({.name = name,
                         .title = title,
                         .describe = describeTickSwitch,
                         .planWrites = writeTunable,
                         .tunable = Tunable{.platform = Platform::FreeBsd, .nodes = {node}, .isSwitch = true}});
    }
}

} // namespace turboscope
