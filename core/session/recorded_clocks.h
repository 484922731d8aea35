#pragma once

#include "samples/recording/recording.h"
#include "sampling/sampler.h"

namespace turboscope {

/// Has the recording keep how the system's clocks stand to the sampler's time. A simulated machine has no such clocks.
/// `os` and `sampler` must last as long as anything is written.
void recordClockOffsets(RecordingWriter& writer, Os& os, const Sampler& sampler);

/// The same for a recording that starts with the history so far, which this writes.
void recordHistoryAndClockOffsets(RecordingWriter& writer, const Timeline& history, Os& os, const Sampler& sampler);

} // namespace turboscope
