#pragma once

#include "experiment/run/begin.h"

// Takes an experiment or a search to its end and saves it, for the command line and the window alike.
namespace turboscope {

/// Where a result is saved. With IfExists::Append, the file holds the result's earlier runs.
struct ResultFile {
    std::string path; ///< Empty for a new file among the saved results.
    IfExists ifExists = IfExists::Refuse;
};

/// Takes a sentence that the user should be told.
using NoteHandler = std::function<void(const std::string& note)>;

/// How a front end follows an experiment, and stops it. All but the first are as in RunContext.
struct RunEvents {
    NoteHandler onNote;
    std::function<bool()> cancelled;
    std::function<void(const Run& run, double secondsLeft)> onRun;
    std::function<void(ScheduledRun)> onTurn;
    UpdateSink onUpdate;
};

/// Gives the file a path if it has none: a temporary one for an account without a home folder. Throws now what writing
/// to it would throw later, which includes that it is an input of the plan's commands.
ResultFile prepareResultFile(const Plan& plan, ResultFile file, const NoteHandler& onNote);

/// Does the runs that the result lacks, and saves each before `events.onRun` hears of it. The session must have been
/// authenticated if needsAuthentication() says so. A new file is removed if the first run fails. The plan of a
/// search may have changed by the time that its first run is told of.
void runAndSave(const Session& session, Result& result, const ResultFile& file, const RunEvents& events);

} // namespace turboscope
