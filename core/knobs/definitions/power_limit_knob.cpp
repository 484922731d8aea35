#include "knobs/definitions/definitions.h"

namespace turboscope {
namespace {

/// The node of each long-term limit that is enforced, by package. A package can have two,
/// in an MSR and in MMIO, and the lower binds. `enabled` reads 0 for a limit that is off or that the firmware has
/// locked (get_domain_enable in drivers/powercap/intel_rapl_common.c). It is never written, since a write also switches
/// the short-term limit, whose own state sysfs does not show.
std::map<int, Strings> enforcedLimits(Os& os) {
    std::map<int, Strings> nodes;
    for (const PowerZone& zone : listPowerZones(os)) {
        if (zone.longTermStem.empty()) {
            continue;
        }
        Strings& ofPackage = nodes[zone.package];
        if (os.text(zone.folder + "enabled") != "0" && os.number(zone.longTermStem + "power_limit_uw") > 0) {
            ofPackage.push_back(zone.longTermStem + "power_limit_uw");
        }
    }
    return nodes;
}

void describePowerLimit(const KnobContext& context, Knob& knob) {
    if (context.onFreeBsd()) {
        knob.unit = "";
        knob.reason = "FreeBSD has no interface for it";
        return;
    }
    const auto limits = enforcedLimits(context.os);
    if (std::ranges::any_of(limits, [](const auto& package) { return package.second.empty(); })) {
        knob.reason = context.settings.powerLimitLocked
                          ? "the firmware has locked the limit"
                          : "the limit is switched off, or the firmware has locked the limit";
    } else if (limits.empty() || !known(context.settings.powerLimitW)) {
        knob.reason = "there is no RAPL power limit";
    } else {
        knob.lowest = std::min(3.0, context.settings.powerLimitW);
        knob.highest = context.settings.powerLimitW; // A higher one could overload the cooling or the power supply.
    }
}

void planPowerLimit(WritePlan& plan) {
    constexpr double roundingUw = 250000;
    for (const auto& [package, nodes] : enforcedLimits(plan.os)) {
        for (const std::string& node : nodes) {
            plan.set(node, formatFixed(1e6 * parseNumber(plan.change.value), 0), roundingUw);
        }
    }
}

} // namespace

KnobDefinition powerLimitKnob() {
    return {.name = "power-limit",
            .title = "Power limit",
            .describe = describePowerLimit,
            .planWrites = planPowerLimit,
            .unit = "W",
            .readingWakesCpus = true,
            .tuned = Tuned::Usually,
            .contestedBy = "thermald"};
}

} // namespace turboscope
