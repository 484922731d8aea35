#include "machine/settings.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

std::string describeByCpu(const std::map<std::string, CpuSet>& groups) {
    if (groups.size() == 1) {
        return groups.begin()->first;
    }
    std::map<int, std::string> inCpuOrder;
    for (const auto& [value, cpus] : groups) {
        inCpuOrder[cpus.empty() ? 0 : *cpus.begin()] = fmt::format("{} on {}", value, describeCpus(cpus));
    }
    return join(valuesOf(inCpuOrder), "; ");
}

template <typename ValueOf>
std::string describeByPolicy(const Settings& settings, ValueOf valueOf) {
    std::map<std::string, CpuSet> groups;
    for (const PolicySettings& policy : settings.policies) {
        if (const std::string value = valueOf(policy); !value.empty()) {
            groups[value].insert(policy.cpus.begin(), policy.cpus.end());
        }
    }
    return describeByCpu(groups);
}

std::string describeTurbo(const Settings& settings) {
    if (!cpusWithBoostOff(settings).empty()) {
        return describeByPolicy(settings, [](const PolicySettings& policy) { return policy.boostOff ? "off" : "on"; });
    }
    return settings.turbo == TurboState::Unknown ? "" : std::string(turboStateNames.of(settings.turbo));
}

} // namespace

CpuSet cpusWithBoostOff(const Settings& settings) {
    CpuSet cpus;
    for (const PolicySettings& policy : settings.policies) {
        if (policy.boostOff) {
            cpus.insert(policy.cpus.begin(), policy.cpus.end());
        }
    }
    return cpus;
}

NamedValues listSettings(const Settings& settings) {
    std::map<std::string, CpuSet> idleLimits;
    for (const auto& [cpu, state] : settings.idleLimit) {
        idleLimits[state].insert(cpu);
    }
    NamedValues values{
        {"turbo", describeTurbo(settings)},
        {"idle-limit", describeByCpu(idleLimits)},
        {"max-mhz", describeByPolicy(settings, [](const auto& policy) { return formatFixed(policy.maxMhz, 0, ""); })},
        {"min-mhz", describeByPolicy(settings, [](const auto& policy) { return formatFixed(policy.minMhz, 0, ""); })},
        {"governor", describeByPolicy(settings, [](const auto& policy) { return policy.governor; })},
        {"epp", describeByPolicy(settings, [](const auto& policy) { return policy.epp; })},
        {"smt", settings.smt},
        {"clocksource", settings.clocksource},
        {"power-limit", known(settings.powerLimitW) ? fmt::format("{:g}", settings.powerLimitW) : ""},
        {"max-perf-pct", settings.maxPerfPct < 100 ? formatFixed(settings.maxPerfPct, 0) : ""},
        {"idle-barrier", settings.idleBarrier ? settings.idleBarrier->setting : ""},
        {"latency-limit-us", formatFixed(settings.latencyLimitUs, 0, "")}};
    append(values, settings.tunables);
    std::erase_if(values, [](const auto& entry) { return entry.second.empty(); });
    return values;
}

double capByPerfPctMhz(const Machine& machine, const Settings& settings, const CoreKind& kind) {
    // intel_pstate_update_perf_limits() takes the share of max turbo, rounded up to a step, also with turbo off.
    const double stepMhz = knownOr(machine.busMhz, 100);
    const double topMhz = machine.turbo == TurboSupport::Absent ? kind.baseMhz : kind.turboMhz;
    return settings.maxPerfPct < 100 ? stepMhz * std::ceil(topMhz * settings.maxPerfPct / 100 / stepMhz - 1e-6)
                                     : missing;
}

} // namespace turboscope
