#pragma once

#include "experiment/tune/tuning.h"
#include "session/session.h"

// What comes before the first run. Those that take a session read the machine, and so may wait for the helper.
namespace turboscope {

/// A result without runs yet. Throws if this machine cannot run the plan.
Result beginExperiment(const Session& session, const Plan& plan, bool noiseCheck = false);
/// The same for a search.
Result beginSearch(const Session& session, const TuneRequest& request);
/// The same for an experiment that is not to be run, so that it does not matter if settings were left changed.
Result describeExperiment(const Session& session, const Plan& plan, bool noiseCheck);
/// Throws an Error that says what to do about --demo, if a simulated machine has been mistaken for another.
void checkSameMachine(const Result& result, const Machine& machine);
/// Throws unless the result's other runs were made on this machine, with the settings that it has now.
void checkResumable(const Session& session, const Result& result);

/// Throws an Error if the plan changes settings and the session is read-only. It never waits.
void checkAllowed(const Session& session, const Plan& plan);
/// Whether the result's runs change settings, or need an energy counter that the machine cannot read as yet.
bool needsAuthentication(const Result& result, const Machine& machine);

} // namespace turboscope
