#include "explain/alerts.h"

#include "base/quantities.h"
#include "explain/onset.h"
#include "samples/sample_mean.h"
#include "samples/throttling.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

constexpr EnumNames<Throttling, 4> throttledBy{{"", "heat", "the board's PROCHOT signal", "its power limit"}};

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

std::optional<TimeSpan> AlertWatch::Episode::follow(const Sample& sample, bool applies) {
    if (!applies) {
        fromS = missing;
        reported = reported && sample.timeS - lastSeenS < rearmS;
        return std::nullopt;
    }
    fromS = knownOr(fromS, sample.timeS - sample.durationS);
    lastSeenS = sample.timeS;
    if (sample.timeS - fromS < holdS || reported) {
        return std::nullopt;
    }
    reported = true;
    return TimeSpan{fromS, sample.timeS};
}

std::vector<Alert> AlertWatch::update(const Timeline& timeline, const AlertRules& rules) {
    std::vector<Alert> alerts;
    const double fromS = std::exchange(seenUntilS_, timeline.history.extent().toS);
    if (!known(fromS) || (!rules.throttling && !known(rules.slowerThanMhz) && !rules.slowerAfterResume)) {
        return alerts;
    }
    OnsetFinder onsets(timeline);
    for (const SamplePtr& sample : timeline.history.within({.fromS = fromS})) {
        const Throttling by =
            rules.throttling ? throttlingOf(meanOverAll(*sample), sample->packages) : Throttling::None;
        if (const auto span = throttling_.follow(*sample, by != Throttling::None)) {
            alerts.push_back({*span, fmt::format("The CPU is being throttled by {}.", throttledBy.of(by))});
        }
        const double mhz = busyClockMhz(*sample);
        if (const auto span = slowness_.follow(*sample, mhz < rules.slowerThanMhz)) {
            alerts.push_back({*span, fmt::format("The busy cores run at {}, under {}.", formatClock(mhz),
                                                 formatClock(rules.slowerThanMhz))});
        }
        const double lostMhz = rules.slowerAfterResume ? onsets.clockLostAtResumeMhz(*sample) : missing;
        if (const auto span = slowResume_.follow(*sample, known(lostMhz))) {
            alerts.push_back({*span, fmt::format("The busy clock is far lower than before the resume: {}, against {}.",
                                                 formatClock(mhz), formatClock(lostMhz))});
        }
    }
    return alerts;
}

} // namespace turboscope
