#pragma once

#include "experiment/idle/idle_search.h"
#include "experiment/run/driver.h"

// Takes an idle search to its end and saves it, for the command line and the window alike.
namespace turboscope {

/// How a front end follows an idle search, and stops it. Each may be empty. Only `cancelled` is called during a window.
struct IdleEvents {
    NoteHandler onNote;
    /// Asked about once a second.
    std::function<bool()> cancelled;
    /// Called as each window ends, with the window already in the search, and an estimate of the time left.
    std::function<void(const IdleWindow& window, double secondsLeft)> onWindow;
};

/// Runs a search that has no windows yet, on the caller's thread, and gives it its ending. One that is cancelled stays
/// unfinished. All changes are put back however it ends.
void runIdleSearch(Os& os, const SamplerOptions& sampling, Control& control, IdleSearch& search,
                   const IdleEvents& events);

/// As prepareResultFile() does for an experiment.
ResultFile prepareIdleFile(const ResultFile& file, const NoteHandler& onNote);

/// The same, and saves each window before `events.onWindow` hears of it. The session must have been authenticated.
/// Nothing is saved of a search without windows.
void runAndSave(const Session& session, IdleSearch& search, const ResultFile& file, const IdleEvents& events);

} // namespace turboscope
