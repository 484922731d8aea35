#include "knobs/definitions/definitions.h"
#include "knobs/definitions/policies.h"

namespace turboscope {
namespace {

void describeMinMhz(const KnobContext& context, Knob& knob) {
    if (context.onFreeBsd()) {
        knob.unit = "";
        knob.reason = "FreeBSD has one level, not a range";
        return;
    }
    describeClockRange(context.machine, knob);
    describePerPolicy(context, knob, [](const PolicySettings& policy) { return formatFixed(policy.minMhz, 0, ""); });
    knob.conflict = [policies = policiesOf(context)](const Change& change, const std::vector<Change>& earlier) {
        for (const Policy& policy : policies) {
            const auto newCap = valueAfter(earlier, "max-mhz", policy.cpus);
            const double capMhz = newCap ? levelMhz(policy, *newCap) : policy.now.maxMhz;
            if (change.cpus.overlaps(policy.cpus) && (newCap || capMhz < policy.now.uncappedMhz) &&
                levelMhz(policy, change.value) > capMhz) {
                return fmt::format("it is above the cap of {:.0f} MHz on {}", capMhz, policy.name);
            }
        }
        return std::string();
    };
}

void planMinMhz(WritePlan& plan) {
    for (const Policy& policy : policiesOf(plan, plan.change)) {
        const bool written = setClockLimit(plan, policy, "scaling_min_freq") != nullptr;
        // A floor never reads above the cap. The helper sees the true one while it finds out who set the cap.
        if (written && policy.now.minMhz >= policy.now.maxMhz) {
            markAsCap(plan.save(policy.folder + "scaling_max_freq"), policy.now);
        }
    }
}

} // namespace

KnobDefinition minMhzKnob() {
    return {.name = "min-mhz",
            .title = "Lowest clock",
            .describe = describeMinMhz,
            .planWrites = planMinMhz,
            .obstacle = hiddenFloorObstacle,
            .moves = {"max-mhz"},
            .unit = "MHz",
            .tlpKey = "CPU_SCALING_MIN_FREQ",
            .contestedBy = "tuned tuned-ppd TLP auto-cpufreq power-profiles-daemon"};
}

} // namespace turboscope
