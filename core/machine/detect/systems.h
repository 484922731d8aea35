#pragma once

#include "machine/detect/detect_steps.h"

// The steps of detection that depend on the operating system.
namespace turboscope {

void readFreeBsdMachine(Os& os, Machine& machine, DetectionNotes& notes);
/// What is shown and explained, and bears on no setting.
void readLinuxFacts(Os& os, Machine& machine);
/// The CPU's identity and topology, where the system gives neither: on FreeBSD, and in a fragment of a capture.
void readCpuid(Os& os, Machine& machine, DetectionNotes& notes);

/// A file of the coretemp driver that holds TjMax, or empty.
std::string coretempCriticalFile(Os& os);

} // namespace turboscope
