#include "knobs/definitions/hidden_limits.h"

namespace turboscope {
namespace {

/// These cool by capping: drivers/acpi/processor_thermal.c and drivers/thermal/cpufreq_cooling.c.
bool isCooledByCapping(Os& os) {
    const std::string root = "/sys/class/thermal";
    const Strings names = os.list(root);
    return std::any_of(names.begin(), names.end(), [&](const std::string& name) {
        const std::string type = os.text(fmt::format("{}/{}/type", root, name));
        return (type == "Processor" || contains(type, "cpufreq")) &&
               os.number(fmt::format("{}/{}/cur_state", root, name)) > 0;
    });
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
