#include "base/json.h"
#include "samples/recording/devices_json.h"
#include "samples/recording/json_values.h"
#include "samples/recording/machine_json.h"
#include "samples/recording/tool_reports_json.h"

namespace turboscope {
namespace {

/// [{"value": ..., "cpus": [...]}], which stays short where many CPUs share a value.
template <typename Value>
Json groupedByValue(const std::map<int, Value>& byCpu) {
    std::map<Json, CpuSet> groups;
    for (const auto& [cpu, value] : byCpu) {
        groups[Json(value)].insert(cpu);
    }
    Json list = Json::array();
    for (const auto& [value, cpus] : groups) {
        list.push_back({{"value", value}, {"cpus", cpus}});
    }
    return list;
}

template <typename Value>
std::map<int, Value> spreadByCpu(const Json& json, std::string_view key,
                                 Value (*valueAt)(const Json&, std::string_view)) {
    std::map<int, Value> byCpu;
    for (const Json& group : boundedArrayAt(json, key, maxCpus)) {
        for (const int cpu : cpusAt(group, "cpus")) {
            byCpu[cpu] = valueAt(group, "value");
        }
    }
    return byCpu;
}

Json powerLimitsToJson(const Settings& settings) {
    Json list = Json::array();
    for (const PackagePowerLimits& limits : settings.powerLimits) {
        list.push_back({{"package", limits.package},
                        {"long_term_w", exactNumber(limits.longTermW)},
                        {"short_term_w", exactNumber(limits.shortTermW)},
                        {"rated_w", exactNumber(limits.ratedW)},
                        {"unsure_long_term_w", exactNumber(limits.unsureLongTermW)},
                        {"long_term_window_s", exactNumber(limits.longTermWindowS)}});
    }
    return list;
}

/// The first release wrote neither of these keys, so what they say is taken from the rest.
void powerdAndEppScaleFromJson(const Json& json, Settings& settings) {
    const bool listed = contains(settings.daemons, "powerd") || contains(settings.daemons, "powerd++");
    settings.powerd = powerdNames.find(textAt(json, "powerd")).value_or(listed ? Powerd::Running : Powerd::Absent);
    const bool percentage =
        !settings.policies.empty() && std::ranges::all_of(settings.policies, [](const auto& policy) {
            return policy.name.starts_with("dev.hwpstate_intel") && !(parseNumber(policy.epp) > 100);
        });
    settings.eppScaleTop = knownOr(positiveAt(json, "epp_scale_top"), percentage ? 100 : 255);
}

} // namespace

Json powerSupplyToJson(const Settings& settings) {
    return {{"source", powerSourceNames.of(settings.powerSource)},
            {"charger_watts", exactNumber(settings.chargerW)},
            {"battery_watts", exactNumber(settings.batteryW)},
            {"weak_charger", settings.weakCharger}};
}

Json settingsToJson(const Settings& settings) {
    Json::array_t policies;
    for (const PolicySettings& policy : settings.policies) {
        policies.push_back({{"name", policy.name},
                            {"cpus", policy.cpus},
                            {"governor", jsonText(policy.governor)},
                            {"epp", jsonText(policy.epp)},
                            {"min_mhz", exactNumber(policy.minMhz)},
                            {"max_mhz", exactNumber(policy.maxMhz)},
                            {"uncapped_mhz", exactNumber(policy.uncappedMhz)},
                            {"firmware_cap_mhz", exactNumber(policy.firmwareCapMhz)},
                            {"boost", policy.boostRead ? Json(!policy.boostOff) : Json()}});
    }
    const auto& barrier = settings.idleBarrier;
    return {{"turbo", turboStateNames.of(settings.turbo)},
            {"turbo_evidence", jsonText(settings.turboEvidence)},
            {"policies", std::move(policies)},
            {"max_perf_pct", exactNumber(settings.maxPerfPct)},
            {"idle_limit", groupedByValue(settings.idleLimit)},
            {"resume_latency_us", groupedByValue(settings.resumeLatencyUs)},
            {"latency_limit_us", exactNumber(settings.latencyLimitUs)},
            {"latency_holder", jsonText(settings.latencyHolder)},
            {"smt", jsonText(settings.smt)},
            {"clocksource", jsonText(settings.clocksource)},
            {"power_limit_w", exactNumber(settings.powerLimitW)},
            {"tunables", settings.tunables},
            {"daemons", settings.daemons},
            {"power_limits", powerLimitsToJson(settings)},
            {"power_limit_locked", settings.powerLimitLocked},
            {"idle_barrier",
             barrier ? Json{{"kind", idleBarrierNames.of(barrier->kind)}, {"setting", jsonText(barrier->setting)}}
                     : Json()},
            {"powerd", powerdNames.of(settings.powerd)},
            {"epp_scale_top", exactNumber(settings.eppScaleTop)},
            {"tool_reports", settings.toolReports ? toolReportsToJson(*settings.toolReports) : Json()},
            {"epp_package_wide", settings.eppPackageWide},
            {"power_supply", powerSupplyToJson(settings)},
            {"devices", settings.devices ? devicesToJson(*settings.devices) : Json()}};
}

Settings settingsFromJson(const Json& json) {
    constexpr std::size_t maxDaemons = 1024;
    Settings settings;
    settings.turbo = turboStateNames.find(textAt(json, "turbo")).value_or(TurboState::Unknown);
    settings.turboEvidence = sentenceAt(json, "turbo_evidence");
    for (const Json& policy : boundedArrayAt(json, "policies", maxCpus)) {
        settings.policies.push_back({.name = nameAt(policy, "name"),
                                     .cpus = cpusAt(policy, "cpus"),
                                     .governor = nameAt(policy, "governor"),
                                     .epp = nameAt(policy, "epp"),
                                     .minMhz = numberAt(policy, "min_mhz"),
                                     .maxMhz = numberAt(policy, "max_mhz"),
                                     .uncappedMhz = numberAt(policy, "uncapped_mhz"),
                                     .firmwareCapMhz = positiveAt(policy, "firmware_cap_mhz"),
                                     .boostOff = !flagAt(policy, "boost", true),
                                     .boostRead = member(policy, "boost").is_boolean()});
    }
    settings.maxPerfPct = numberAt(json, "max_perf_pct");
    settings.idleLimit = spreadByCpu(json, "idle_limit", nameAt);
    settings.resumeLatencyUs = spreadByCpu(json, "resume_latency_us", numberAt);
    settings.latencyLimitUs = numberAt(json, "latency_limit_us");
    settings.latencyHolder = nameAt(json, "latency_holder");
    settings.smt = nameAt(json, "smt");
    settings.clocksource = nameAt(json, "clocksource");
    settings.powerLimitW = numberAt(json, "power_limit_w");
    if (const Json& tunables = member(json, "tunables"); tunables.is_object()) {
        for (const auto& tunable : tunables.items()) {
            settings.tunables[tunable.key().substr(0, maxNameBytes)] = clippedText(tunable.value(), maxNameBytes);
        }
    }
    for (const Json& daemon : boundedArrayAt(json, "daemons", maxDaemons)) {
        settings.daemons.push_back(clippedText(daemon, maxNameBytes));
    }
    for (const Json& limits : boundedArrayAt(json, "power_limits", maxCpus)) {
        settings.powerLimits.push_back({integerAt(limits, "package"), positiveAt(limits, "long_term_w"),
                                        positiveAt(limits, "short_term_w"), positiveAt(limits, "rated_w"),
                                        positiveAt(limits, "unsure_long_term_w"),
                                        positiveAt(limits, "long_term_window_s")});
    }
    settings.powerLimitLocked = flagAt(json, "power_limit_locked");
    if (const Json& barrier = member(json, "idle_barrier");
        const auto kind = idleBarrierNames.find(textAt(barrier, "kind"))) {
        settings.idleBarrier = {*kind, nameAt(barrier, "setting")};
    }
    settings.toolReports = toolReportsFromJson(member(json, "tool_reports"));
    settings.eppPackageWide = flagAt(json, "epp_package_wide");
    settings.devices = devicesFromJson(member(json, "devices"));
    const Json& supply = member(json, "power_supply");
    settings.powerSource = powerSourceNames.find(textAt(supply, "source")).value_or(PowerSource::Unknown);
    settings.chargerW = settings.powerSource == PowerSource::Mains ? positiveAt(supply, "charger_watts") : missing;
    settings.batteryW = positiveAt(supply, "battery_watts");
    settings.weakCharger = settings.powerSource == PowerSource::Mains && flagAt(supply, "weak_charger");
    powerdAndEppScaleFromJson(json, settings);
    return settings;
}

} // namespace turboscope
