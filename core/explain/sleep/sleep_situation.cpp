#include "explain/sleep/sleep_situation.h"

#include "explain/rules/idle_states.h"
#include "machine/cpu_models.h"
#include "machine/package_limit.h"
#include "samples/sample_mean.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// Counts have no clock beside them, so each state gets its share of the time that the package slept.
PackageSample ratiosOf(const PackageCounts& counts) {
    const double totalS = totalOf(counts.seconds, [](double seconds) { return knownOr(seconds, 0); });
    PackageSample ratios;
    for (std::size_t i = 0; i < counts.seconds.size(); ++i) {
        ratios.reachedPct.at(i) = static_cast<float>(counts.seconds.at(i) * (totalS > 0 ? 100 / totalS : 0));
    }
    return ratios;
}

} // namespace

bool showsIdleMachine(const Machine& machine, const Sample& sample) {
    constexpr double idleBelowPct = 10;
    if (sample.gap) {
        return false;
    }
    const auto workingPct = [&](const CpuSample& cpu) -> double {
        return known(cpu.busyPct) ? cpu.busyPct : 100 - deepSleepPct(machine, cpu) - knownOr(cpu.reachedPct.front(), 0);
    };
    if (const double totalPct = totalOf(sample.cpus, workingPct); known(totalPct) && !sample.cpus.empty()) {
        const double meanPct = totalPct / static_cast<double>(sample.cpus.size());
        const bool little = totalPct < 100 || meanPct < thinEvidenceBelowPct;
        // Among a hundred CPUs, one always has some chore.
        const double choreBelowPct = meanPct < 1 ? 2 * workingFromPct : workingFromPct;
        return little && meanPct < idleBelowPct && maxOf(sample.cpus, workingPct) < choreBelowPct;
    }
    // A paste with nothing but the package's states is about sleep, whatever they show.
    const PackageSleep package = packageSleepOf(sample);
    const CpuSample mean = meanOverAll(sample);
    return package.totalPct >= restfulFromPct || (package.counted() && !known(mean.busyMhz) && !known(mean.busyPct));
}

SleepDepth sleepOfCores(const Machine& machine, const Sample& sample) {
    const CpuSample mean = meanOverAll(sample);
    const bool counted = std::any_of(mean.reachedPct.begin() + 1, mean.reachedPct.end(), known);
    Strings used;
    for (std::size_t i = 1; counted && i < reachedCoreStates.size(); ++i) {
        used.push_back(mean.reachedPct.at(i) >= usedFromPct ? fmt::format("C{}", reachedCoreStates.at(i)) : "");
    }
    for (std::size_t i = 0; !counted && i < std::min(machine.idleStates.size(), maxIdleStates); ++i) {
        const std::string& name = machine.idleStates[i];
        used.push_back(mean.statePct.at(i) >= usedFromPct && !isShallowState(name) ? printable(name) : "");
    }
    std::erase(used, "");
    SleepDepth depth{.busyPct = mean.busyPct,
                     .coresPct = knownOr(coresDeepSleepPct(machine, sample), deepSleepPct(machine, mean)),
                     .coreStates = used.empty() ? "deep sleep" : used.front() + (used.size() > 1 ? " or deeper" : ""),
                     .coresCounted = counted || machine.idleBasis == IdleBasis::Reached};
    // The states that a guest asks for say nothing of how the hardware sleeps.
    depth.coresPct = machine.virtualMachine && !depth.coresCounted ? missing : depth.coresPct;
    return depth;
}

SleepSituation::SleepSituation(const Machine& of, const Settings& with, const Sample* idle)
    : Situation(of, with, idle), devices(with.devices.get()) {
    if (idle != nullptr) {
        depth = sleepOfCores(machine, *idle);
        depth.idleS = idle->durationS;
        depth.wakeUpsPerS = totalOfCpus(machine, *idle).wakeUpsPerS;
        depth.watts = idle->watts();
    }
    if (settings.toolReports && settings.toolReports->wakeUps) {
        wakeReport = &*settings.toolReports->wakeUps;
        depth.wakeUpsPerS = knownOr(wakeReport->perS, depth.wakeUpsPerS);
    }
    if (!machine.virtualMachine) {
        takePackageFigures();
    }
    chooseDepths();
    dropMisleadingFigures();
}

void SleepSituation::takePackageFigures() {
    if (recent != nullptr && packageSleepOf(*recent).counted()) {
        depth.shares = *leastDeepPackage(*recent);
    } else if (settings.toolReports && settings.toolReports->packageCounts) {
        counts = &*settings.toolReports->packageCounts;
        depth.shares = ratiosOf(*counts);
        depth.packageSharesAreRatios = true;
    }
    depth.package = sleepOf(depth.shares);
}

void SleepSituation::dropMisleadingFigures() {
    // A suspend fills the deep states of any machine, so figures that hold one prove something only without them.
    const bool suspended = counts != nullptr ? counts->sinceBoot : holdsSuspend(depth.shares);
    isOfSuspend = suspended && sharePctFrom(depth.shares, 6) > 0;
    // The time that is not accounted for may have been spent in the states that a paste leaves out.
    const int limit = machine.packageLimit.value_or(PackageLimit()).deepest;
    const bool listsShallow = std::any_of(depth.shares.reachedPct.begin(), depth.shares.reachedPct.begin() + 3, known);
    const bool listsDeep =
        limit < reachedPackageStates.front() || known(sharePctFrom(depth.shares, std::min(usualDepth, limit)));
    lacksStates = fromOtherTools() && packageIsCounted() && !packageRests() && !(listsShallow && listsDeep);
    if (isOfSuspend || lacksStates) {
        depth.shares = {};
        depth.package = {};
    }
}

bool SleepSituation::packageReaches(int state) const {
    // A seventh of its sleep is enough for the deep states. With less, it is nearly always in PC2 or PC3.
    constexpr double leastDeepShare = 1.0 / 7;
    return packageRests() && depth.package.deepest >= state &&
           sharePctFrom(depth.shares, std::min(state, 6)) >= leastDeepShare * depth.package.totalPct;
}

void SleepSituation::chooseDepths() {
    constexpr int ofServers = 6;
    constexpr int withDisplay = 8;
    possibleDepth = deepestPackageState(machine.identity);
    const CpuModel* model = findModel(machine.identity);
    const auto has = [&](int state) {
        const auto slot = std::ranges::find(reachedPackageStates, state) - reachedPackageStates.begin();
        return model != nullptr ? state <= possibleDepth && contains(model->packageStates, state)
                                : known(depth.shares.reachedPct.at(static_cast<std::size_t>(slot)));
    };
    // Other tools list PC8 for any model that may have it, so of an unknown model, PC6 is no proven fault.
    const bool client = model != nullptr && !contains(machine.identity.brand, "Xeon");
    usualDepth = client && has(withDisplay) ? withDisplay : ofServers;
    const bool dark =
        devices != nullptr && devices->complete && !devices->display.on.value_or(devices->display.onDiscreteGpu);
    wantedDepth = dark && client && has(withDisplay) && !devices->builtInEthernetInUse ? possibleDepth : usualDepth;
    if (model == nullptr && has(withDisplay)) {
        wantedDepth = withDisplay;
    }
}

bool SleepSituation::isHeldByGraphicsCard() const {
    return devices != nullptr && devices->display.onDiscreteGpu && packageRests() && !packageReaches(usualDepth);
}

double SleepSituation::coresTogetherPct() const {
    if (recent == nullptr || machine.cpus.empty() || !machine.allCpusListed) {
        return missing;
    }
    double share = 1;
    for (const CpuSet& threads : machine.cores()) {
        const std::optional<CpuSample> core = coreSample(machine, *recent, threads);
        share *= core ? deepSleepPct(machine, *core) / 100 : missing;
    }
    return 100 * share;
}

std::string SleepSituation::deepestStateName(const CpuSample& cpu) const {
    const Cpu* listed = machine.find(cpu.cpu);
    if (const IdleState* state = listed != nullptr ? deepestState(*listed) : nullptr) {
        return state->name;
    }
    return machine.idleStates.empty() ? "" : machine.idleStates.back();
}

double SleepSituation::deepestRequestedPct(const CpuSample& cpu) const {
    const auto index = static_cast<std::size_t>(std::ranges::find(machine.idleStates, deepestStateName(cpu)) -
                                                machine.idleStates.begin());
    const bool requested = machine.idleBasis == IdleBasis::Requested || machine.idleBasis == IdleBasis::Entries;
    return requested && index < std::min(machine.idleStates.size(), maxIdleStates) ? cpu.statePct.at(index) : missing;
}

} // namespace turboscope
