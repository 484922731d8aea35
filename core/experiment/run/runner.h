#pragma once

#include "experiment/results/result.h"
#include "knobs/control.h"
#include "sampling/sampler.h"

namespace turboscope {

/// What an experiment runs on.
struct RunContext {
    Os& os;
    SamplerOptions sampling;
    Control* control = nullptr; ///< Needed if a factor is a knob.
    std::function<bool()> cancelled;
    /// Called as each run ends, with the run already in the result, and an estimate of the time left.
    std::function<void(const Run& run, double secondsLeft)> onRun;
    /// Called as each run is about to start. May be empty.
    std::function<void(ScheduledRun)> onTurn;
    /// Is told what RunTrace tells, never while a run is timed. May be empty.
    UpdateSink onUpdate;
};

/// Does the runs that `result` still lacks, until it is complete or cancelled. Throws an Error with the command's
/// output if that fails. The knobs are put back however it ends.
void runExperiment(const RunContext& context, Result& result);

/// Does one run, adds it to the result and returns it. `secondsLeft` is asked once the run is in the result.
using RunTurn = std::function<const Run&(ScheduledRun turn, const std::function<double()>& secondsLeft)>;
/// The same for runs that `choose` picks one after the other. Cancelling leaves `choose` by an exception.
void runChosenTurns(const RunContext& context, Result& result, const std::function<void(const RunTurn&)>& choose);

/// Throws an Error with the reason if the result needs an energy counter, and the machine offers none.
void checkEnergyCounter(const Result& result, const Machine& machine);

} // namespace turboscope
