#include "explain/rules/supply_context.h"

#include "explain/rules/rules.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

bool mayFollowFromSupply(Cause cause) {
    return cause == causeNamed("power-limit") || cause == causeNamed("current-limit") ||
           cause == causeNamed("platform") || cause == unknownCause;
}

} // namespace

std::string supplyContextOf(const Settings& settings, Cause cause) {
    if (!mayFollowFromSupply(cause)) {
        return "";
    }
    if (settings.weakCharger) {
        return fmt::format(
            " The charger{} is likely too weak: the battery drains under load although it is plugged in.",
            known(settings.chargerW) ? fmt::format(" of {:g} W", settings.chargerW) : "");
    }
    return settings.powerSource == PowerSource::Battery ? " The machine is on battery." : "";
}

std::string_view supplyLabelOf(const Settings& settings, Cause cause) {
    if (!mayFollowFromSupply(cause)) {
        return "";
    }
    if (settings.weakCharger) {
        return ", charger likely weak";
    }
    return settings.powerSource == PowerSource::Battery ? ", on battery" : "";
}

} // namespace turboscope
