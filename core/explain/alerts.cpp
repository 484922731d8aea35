#include "explain/alerts.h"

#include "base/quantities.h"
#include "explain/rules/situation.h"
#include "samples/sample_mean.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// Empty unless the CPU itself says that it is throttled.
std::string throttledBy(const Sample& sample) {
    const auto anyPackage = [&](const auto& test) {
        return std::any_of(sample.packages.begin(), sample.packages.end(), test);
    };
    if (meanOverAll(sample).throttled ||
        anyPackage([](const PackageSample& each) { return each.limitedBy(Limit::Thermal); })) {
        return "heat";
    }
    if (anyPackage([](const PackageSample& each) { return each.limitedBy(Limit::Prochot); })) {
        return "the board's PROCHOT signal";
    }
    const bool power = anyPackage(
        [](const PackageSample& each) { return each.limitedBy(Limit::Power) || each.powerLimitedPct >= 50; });
    return power ? "its power limit" : "";
}

double busyClockMhz(const Sample& sample) {
    CpuMean busy;
    for (const CpuSample& cpu : sample.cpus) {
        if (cpu.busyPct >= busyFromPct) {
            busy.add(cpu);
        }
    }
    return busy.result().busyMhz;
}

} // namespace

std::optional<TimeSpan> AlertWatch::Episode::follow(const Sample& sample, bool contains) {
    if (!contains) {
        fromS = missing;
        reported = reported && sample.timeS - lastSeenS < rearmS;
        return std::nullopt;
    }
    fromS = knownOr(fromS, sample.timeS - sample.durationS);
    lastSeenS = sample.timeS;
    if (sample.timeS - fromS < holdS || std::exchange(reported, true)) {
        return std::nullopt;
    }
    return TimeSpan{fromS, sample.timeS};
}

std::vector<Alert> AlertWatch::update(const Timeline& timeline, const AlertRules& rules) {
    std::vector<Alert> alerts;
    const double fromS = std::exchange(seenUntilS_, timeline.history.extent().toS);
    if (!known(fromS) || (!rules.throttling && !known(rules.slowerThanMhz))) {
        return alerts;
    }
    for (const SamplePtr& sample : timeline.history.within({.fromS = fromS})) {
        const std::string by = rules.throttling ? throttledBy(*sample) : "";
        if (const auto span = throttling_.follow(*sample, !by.empty())) {
            alerts.push_back({*span, fmt::format("The CPU is being throttled by {}.", by)});
        }
        const double mhz = busyClockMhz(*sample);
        if (const auto span = slowness_.follow(*sample, mhz < rules.slowerThanMhz)) {
            alerts.push_back({*span, fmt::format("The busy cores run at {}, under {}.", formatClock(mhz),
                                                 formatClock(rules.slowerThanMhz))});
        }
    }
    return alerts;
}

} // namespace turboscope
