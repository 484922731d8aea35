#include "knobs/definitions/policies.h"

#include "knobs/definitions/hidden_limits.h"

namespace turboscope {

std::vector<Policy> policiesOf(const KnobContext& context, const Change& change) {
    std::vector<Policy> policies;
    for (std::size_t i = 0; i < std::min(context.machine.policies.size(), context.settings.policies.size()); ++i) {
        if (change.cpus.overlaps(context.machine.policies[i].cpus)) {
            policies.push_back({context.machine.policies[i], context.settings.policies[i]});
        }
    }
    return policies;
}

void describePerPolicy(const KnobContext& context, Knob& knob,
                       const std::function<std::string(const PolicySettings&)>& valueOf) {
    knob.perCpu = true;
    knob.scope = "each frequency policy";
    for (const PolicySettings& policy : context.settings.policies) {
        knob.addValue(valueOf(policy), policy.cpus);
    }
}

void describeClockRange(const Machine& machine, Knob& knob) {
    std::set<double, std::greater<>> levels;
    for (const FrequencyPolicy& policy : machine.policies) {
        levels.insert(policy.levelsMhz.begin(), policy.levelsMhz.end());
        const Cpu* cpu = policy.cpus.empty() ? nullptr : machine.find(*policy.cpus.begin());
        knob.lowest = std::fmin(knob.lowest, cpu != nullptr ? cpu->minMhz : missing);
        knob.highest = std::fmax(knob.highest, cpu != nullptr ? cpu->maxMhz : missing);
    }
    for (const double mhz : levels) {
        knob.choices.push_back(formatFixed(mhz, 0));
    }
    if (!knob.numeric()) {
        knob.reason = machine.policies.empty() ? noFrequencyDriver : "the frequency driver takes no limit";
    }
}

void warnOfPowerd(const Settings& settings, Knob& knob) {
    if (settings.powerd != Powerd::Absent) {
        knob.warning =
            fmt::format("powerd {} the level with the load, which undoes a change of {}; stop it first, or "
                        "give it a limit with -M MHZ",
                        settings.powerd == Powerd::Running ? "moves" : "may be running unseen, and moves", knob.name);
    }
}

double levelMhz(const FrequencyPolicy& policy, const std::string& value) {
    const double mhz = parseNumber(value);
    if (policy.levelsMhz.empty()) {
        return mhz;
    }
    const auto level =
        std::find_if(policy.levelsMhz.begin(), policy.levelsMhz.end(), [&](double each) { return each <= mhz + 0.5; });
    return level == policy.levelsMhz.end() ? policy.levelsMhz.back() : *level;
}

Write* setClockLimit(WritePlan& plan, const Policy& policy, const char* file) {
    constexpr double roundingKhz = 110000;
    const double mhz = levelMhz(policy, plan.change.value);
    Write* write =
        plan.set(policy.folder + file, formatFixed(1000 * mhz, 0), policy.levelsMhz.empty() ? roundingKhz : 0);
    if (write != nullptr) {
        const double floorMhz = plan.machine.find(*policy.cpus.begin())->minMhz;
        write->expected = formatFixed(1000 * std::fmax(std::fmin(mhz, policy.now.uncappedMhz), floorMhz), 0);
    }
    return write;
}

void markAsCap(Write* write, const PolicySettings& now) {
    if (write != nullptr) {
        write->mayBeCapped = now.maxMhz < now.uncappedMhz;
    }
}

void saveClockLimits(WritePlan& plan, const Policy& policy) {
    // What an outside limit hides cannot be saved. Where the kernel would lose it, the change has been refused.
    const bool hidden = !outsideLimitOn(plan, policy).empty();
    plan.save(policy.folder + "scaling_min_freq");
    if (!hidden) {
        markAsCap(plan.save(policy.folder + "scaling_max_freq"), policy.now);
    }
}

void saveGovernorsSettings(WritePlan& plan, const Policy& policy) {
    plan.save(policy.folder + "energy_performance_preference");
    if (policy.now.governor == "userspace") {
        plan.save(policy.folder + "scaling_setspeed");
    }
    // The kernel frees a governor's tunables with the last policy that uses them (gov_attr_set_put in
    // drivers/cpufreq/cpufreq_governor_attr_set.c). By driver, all policies share them or each has its own.
    for (const std::string& parent : {cpuFolder + "/cpufreq/", policy.folder}) {
        const std::string folder = parent + policy.now.governor;
        for (const std::string& name : policy.now.governor.empty() ? Strings() : plan.os.list(folder)) {
            plan.save(fmt::format("{}/{}", folder, name));
        }
    }
}

} // namespace turboscope
