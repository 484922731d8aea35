#include "experiment/results/disturbance.h"

#include "base/enum_names.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// Result files hold these names, so they must not change.
constexpr EnumNames<DisturbanceKind, 8> disturbanceKindNames{{"foreign load", "steal time", "throttling",
                                                              "overwritten setting", "suspend or hotplug",
                                                              "escaped affinity", "stopped", "failed"}};

} // namespace

std::string Disturbance::text() const {
    return kind == DisturbanceKind::Other
               ? detail
               : fmt::format("{}{}{}", disturbanceKindNames.of(kind), detail.empty() ? "" : ": ", detail);
}

std::string Disturbance::cause() const {
    switch (kind) {
    case DisturbanceKind::ForeignLoad: return "other programs";
    case DisturbanceKind::StealTime: return "the hypervisor (steal time)";
    case DisturbanceKind::Throttling: return "throttling";
    case DisturbanceKind::OverwrittenSetting: return fmt::format("an overwritten setting ({})", detail);
    case DisturbanceKind::SuspendOrHotplug: return "a suspend or CPU hotplug";
    case DisturbanceKind::EscapedAffinity: return "work that left its CPUs";
    case DisturbanceKind::Stopped: return "being stopped by a signal";
    case DisturbanceKind::Failed: return "a failure of the command";
    case DisturbanceKind::Other: break;
    }
    return detail;
}

Disturbances Disturbances::fromTexts(const Strings& texts) {
    Disturbances disturbances;
    for (const std::string& text : texts) {
        std::string_view detail = text;
        const auto kind = disturbanceKindNames.find(takeUntil(detail, ':'));
        disturbances.push_back(kind ? Disturbance{*kind, std::string(trim(detail))}
                                    : Disturbance{DisturbanceKind::Other, text});
    }
    return disturbances;
}

Strings Disturbances::texts() const {
    Strings all;
    for (const Disturbance& disturbance : *this) {
        all.push_back(disturbance.text());
    }
    return all;
}

} // namespace turboscope
