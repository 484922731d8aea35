#pragma once

#include "experiment/checkup/checkup.h"
#include "session/session.h"

// Runs a check-up, for the command line and the window alike.
namespace turboscope {

struct CheckupProgress {
    Part part = Part::Idle;
    double doneShare = 0; ///< Of the whole check-up, from 0 to 1.
    double secondsLeft = 0;
    /// Nothing else should wake the machine now, so no more progress is told until this part ends.
    bool quiet = false;
    /// The machine rests before the sustained load. That is the time to warn of the heat; `heatInS` says when it comes.
    double heatInS = missing;
};

/// How a front end follows a check-up, and stops it. Each may be empty. All are called on the check-up's thread.
struct CheckupEvents {
    /// Asked at least once a second.
    std::function<bool()> cancelled;
    /// As each part begins, and about once a second within those that are not quiet. During the sustained load, the
    /// check-up has its points so far.
    std::function<void(const CheckupProgress& progress)> onProgress;
    /// Called as each part ends, with its measurement or its obstacle already in the check-up.
    std::function<void(Part part)> onPart;
};

inline constexpr const char* heatWarning =
    "The last part loads every core fully, so the machine will get hot and its fans loud.";

/// The machine to check. A demo is left idle, and runs on simulated time.
MachineChoice choiceForCheckup(MachineChoice choice);

/// One that has measured nothing yet, but has the obstacles that are known beforehand. The efficiency curve is measured
/// only if the session is already authenticated. Throws a UsageError for a bad request, or a machine that is not live.
Checkup beginCheckup(const Session& session, const CheckupRequest& request);

/// About how long the parts that can run will take.
double expectedSeconds(const Checkup& checkup);

/// Runs on the caller's thread. If it is cancelled, the finished parts stay, and so does a sustained load that has run
/// long enough to say something. Every setting is put back however it ends.
void runCheckup(const Session& session, Checkup& checkup, const CheckupEvents& events);

/// What a check-up runs on, for a caller without a session.
struct CheckupContext {
    Os& os;
    SamplerOptions sampling;
    Control* control = nullptr; ///< Needed for the efficiency curve.
};
Checkup beginCheckup(const CheckupContext& context, const CheckupRequest& request);
void runCheckup(const CheckupContext& context, Checkup& checkup, const CheckupEvents& events);

} // namespace turboscope
