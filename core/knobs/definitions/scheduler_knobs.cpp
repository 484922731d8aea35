#include "helper/node_table.h"
#include "knobs/registry.h"

namespace turboscope {
namespace {

void describeSchedulerTunable(const KnobContext& /*context*/, Knob& knob) {
    const NodeRule& rule = *findRule(Platform::FreeBsd, "kern." + knob.name);
    knob.lowest = rule.lowest;
    knob.highest = rule.highest;
}

} // namespace

void addSchedulerKnobs(std::vector<KnobDefinition>& knobs) {
    for (const std::string name : {"affinity", "balance", "balance_interval", "idlespins", "idlespinthresh", "interact",
                                   "preempt_thresh", "slice", "steal_idle", "steal_thresh"}) {
        knobs.push_back({.name = "sched." + name,
                         .title = "sched." + name,
                         .describe = describeSchedulerTunable,
                         .planWrites = writeTunable,
                         .tunable = Tunable{.platform = Platform::FreeBsd,
                                            .nodes = {"kern.sched.ule." + name, "kern.sched." + name},
                                            .listedIfAbsent = false}});
    }
}

} // namespace turboscope
