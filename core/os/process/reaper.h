#pragma once

#include <sys/types.h>

#include <vector>

// A reaper is a process that adopts its orphaned descendants, so that none can escape it. The build picks
// native_linux.cpp or native_freebsd.cpp.
namespace turboscope {

/// Makes the calling process a reaper. Allocates nothing.
void becomeReaper();
/// Kills and collects every descendant of the calling reaper. Allocates nothing.
void killDescendants();
/// The living descendants of a reaper. The list is empty until that process has become one.
std::vector<pid_t> descendantsOf(pid_t reaper);

/// Whether the affinity of a process can still be read between its end and its collection.
bool zombiesKeepAffinity();

} // namespace turboscope
