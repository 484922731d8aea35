#pragma once

#include "samples/timeline.h"

// Copies that know programs and threads by their numbers alone, for sharing. Devices and kernel functions keep their
// names.

namespace turboscope {

WakersPtr withoutTaskNames(const WakersPtr& wakers);
ProgramsPtr withoutTaskNames(const ProgramsPtr& programs);
/// The command that a load's event names is left to withoutTasks(), which knows our own loads from it.
Update withoutTaskNames(Update update);
Timeline withoutTaskNames(Timeline timeline);

} // namespace turboscope
