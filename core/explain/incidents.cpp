#include "explain/incidents.h"

#include "base/lists.h"
#include "base/quantities.h"
#include "explain/episode_label.h"
#include "explain/hidden_dips.h"
#include "explain/rules/rules.h"
#include "explain/verdict.h"

namespace turboscope {
namespace {

void addProgramsOf(const Incident& more, Incident& incident) {
    incident.work.add(more.work);
    incident.programs = incident.work.leading();
}

void addOrExtend(std::vector<Incident>& incidents, Incident next) {
    constexpr double widestHoleS = 0.25;
    Incident* last = incidents.empty() ? nullptr : &incidents.back();
    if (last == nullptr || last->label != next.label || last->fault != next.fault ||
        next.span.fromS - last->span.toS > widestHoleS) {
        incidents.push_back(std::move(next));
        return;
    }
    Mean mhz;
    mhz.add(last->busyMhz, last->span.lengthS());
    mhz.add(next.busyMhz, next.span.lengthS());
    last->busyMhz = mhz.value();
    last->span.toS = next.span.toS;
    addProgramsOf(next, *last);
}

/// A thread that stops by on a slower core, or one sample that straddles the start of some work.
bool isPassingRipple(const Timeline& timeline, const Episode& episode) {
    constexpr double briefS = 2.5;
    const Rule* rule = ruleFor(episode.cause);
    if (rule != nullptr) {
        return rule->nature > Nature::Fault && episode.span.lengthS() < briefS;
    }
    const SamplePtr sample = timeline.history.at(episode.span.toS);
    return episode.span.lengthS() < std::min(briefS, sample ? 1.5 * sample->durationS : 0);
}

void addIncidentOf(const Timeline& timeline, const Episode& episode, std::vector<Incident>& incidents) {
    std::string label = episodeLabel(*timeline.machine, timeline.settingsAt(episode.span.toS), episode);
    // The die with V-Cache pays for its cache with a lower clock, and work is often put there on purpose.
    const bool onCacheDie = episode.cause == causeNamed("e-core") && timeline.machine->kinds.size() == 1;
    const bool fault = episode.health == Health::HeldBack && !onCacheDie;
    // That the host decides a guest's clock does not show that it held anything back.
    const bool hostsChoice = episode.cause == causeNamed("hypervisor") && !fault;
    if (!label.empty() && !hostsChoice && !isPassingRipple(timeline, episode)) {
        addOrExtend(incidents, {episode.span, std::move(label), fault, episode.busyMhz, episode.evidence,
                                isMisplaced(episode), episode.programs.leading(), episode.programs});
    }
}

} // namespace

std::string ListedIncident::duration() const {
    return count == 1 ? formatDuration(seconds) : fmt::format("{} times, {} in all", count, formatDuration(seconds));
}

std::vector<ListedIncident> listIncidents(const std::vector<Incident>& incidents) {
    constexpr double briefS = 3.5;
    constexpr double widestPauseS = 60;
    std::vector<ListedIncident> rows;
    for (const Incident& incident : incidents) {
        const double seconds = incident.span.lengthS();
        ListedIncident* last = rows.empty() ? nullptr : &rows.back();
        if (seconds < briefS && last != nullptr && last->seconds < briefS * last->count &&
            last->label == incident.label && incident.span.fromS - last->span.toS < widestPauseS) {
            last->busyMhz = std::lerp(last->busyMhz, incident.busyMhz, seconds / (last->seconds + seconds));
            last->span.toS = incident.span.toS;
            last->seconds += seconds;
            ++last->count;
            addProgramsOf(incident, *last);
        } else if (incident.fault || seconds >= briefS) {
            rows.push_back({incident, 1, seconds});
        }
    }
    return rows;
}

std::vector<Incident> incidentsOf(const Timeline& timeline, const std::vector<Episode>& episodes) {
    std::vector<Incident> incidents;
    for (const Episode& episode : episodes) {
        addIncidentOf(timeline, episode, incidents);
    }
    return incidents;
}

void IncidentLog::follow(const Timeline& timeline, const EpisodeLog& episodes) {
    // A setting that is read late, or the sample after a dip, can still change what was said of the last minute.
    constexpr double revisedS = 60;
    constexpr std::size_t neighbours = 3;
    const SamplePtr latest = timeline.history.latest();
    const double revisedFromS = latest ? latest->timeS - std::max(revisedS, 3 * latest->durationS) : settledUntilS_;
    incidents_.resize(settledCount_);
    if (!incidents_.empty()) {
        incidents_.back() = lastSettled_;
    }
    std::vector<Stretch> stretches = episodes.endingAfter(settledUntilS_, neighbours);
    revealHiddenDips(stretches);
    for (const Stretch& stretch : stretches) {
        if (stretch.span.toS <= settledUntilS_) {
            continue;
        }
        if (stretch.verdict().loaded()) {
            Episode episode = stretch.episode();
            episode.span.fromS = std::max(episode.span.fromS, settledUntilS_);
            addIncidentOf(timeline, episode, incidents_);
        }
        if (stretch.span.toS < revisedFromS) {
            settledUntilS_ = stretch.span.toS;
            settledCount_ = incidents_.size();
            lastSettled_ = incidents_.empty() ? Incident() : incidents_.back();
        }
    }
    // The oldest that are no faults go first.
    for (; settledCount_ > capacity; --settledCount_) {
        const auto older = incidents_.begin() + capacity / 2;
        const auto harmless = std::ranges::find(incidents_.begin(), older, false, &Incident::fault);
        incidents_.erase(harmless == older ? incidents_.begin() : harmless);
    }
}

} // namespace turboscope
