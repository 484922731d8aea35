#include "experiment/results/disturbance.h"

#include "base/enum_names.h"
#include "base/json.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// Result files hold these names, so they must not change.
constexpr EnumNames<DisturbanceKind, 9> disturbanceKindNames{{"foreign load", "steal time", "throttling",
                                                              "overwritten setting", "suspend or hotplug",
                                                              "power source", "escaped affinity", "stopped", "failed"}};

/// Older files hold only the text: the kind, a colon and the detail, which for a failure starts with the command.
Disturbance disturbanceFromText(const std::string& text) {
    std::string_view rest = text;
    const auto kind = disturbanceKindNames.find(takeUntil(rest, ':'));
    if (!kind) {
        return {DisturbanceKind::Other, text};
    }
    const std::string detail(trim(rest));
    const std::size_t closingQuote = detail.rfind("' ");
    if (kind != DisturbanceKind::Failed || closingQuote == std::string::npos) {
        return {*kind, detail};
    }
    return {*kind, detail.substr(closingQuote + 2), detail.substr(0, closingQuote + 1)};
}

} // namespace

std::string Disturbance::text() const {
    if (kind == DisturbanceKind::Other) {
        return detail;
    }
    return fmt::format("{}{}{}", disturbanceKindNames.of(kind), detail.empty() ? "" : ": ", description());
}

std::string Disturbance::cause() const {
    switch (kind) {
    case DisturbanceKind::ForeignLoad: return "other programs";
    case DisturbanceKind::StealTime: return "the hypervisor (steal time)";
    case DisturbanceKind::Throttling: return "throttling";
    case DisturbanceKind::OverwrittenSetting: return fmt::format("an overwritten setting ({})", detail);
    case DisturbanceKind::SuspendOrHotplug: return "a suspend or CPU hotplug";
    case DisturbanceKind::PowerSourceChange: return "a change of power source";
    case DisturbanceKind::EscapedAffinity: return "work that left its CPUs";
    case DisturbanceKind::Stopped: return "being stopped by a signal";
    case DisturbanceKind::Failed: return "a failure of the command";
    case DisturbanceKind::Other: break;
    }
    return detail;
}

Disturbances Disturbances::ofRecord(const Json& run) {
    Disturbances disturbances;
    const Json::array_t& stored = arrayAt(run, "disturbances");
    for (const Json& each : stored) {
        const std::string name = textAt(each, "kind");
        const std::string detail = textAt(each, "detail");
        if (const auto kind = disturbanceKindNames.find(name)) {
            disturbances.push_back({*kind, detail, textAt(each, "command")});
        } else {
            const char* colon = name.empty() || detail.empty() ? "" : ": ";
            disturbances.push_back({DisturbanceKind::Other, fmt::format("{}{}{}", name, colon, detail)});
        }
    }
    for (const std::string& text : stored.empty() ? textsAt(run, "taints") : Strings()) {
        disturbances.push_back(disturbanceFromText(text));
    }
    return disturbances;
}

Json Disturbances::toJson() const {
    Json all = Json::array();
    for (const auto& [kind, detail, command] : *this) {
        all.push_back({{"kind", kind == DisturbanceKind::Other ? Json() : Json(disturbanceKindNames.of(kind))},
                       {"detail", jsonText(detail)},
                       {"command", jsonText(command)}});
    }
    return all;
}

Strings Disturbances::texts() const {
    return mapped(*this, &Disturbance::text);
}

} // namespace turboscope
