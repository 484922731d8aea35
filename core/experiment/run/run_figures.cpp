#include "experiment/run/run_figures.h"

#include "explain/span_figures.h"
#include "machine/settings_differences.h"
#include "samples/sample_mean.h"
#include "samples/throttling.h"

namespace turboscope {
namespace {

Disturbances disturbancesOf(const RunObservation& seen, const CpuSample& working) {
    const Sample& sample = seen.sample;
    Disturbances disturbances;
    if (isForeignLoad(sample, seen.ownCpuS) && !seen.pollsWhenIdle) {
        const double foreignPct = 100 * foreignCpuS(sample, seen.ownCpuS) / sample.durationS;
        disturbances.push_back({DisturbanceKind::ForeignLoad, fmt::format("{:.0f}% of a CPU", foreignPct)});
    }
    if (working.stolenPct > 2 && working.stolenPct / 100 * sample.durationS > 0.015) {
        disturbances.push_back({DisturbanceKind::StealTime, fmt::format("{:.0f}%", working.stolenPct)});
    }
    // A power limit holds every run down alike, and may be the very thing that is measured.
    if (const Throttling by = throttlingOf(working, sample.packages);
        by != Throttling::None && by != Throttling::Power) {
        disturbances.push_back({DisturbanceKind::Throttling, ""});
    }
    if (!seen.settingChanges.empty()) {
        disturbances.push_back({DisturbanceKind::OverwrittenSetting, join(seen.settingChanges, "; ")});
    }
    if (seen.hadGap) {
        disturbances.push_back({DisturbanceKind::SuspendOrHotplug, ""});
    }
    if (!seen.sourceChange.empty()) {
        disturbances.push_back({DisturbanceKind::PowerSourceChange, seen.sourceChange});
    }
    if (seen.leftItsCpus) {
        disturbances.push_back({DisturbanceKind::EscapedAffinity, ""});
    }
    if (seen.wasStopped) {
        disturbances.push_back({DisturbanceKind::Stopped, ""});
    }
    return disturbances;
}

} // namespace

double foreignCpuS(const Sample& sample, double ownCpuS) {
    const auto busyS = [&](const CpuSample& cpu) { return knownOr(cpu.busyPct, 0) / 100 * sample.durationS; };
    return totalOf(sample.cpus, busyS) - ownCpuS;
}

bool isForeignLoad(const Sample& sample, double ownCpuS) {
    // Every machine has some background load, and the OS counts in ticks of 10 ms.
    const auto cpus = static_cast<double>(sample.cpus.size());
    return foreignCpuS(sample, ownCpuS) > (0.1 + 0.005 * cpus) * sample.durationS + 0.02 * std::sqrt(cpus);
}

CpuSet cpusRunOn(const RunObservation& seen) {
    const auto busyOf = [&](int id) {
        return seen.sample.find(id) != nullptr ? knownOr(seen.sample.find(id)->busyPct, 0) : 0;
    };
    const double most = maxOf(seen.cpus, busyOf, 0);
    CpuSet working = seen.cpus;
    std::erase_if(working, [&](int id) { return busyOf(id) < most / 4; });
    return working;
}

void describeRun(const Machine& machine, const RunObservation& seen, Run& run) {
    run.ranOn = cpusRunOn(seen);
    const CpuSample working = meanOver(seen.sample, run.ranOn);
    const SampledClock clock = seen.sampledClock.value_or(SampledClock{working.source, working.busyMhz});
    // Rounded as the file has it, so that a result reads the same when it is reopened.
    run.busyMhz = std::round(10 * clock.mhz) / 10;
    run.source = known(clock.mhz) ? clock.source : ClockSource::None;
    // The kinds of a hybrid have different base clocks, so their mean has no step.
    const bool oneKind = std::ranges::all_of(
        run.ranOn, [&](int cpu) { return &machine.kindOf(cpu) == &machine.kindOf(*run.ranOn.begin()); });
    run.turboSteps = oneKind ? machine.turboSteps(*run.ranOn.begin(), run.busyMhz) : missing;
    for (const CoreKind& kind : machine.kinds) {
        const CpuSet cpus =
            cpusWhere(run.ranOn, std::identity(), [&](int cpu) { return &machine.kindOf(cpu) == &kind; });
        if (const double mhz = meanOver(seen.sample, cpus).busyMhz; !oneKind && !seen.sampledClock && known(mhz)) {
            run.mhzByKind.emplace_back(kind.name, std::round(10 * mhz) / 10);
        }
    }
    const CpuSample all = meanOverAll(seen.sample);
    for (const ResidencyShare& share : residencyOf(machine, all, ResidencyView::Time)) {
        run.residencyPct.emplace_back(share.name, share.pct);
    }
    run.wakeUpsPerS = all.wakeRatePerS();
    run.joules = std::round(1000 * seen.sample.watts() * run.wallS) / 1000;
    run.disturbances = disturbancesOf(seen, working);
}

SettingsGuard::SettingsGuard(const Plan& plan, Settings recorded)
    : recorded_(std::move(recorded)), movedByPlan_(knobsMovedBy(plan)) {
    append(movedByPlan_, mapped(plan.factors, &Factor::name));
}

Strings SettingsGuard::changesSeenBy(std::size_t configuration, const Settings& now) {
    const auto part = [this](const Settings& settings, bool moved) {
        NamedValues values = listSettings(settings);
        std::erase_if(values, [&](const auto& each) { return contains(movedByPlan_, each.first) != moved; });
        return values;
    };
    Strings changes = describeDifferences(part(onCpusSharedWith(recorded_, now), false),
                                          part(onCpusSharedWith(now, recorded_), false));
    const NamedValues moved = part(now, true);
    append(changes, describeDifferences(firstSeen_.try_emplace(configuration, moved).first->second, moved));
    return changes;
}

PowerSource SupplyGuard::look() {
    const PowerSource source = reader_.source();
    lookedS_ = os_.now().steadyS;
    recorded_ = recorded_ == PowerSource::Unknown ? source : recorded_;
    other_ = source == PowerSource::Unknown || source == recorded_ ? other_ : source;
    return source;
}

PowerSource SupplyGuard::beginRun() {
    other_ = PowerSource::Unknown;
    return look();
}

void SupplyGuard::lookIfDue() {
    constexpr double spacingS = 2;
    if (os_.now().steadyS - lookedS_ >= spacingS) {
        look();
    }
}

std::string SupplyGuard::endRun() {
    look();
    return other_ == PowerSource::Unknown
               ? ""
               : fmt::format("{} -> {}", powerSourceNames.of(recorded_), powerSourceNames.of(other_));
}

} // namespace turboscope
