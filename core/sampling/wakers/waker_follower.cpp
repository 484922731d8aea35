#include "sampling/wakers/waker_follower.h"

#include "base/error.h"

namespace turboscope {
namespace {

/// A sample that comes a little early must not put the turn off by a whole interval.
constexpr double earlyShare = 0.8;

} // namespace

WakerFollower::WakerFollower(Os& os, WakerOpener open, MachinePtr machine, double spacingS, NoteSink note)
    : os_(os), open_(std::move(open)), machine_(std::move(machine)), spacingS_(spacingS), note_(std::move(note)) {
    reopen();
}

void WakerFollower::reopen() {
    source_.reset(); // First, as there is only one trace, which the old source ends.
    source_ = open_(machine_, note_);
    dueS_ = os_.now().steadyS + earlyShare * spacingS_;
}

WakersPtr WakerFollower::takeIfDue(const MachinePtr& machine) {
    // A CPU that was unplugged, as all but one are by a suspend, is no longer traced when it is back.
    if (machine != machine_ || !source_) {
        machine_ = machine;
        reopen();
        return nullptr;
    }
    const double startS = os_.now().steadyS;
    if (startS < dueS_) {
        return nullptr;
    }
    try {
        WakersPtr wakers = source_->take(causesKeptInSamples(machine->cpus.size()));
        // Reading every thread's files can take long, and is kept to a tenth of a CPU.
        dueS_ = startS + std::max(earlyShare * spacingS_, 10 * (os_.now().steadyS - startS));
        return wakers;
    } catch (const Error& failure) {
        note_(fmt::format("the trace of wake-ups has stopped: {}", failure.what()));
        reopen();
        return nullptr;
    }
}

} // namespace turboscope
