#pragma once

#include "machine/machine.h"
#include "os/os.h"
#include "samples/wakers.h"

#include <functional>

namespace turboscope {

/// Counts from when it is made until it is destroyed.
class WakerSource {
public:
    virtual ~WakerSource() = default;
    [[nodiscard]] virtual WakerMethod method() const = 0;
    /// What woke each CPU since the last call; null if too little time has passed. Throws if the source has failed.
    virtual WakersPtr take(std::size_t mostCauses) = 0;
};

using NoteSink = std::function<void(std::string)>;
/// Opens the best source that works, and says why if a better one did not.
using WakerOpener = std::function<std::unique_ptr<WakerSource>(const MachinePtr&, const NoteSink&)>;

/// Keeps a source of wakers going beside a monitor, across hotplugs and the loss of the helper.
class WakerFollower {
public:
    WakerFollower(Os& os, WakerOpener open, MachinePtr machine, double spacingS, NoteSink note);
    /// Null between two turns.
    WakersPtr takeIfDue(const MachinePtr& machine);

private:
    void reopen();

    Os& os_;
    WakerOpener open_;
    MachinePtr machine_;
    double spacingS_;
    NoteSink note_;
    std::unique_ptr<WakerSource> source_;
    double dueS_ = 0;
};

} // namespace turboscope
