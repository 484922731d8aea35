#pragma once

#include "explain/rules/situation.h"

#include <fmt/format.h>

#include <bitset>

// What the rules about settings share.
namespace turboscope {

/// A sentence that names the daemons which may have made a setting; empty if none runs.
inline std::string suspects(const Settings& settings) {
    return settings.daemons.empty() ? "" : fmt::format(" {} may have set that.", join(settings.daemons, " or "));
}

/// The CPUs of the policies that match, and the first such policy.
template <typename Matches>
std::pair<CpuSet, const PolicySettings*> policiesWhere(const Settings& settings, Matches matches) {
    std::pair<CpuSet, const PolicySettings*> found{{}, nullptr};
    for (const PolicySettings& policy : settings.policies) {
        if (!policy.cpus.empty() && matches(policy)) {
            found.first.insert(policy.cpus.begin(), policy.cpus.end());
            found.second = found.second != nullptr ? found.second : &policy;
        }
    }
    return found;
}

/// Whether each of these CPUs has a policy that matches, and no CPU can have been overlooked.
template <typename Matches>
bool holdsOn(const Situation& now, const CpuSet& cpus, Matches matches) {
    std::bitset<maxCpus> covered;
    for (const PolicySettings& policy : now.settings.policies) {
        if (!policy.cpus.empty() && matches(policy)) {
            std::for_each(policy.cpus.lower_bound(0), policy.cpus.lower_bound(maxCpus),
                          [&](int cpu) { covered.set(cpu); });
        }
    }
    const auto isCovered = [&](int cpu) { return cpu >= 0 && cpu < maxCpus && covered.test(cpu); };
    return now.machine.allCpusListed && !cpus.empty() && std::ranges::all_of(cpus, isCovered);
}

inline bool touchesBusy(const Situation& now, const CpuSet& cpus) {
    return !intersection(cpus, now.busy).empty();
}

} // namespace turboscope
