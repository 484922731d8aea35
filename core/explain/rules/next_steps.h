#pragma once

#include "explain/rules/rules.h"

namespace turboscope {

// The one step that would let a rule check its cause. Each suits where the data came from.

/// For a rule that needs samples of busy CPUs, where `fullySampled` is false.
NotChecked needsLoad(const Situation& now);
/// For a setting that was not read. `listing` is what a capture lacks, such as "each policy's scaling_governor".
NotChecked needsSetting(const Situation& now, std::string_view listing);
/// For what only the CPU's registers show. `otherwise` is the step where they are read already.
NotChecked needsRegisters(const Situation& now, const Prose& otherwise);

/// For a log that shows a slow clock and little else.
Prose askForLogAndSettings();

/// What privilege or a kernel module would reveal on this machine; empty if nothing.
std::string describeUnseen(const Situation& now);

} // namespace turboscope
