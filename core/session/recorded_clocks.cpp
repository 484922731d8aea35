#include "session/recorded_clocks.h"

namespace turboscope {
namespace {

ClockOffsets offsetsNow(Os& os, const Sampler& sampler) {
    const Instant now = os.now();
    const double timeS = sampler.timeOf(now);
    // FreeBSD's CLOCK_BOOTTIME is another name for CLOCK_UPTIME, and counts no suspend.
    const double sinceBootS = now.steadyS + (os.platform() == Platform::Linux ? now.suspendedS : 0);
    return {sinceBootS - timeS, now.steadyS - timeS, now.unixS - timeS};
}

} // namespace

void recordClockOffsets(RecordingWriter& writer, Os& os, const Sampler& sampler) {
    if (os.origin() == Origin::Native) {
        writer.followClocks([&os, &sampler] { return offsetsNow(os, sampler); });
    }
}

void recordHistoryAndClockOffsets(RecordingWriter& writer, const Timeline& history, Os& os, const Sampler& sampler) {
    if (os.origin() == Origin::Native) {
        ClockOffsets offsets = offsetsNow(os, sampler);
        // A clock that stands still in a suspend had another offset before it, which was not kept.
        if (std::ranges::any_of(history.events, [](const Event& event) { return event.kind == EventKind::Gap; })) {
            offsets = {os.platform() == Platform::Linux ? offsets.front() : missing, missing, offsets.back()};
        }
        writer.followClocks([offsets] { return offsets; });
    }
    history.replay([&](const Update& update) { writer.write(update); });
    recordClockOffsets(writer, os, sampler);
}

} // namespace turboscope
