#include "knobs/definitions/definitions.h"
#include "knobs/definitions/policies.h"

namespace turboscope {
namespace {

/// Under intel_pstate's max_perf_pct, a higher cap changes nothing unless it replaces a lower one.
void refuseCapsAbovePerfPct(const KnobContext& context, Knob& knob) {
    std::vector<std::pair<Policy, double>> capsMhz;
    for (const Policy& policy : policiesOf(context)) {
        const double mhz = policy.cpus.empty() ? missing
                                               : capByPerfPctMhz(context.machine, context.settings,
                                                                 context.machine.kindOf(*policy.cpus.begin()));
        if (known(mhz)) {
            capsMhz.emplace_back(policy, mhz);
        }
    }
    if (capsMhz.empty()) {
        return;
    }
    knob.conflict = [capsMhz](const Change& change, const std::vector<Change>&) {
        std::string reason;
        for (const auto& [policy, capMhz] : capsMhz) {
            if (!change.cpus.overlaps(policy.cpus)) {
                continue;
            }
            if (levelMhz(policy, change.value) <= capMhz || policy.now.maxMhz < capMhz) {
                return std::string();
            }
            reason = fmt::format("intel_pstate/max_perf_pct already caps {} at {:.0f} MHz", policy.name, capMhz);
        }
        return reason;
    };
}

void describeMaxMhz(const KnobContext& context, Knob& knob) {
    describeClockRange(context.machine, knob);
    if (!context.machine.policies.empty() && hasTurboMarker(context.machine.policies.front().levelsMhz)) {
        knob.valueForNoLimit = formatFixed(context.machine.policies.front().levelsMhz.front(), 0);
    }
    if (!context.onFreeBsd()) {
        describePerPolicy(context, knob,
                          [](const PolicySettings& policy) { return formatFixed(policy.maxMhz, 0, ""); });
        for (const PolicySettings& policy : context.settings.policies) {
            if (policy.maxMhz >= policy.uncappedMhz - 1.5) {
                knob.uncapped.insert(policy.cpus.begin(), policy.cpus.end());
            }
        }
        refuseCapsAbovePerfPct(context, knob);
        return;
    }
    knob.title = "Clock cap";
    warnOfPowerd(context.settings, knob);
    if (knob.choices.empty() && !context.machine.policies.empty()) {
        const bool amd = context.os.open("dev.hwpstate_amd.0.epp") != nullptr;
        knob.reason = fmt::format("{} ignores levels; {} in /boot/loader.conf brings them back",
                                  amd ? "hwpstate_amd under CPPC" : "hwpstate_intel",
                                  amd ? "machdep.hwpstate_amd_cppc_enable=0" : "hint.hwpstate_intel.0.disabled=1");
    }
}

void planMaxMhz(WritePlan& plan) {
    if (plan.onFreeBsd()) {
        const double mhz = levelMhz(plan.machine.policies.front(), plan.change.value);
        if (plan.set(freeBsdLevelNode, formatFixed(mhz, 0)) == nullptr) {
            plan.alreadySet.back().anyUpTo = mhz;
        }
        return;
    }
    for (const Policy& policy : policiesOf(plan, plan.change)) {
        plan.save(policy.folder + "scaling_min_freq"); // A cap hides a higher floor from a later min-mhz.
        markAsCap(setClockLimit(plan, policy, "scaling_max_freq"), policy.now);
    }
}

} // namespace

KnobDefinition maxMhzKnob() {
    return {.name = "max-mhz",
            .title = "Highest clock",
            .describe = describeMaxMhz,
            .planWrites = planMaxMhz,
            .obstacle = hiddenCapObstacle,
            .moves = {"min-mhz", "max-perf-pct", "turbo"},
            .unit = "MHz",
            .configurationLabel = "{} MHz",
            .usualValues = {"@top", "@below-base"},
            .tuned = Tuned::Usually,
            .tlpKey = "CPU_SCALING_MAX_FREQ",
            .contestedBy = "tuned tuned-ppd TLP auto-cpufreq thermald powerd powerd++"};
}

} // namespace turboscope
