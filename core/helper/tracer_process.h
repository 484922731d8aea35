#pragma once

#include "base/descriptor.h"
#include "helper/channel.h"
#include "os/kernel.h"

namespace turboscope {

/// A child that opens the trace, gives up root, and only then parses anything. It holds no other descriptor of the
/// helper's, and ends with this object, with the helper, or when nobody has asked it for a while.
class TracerProcess {
public:
    /// Waiting for the child ends when any of `interruptions` is ready.
    TracerProcess(Kernel& kernel, std::vector<pollfd> interruptions);
    ~TracerProcess();

    /// The child's reply, to be passed on unread. Nothing if it has ended.
    std::optional<std::string> askForTotals();

private:
    pid_t child_ = -1;
    Descriptor socket_;
    std::optional<Channel> channel_;
};

} // namespace turboscope
