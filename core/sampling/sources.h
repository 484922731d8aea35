#pragma once

#include "sampling/firmware_reader.h"
#include "sampling/readers.h"

namespace turboscope {

struct SourceRequest {
    std::optional<ClockSource> clock; ///< The best that works, unless given.
    CpuSet untouched;
    bool throughHelper = false;
};

/// What a Sampler reads.
struct Sources {
    ClockSource clock = ClockSource::None;
    std::vector<ReaderPtr> earlyReaders; ///< What the probe would disturb, or depends on.
    std::vector<ReaderPtr> lateReaders;  ///< Idle time, which is fresh just after a CPU has been woken.
    std::vector<int> probeable;
    std::unique_ptr<FirmwareReader> firmware;
};

/// Tries every source, notes in `machine` which work and why the others do not, and opens those that are needed.
Sources openSources(Os& os, Machine& machine, HardwareSource& hardware, const SourceRequest& request);

/// Reads a source's name as a user typed it. "auto" gives nothing.
std::optional<ClockSource> parseClockSource(const std::string& name);

} // namespace turboscope
