#include "knobs/definitions/policies.h"

namespace turboscope {
namespace {

/// These cool by capping: drivers/acpi/processor_thermal.c and drivers/thermal/cpufreq_cooling.c.
bool isCooledByCapping(Os& os) {
    const std::string root = "/sys/class/thermal";
    const Strings names = os.list(root);
    return std::ranges::any_of(names, [&](const std::string& name) {
        const std::string type = os.text(fmt::format("{}/{}/type", root, name));
        return (type == "Processor" || contains(type, "cpufreq")) &&
               os.number(fmt::format("{}/{}/cur_state", root, name)) > 0;
    });
}

/// Names what holds the policy's cap down and is not the user's to lift, such as "a thermal limit"; else empty.
std::string outsideLimitOn(const KnobContext& context, const Policy& policy) {
    if (!(policy.now.maxMhz < policy.now.uncappedMhz)) {
        return "";
    }
    if (policy.now.firmwareCapMhz <= policy.now.maxMhz) {
        return "the firmware's limit";
    }
    // In passive mode it is one more request (update_qos_request in drivers/cpufreq/intel_pstate.c).
    const CoreKind& kind = context.machine.kindOf(*policy.cpus.begin());
    if (context.machine.frequencyDriver == "intel_cpufreq" &&
        capByPerfPctMhz(context.machine, context.settings, kind) <= policy.now.maxMhz + 100) {
        return "intel_pstate/max_perf_pct";
    }
    return isCooledByCapping(context.os) ? "a thermal limit" : "";
}

std::string hiddenLimitObstacle(const KnobContext& context, bool ofFloor) {
    for (const Policy& policy : policiesOf(context)) {
        if (ofFloor && policy.now.minMhz < policy.now.maxMhz) {
            continue;
        }
        if (const std::string limit = outsideLimitOn(context, policy); !limit.empty()) {
            return fmt::format("{} holds {} at {:.0f} MHz, so a higher {} of your own could neither be read nor put "
                               "back; try again once that limit is gone",
                               limit, describeCpus(policy.cpus), policy.now.maxMhz, ofFloor ? "floor" : "cap");
        }
    }
    return "";
}

} // namespace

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
        knob.highest = std::fmax(knob.highest, cpu != nullptr ? knownOr(cpu->discreditedMhz, cpu->maxMhz) : missing);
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
    const auto level = std::ranges::find_if(policy.levelsMhz, [&](double each) { return each <= mhz + 0.5; });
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

std::string hiddenCapObstacle(const KnobContext& context) {
    return hiddenLimitObstacle(context, false);
}

std::string hiddenFloorObstacle(const KnobContext& context) {
    return hiddenLimitObstacle(context, true);
}

std::vector<Policy> policiesHiddenByTurbo(const KnobContext& context, const Change& change) {
    // acpi-cpufreq's switch leaves the limits' range as it is.
    if ((change.knob != "max-mhz" && change.knob != "min-mhz") || context.onFreeBsd() ||
        context.settings.turbo != TurboState::Off || context.machine.frequencyDriver == "acpi-cpufreq") {
        return {};
    }
    std::vector<Policy> policies = policiesOf(context, change);
    std::erase_if(policies, [&](const Policy& policy) {
        const double limitMhz = change.knob == "max-mhz" ? policy.now.maxMhz : policy.now.minMhz;
        return limitMhz < policy.now.uncappedMhz && policy.now.minMhz < policy.now.maxMhz;
    });
    return policies;
}

} // namespace turboscope
