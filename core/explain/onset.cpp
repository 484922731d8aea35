#include "explain/onset.h"

#include "base/quantities.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// The charger is read every two seconds, so its mark can come after the change in the clock.
constexpr double markLagS = 2.5;
/// Firmware and daemons take a moment to act on an event.
constexpr double reactionS = 5;
/// Less than E cores get beside P cores, or a long power limit beside a short one.
constexpr double farLowerShare = 0.6;

struct BusyLevel {
    int cpus = 0;
    double mhz = missing;
};

BusyLevel busyLevelOf(const Sample& sample) {
    BusyLevel level;
    Mean mhz;
    for (const CpuSample& cpu : sample.cpus) {
        if (cpu.busyPct >= busyFromPct && known(cpu.busyMhz)) {
            mhz.add(cpu.busyMhz);
            ++level.cpus;
        }
    }
    level.mhz = mhz.value();
    return level;
}

/// The median of the last few. Fewer busy CPUs may run faster by design, so they are no yardstick.
double lastClockOfSoManyMhz(std::span<const SamplePtr> samples, int busyCpus) {
    constexpr std::size_t mostSamples = 5;
    std::vector<double> clocksMhz;
    for (auto sample = samples.rbegin(); sample != samples.rend() && clocksMhz.size() < mostSamples; ++sample) {
        if (const BusyLevel level = busyLevelOf(**sample); level.cpus >= busyCpus) {
            clocksMhz.push_back(level.mhz);
        }
    }
    std::ranges::sort(clocksMhz);
    return clocksMhz.empty() ? missing : clocksMhz[clocksMhz.size() / 2];
}

std::string describePowerEvent(const Onset& onset) {
    if (onset.kind != EventKind::Resume) {
        return onset.kind == EventKind::Plug ? "the charger was plugged in" : "the charger was unplugged";
    }
    constexpr EnumNames<PowerSource, 3> resumes{{"a resume", "a resume on the charger", "a resume on battery"}};
    return std::string(resumes.of(onset.source));
}

} // namespace

OnsetFinder::OnsetFinder(const Timeline& timeline) : timeline_(timeline) {
    for (const Event& event : timeline.events) {
        if (isPowerEvent(event.kind)) {
            events_.push_back(&event);
        }
    }
}

const OnsetFinder::Reference& OnsetFinder::referenceFor(const Event& event, int busyCpus) {
    constexpr double regainedShare = 0.8;
    constexpr double regainedAfterS = 30; // A short power limit lets the first seconds run fast.
    const auto [entry, added] = references_.try_emplace({&event, busyCpus});
    Reference& reference = entry->second;
    if (!added) {
        return reference;
    }
    reference.beforeMhz = lastClockOfSoManyMhz(timeline_.history.within({.toS = event.timeS - markLagS}), busyCpus);
    double fastS = 0;
    for (const SamplePtr& sample : timeline_.history.within({.fromS = event.timeS})) {
        const BusyLevel level = busyLevelOf(*sample);
        fastS += level.cpus >= busyCpus && level.mhz >= regainedShare * reference.beforeMhz ? sample->durationS : 0;
        if (fastS >= regainedAfterS) {
            reference.regainedS = sample->timeS;
            break;
        }
    }
    return reference;
}

bool OnsetFinder::isFarLowerSince(const Event& event, const Sample& sample) {
    const BusyLevel level = busyLevelOf(sample);
    if (level.cpus == 0) {
        return false;
    }
    const Reference& reference = referenceFor(event, level.cpus);
    return level.mhz < farLowerShare * reference.beforeMhz && !(reference.regainedS < sample.timeS);
}

std::optional<Onset> OnsetFinder::onsetAt(double startS, const Sample& typical) {
    constexpr double sameWithinShare = 0.05;
    const BusyLevel level = busyLevelOf(typical);
    // What began before a suspend did not begin at its end, however short it was.
    const auto found = std::find_if(events_.rbegin(), events_.rend(), [&](const Event* event) {
        const double lagS = event->kind == EventKind::Resume ? 0 : markLagS;
        return event->timeS <= startS + lagS + typical.durationS;
    });
    if (found == events_.rend() || level.cpus == 0) {
        return std::nullopt;
    }
    const Event& event = **found;
    const double beforeMhz = referenceFor(event, level.cpus).beforeMhz;
    const bool atOnce = startS <= event.timeS + reactionS;
    if (atOnce ? std::abs(level.mhz / beforeMhz - 1) < sameWithinShare : !isFarLowerSince(event, typical)) {
        return std::nullopt;
    }
    return Onset{event.kind, event.timeS, timeline_.settingsAt(event.timeS).powerSource, atOnce, beforeMhz};
}

std::optional<Onset> OnsetFinder::ofEpisode(TimeSpan span) {
    const auto samples = timeline_.history.within(span);
    return samples.empty() ? std::nullopt : onsetAt(span.fromS, *samples[samples.size() / 2]);
}

std::optional<Onset> OnsetFinder::ofPresent() {
    constexpr double sameWithinShare = 0.1;
    const SamplePtr latest = timeline_.history.latest();
    if (events_.empty() || !latest) {
        return std::nullopt;
    }
    const double mhz = busyLevelOf(*latest).mhz;
    const auto samples = timeline_.history.all();
    auto first = samples.rbegin();
    while (first + 1 != samples.rend() && std::abs(busyLevelOf(*first[1]).mhz / mhz - 1) < sameWithinShare) {
        ++first;
    }
    return onsetAt((*first)->timeS - (*first)->durationS, *latest);
}

double OnsetFinder::clockLostAtResumeMhz(const Sample& sample) {
    const auto resume = std::find_if(events_.rbegin(), events_.rend(), [&](const Event* event) {
        return event->kind == EventKind::Resume && event->timeS < sample.timeS;
    });
    return resume != events_.rend() && isFarLowerSince(**resume, sample)
               ? referenceFor(**resume, busyLevelOf(sample).cpus).beforeMhz
               : missing;
}

std::string describeOnset(const Explanation& explanation, const Onset& onset) {
    const std::string time = explanation.timeText(onset.timeS);
    return onset.atOnce ? fmt::format("That began at {}, after {}.", time, describePowerEvent(onset))
                        : fmt::format("Before {} at {}, such a load ran at {}.", describePowerEvent(onset), time,
                                      formatClock(onset.beforeMhz));
}

std::string describeOnsetOf(const Explanation& explanation, Cause cause) {
    if (!known(explanation.spanS)) {
        return explanation.onset && cause == explanation.deciding ? describeOnset(explanation, *explanation.onset) : "";
    }
    bool isFirst = true;
    for (const Episode& episode : explanation.episodes) {
        if (episode.cause != cause || episode.health == Health::Healthy) {
            continue;
        }
        if (episode.onset) {
            return isFirst || !episode.onset->atOnce
                       ? describeOnset(explanation, *episode.onset)
                       : fmt::format("One episode began at {}, after {}.", explanation.timeText(episode.onset->timeS),
                                     describePowerEvent(*episode.onset));
        }
        isFirst = isFirst && episode.health != Health::HeldBack;
    }
    return "";
}

} // namespace turboscope
