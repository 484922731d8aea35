#pragma once

#include <functional>

namespace turboscope {

/// The frame of a privileged program's main(). It checks for root, drops all that was inherited but the standard
/// streams, calls `serve` with the descriptor to reply on, and turns what that throws into a line and an exit status.
int runAsRoot(const char* name, const std::function<void(int replies)>& serve);

/// Becomes the user nobody for good. Open descriptors keep working, and no other process of that user can reach them.
void dropRoot();

} // namespace turboscope
