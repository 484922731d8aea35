#pragma once

#include "experiment/checkup/run/checkup_run.h"
#include "experiment/run/driver.h"

// Takes a check-up to its end and saves it, for the command line and the window alike.
namespace turboscope {

/// As prepareResultFile() does for an experiment.
ResultFile prepareCheckupFile(const ResultFile& file, const NoteHandler& onNote);

/// As runCheckup(), and saves each part before `events.onPart` hears of it. Nothing is saved until a part has run.
void runAndSave(const Session& session, Checkup& checkup, const ResultFile& file, const CheckupEvents& events);

} // namespace turboscope
