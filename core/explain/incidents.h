#pragma once

#include "explain/episode_log.h"

namespace turboscope {

/// A time in which one thing kept the working cores from max turbo. Neighbouring episodes of one cause are one
/// incident.
struct Incident {
    TimeSpan span;
    std::string label;  ///< Such as "power limit, 125 W".
    bool fault = false; ///< Else it is by design, as the lower clock of many busy cores is.
    double busyMhz = missing;
    std::string evidence;
    bool misplaced = false; ///< The fault is only that the work ran on slower cores.
    Strings programs;       ///< What did most of the work, busiest first. Empty where that is not known.
    WhatRan work;           ///< What `programs` is drawn from.
};

/// A row of a list. It may stand for several brief incidents of one kind, and its span then reaches over them all.
struct ListedIncident : Incident {
    int count = 1;
    double seconds = 0; ///< Without the time between them.

    /// "21 s", or "8 times, 9 s in all".
    [[nodiscard]] std::string duration() const;
};

/// Without the brief ones that are by design, which would bury the faults.
std::vector<ListedIncident> listIncidents(const std::vector<Incident>& incidents);

/// In order of time.
std::vector<Incident> incidentsOf(const Timeline& timeline, const std::vector<Episode>& episodes);

/// The incidents since the start. It keeps them after the episode log, which also holds every quiet stretch, is full.
class IncidentLog {
public:
    static constexpr std::size_t capacity = 2000;

    /// `episodes` must have followed the timeline.
    void follow(const Timeline& timeline, const EpisodeLog& episodes);
    [[nodiscard]] const std::vector<Incident>& all() const { return incidents_; }

private:
    std::vector<Incident> incidents_;
    // What later samples can no longer change. The last of those incidents may yet grow, so it is kept as it was.
    double settledUntilS_ = TimeSpan().fromS;
    std::size_t settledCount_ = 0;
    Incident lastSettled_;
};

} // namespace turboscope
