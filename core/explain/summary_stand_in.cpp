#include "explain/summary_stand_in.h"

#include "explain/rules/situation.h"

namespace turboscope {

std::optional<SummaryStandIn> standInForSummary(const Machine& machine, const Settings& settings,
                                                const Sample& sample) {
    if (sample.cpus.size() != 1 || sample.cpus.front().cpu >= 0 || !known(sample.cpus.front().busyMhz)) {
        return std::nullopt;
    }
    const CpuSample& mean = sample.cpus.front();
    if (!(mean.busyPct >= fullyBusyFromPct) && !isSlowUnderLightLoad(machine, machine.kinds.back(), mean)) {
        return std::nullopt;
    }
    SummaryStandIn standIn{machine, sample};
    if (machine.kinds.size() > 1) {
        standIn.machine.kinds = {CoreKind()}; // The mean mixes the kinds, so no turbo limit bounds it.
    }
    CpuSet ids;
    for (const PolicySettings& policy : settings.policies) {
        ids.insert(policy.cpus.begin(), policy.cpus.end());
    }
    standIn.sample.cpus.clear();
    for (const int id : ids.empty() ? CpuSet{0} : ids) {
        standIn.machine.cpus.push_back({.id = id, .baseMhz = standIn.machine.kinds.front().baseMhz});
        standIn.sample.cpus.emplace_back(mean).cpu = id;
    }
    return standIn;
}

} // namespace turboscope
