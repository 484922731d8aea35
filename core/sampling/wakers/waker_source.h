#pragma once

#include "machine/machine.h"
#include "os/os.h"
#include "samples/wakers.h"

namespace turboscope {

/// Counts from when it is made until it is destroyed.
class WakerSource {
public:
    virtual ~WakerSource() = default;
    [[nodiscard]] virtual WakerMethod method() const = 0;
    /// What woke each CPU since the last call; null if too little time has passed. Throws if the source has failed.
    virtual WakersPtr take(std::size_t mostCauses) = 0;
};

/// The estimate that needs no privilege.
std::unique_ptr<WakerSource> openWakerCounts(Os& os, MachinePtr machine);

} // namespace turboscope
