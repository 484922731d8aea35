#include "recording/json_values.h"
#include "recording/machine_json.h"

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

} // namespace

Json settingsToJson(const Settings& settings) {
    Json::array_t policies;
    for (const PolicySettings& policy : settings.policies) {
        policies.push_back({{"name", policy.name},
                            {"cpus", policy.cpus},
                            {"governor", jsonText(policy.governor)},
                            {"epp", jsonText(policy.epp)},
                            {"min_mhz", exactNumber(policy.minMhz)},
                            {"max_mhz", exactNumber(policy.maxMhz)},
                            {"uncapped_mhz", exactNumber(policy.uncappedMhz)}});
    }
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
            {"daemons", settings.daemons}};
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
                                     .uncappedMhz = numberAt(policy, "uncapped_mhz")});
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
    return settings;
}

} // namespace turboscope
