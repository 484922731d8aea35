#pragma once

#include "state/experiment_run.h"
#include "state/program_pinning.h"

namespace turboscope {

/// Everything that acts on a real or a simulated machine. Each member may use those above it.
struct LiveMachine {
    LiveMachine(Session& of, double intervalS)
        : session(of), feed(of, intervalS), loads(of, feed), whatIf(of, feed), pinning(of, feed),
          experiment(of, feed, loads, whatIf) {
        QObject::connect(&experiment, &ExperimentRun::started, &pinning, &ProgramPinning::pause);
        QObject::connect(&experiment, &ExperimentRun::finished, &pinning, &ProgramPinning::resume);
    }

    /// Whether a password would bring exact clocks or watts that are missing now.
    [[nodiscard]] bool unlockingHelps() const {
        const Machine& machine = *feed.timeline().machine;
        const bool hasCounters = machine.identity.has("aperfmperf") || machine.platform == Platform::FreeBsd;
        return hasCounters && !machine.privileged && !machine.simulated() && !session.readOnly();
    }
    [[nodiscard]] bool canTryDevices() const {
        return feed.timeline().machine->platform == Platform::Linux && !session.readOnly();
    }

    Session& session;
    LiveFeed feed;
    RunningLoads loads;
    WhatIf whatIf;
    ProgramPinning pinning;
    ExperimentRun experiment;
};

} // namespace turboscope
