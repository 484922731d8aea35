#pragma once

#include "experiment/compare/comparison.h"
#include "session/session.h"

namespace turboscope {

/// What the window's command line asks for.
struct Launch {
    Strings files;
    std::optional<std::string> host;
    CompareRequest comparing;
    bool comparingAsked = false; ///< Some option of `comparing` was given.
    MachineChoice machine;
    std::optional<double> intervalS;
    std::optional<double> ratedMhz;
    std::string theme;
    std::string size;
    std::string tab;
    std::string view;
    bool compact = false;
    bool trayOnly = false;
    bool checkup = false;
    std::optional<double> sustainS;
    std::string load;
    std::string cpus;
    std::optional<double> durationS;
    std::string screenshot;
    std::string report;
    bool force = false;
    std::string title;
    std::string note;
    Strings parts;
    bool nameHost = false;
    bool hideTasks = false;

    [[nodiscard]] bool compares() const { return files.size() > 1 || comparingAsked; }
    /// The one file to show as it is read. Empty if there is none.
    [[nodiscard]] std::string followedFile() const { return files.empty() || compares() ? "" : files.front(); }
};

/// What --view, --tab and --part take.
Strings viewChoices();
Strings tabChoices();
Strings reportPartChoices();

/// Runs the window until it is closed, or until it has written what was asked for. Throws what goes wrong.
int runWindow(const Launch& launch);

} // namespace turboscope
