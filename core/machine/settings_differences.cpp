#include "machine/settings_differences.h"

#include <fmt/format.h>

namespace turboscope {

Settings onCpusSharedWith(Settings settings, const Settings& other) {
    CpuSet shared;
    for (const PolicySettings& policy : other.policies) {
        shared.insert(policy.cpus.begin(), policy.cpus.end());
    }
    for (PolicySettings& policy : settings.policies) {
        policy.cpus = intersection(policy.cpus, shared);
    }
    std::erase_if(settings.policies, [](const PolicySettings& policy) { return policy.cpus.empty(); });
    std::erase_if(settings.idleLimit, [&](const auto& limit) { return !other.idleLimit.contains(limit.first); });
    return settings;
}

std::vector<NamedDifference> listDifferences(const NamedValues& before, const NamedValues& after) {
    std::map<std::string, std::pair<std::string, std::string>> both;
    for (const auto& [name, value] : before) {
        both[name] = {value, "none"};
    }
    for (const auto& [name, value] : after) {
        both.try_emplace(name, "none", "").first->second.second = value;
    }
    std::vector<NamedDifference> differences;
    for (const auto& [name, values] : both) {
        if (values.first != values.second) {
            differences.push_back({name, values.first, values.second});
        }
    }
    return differences;
}

Strings describeDifferences(const NamedValues& before, const NamedValues& after) {
    Strings lines;
    for (const NamedDifference& each : listDifferences(before, after)) {
        lines.push_back(fmt::format("{}: {} -> {}", each.name, each.before, each.after));
    }
    return lines;
}

} // namespace turboscope
