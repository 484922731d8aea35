#include "experiment/run/begin.h"

#include "experiment/run/what_if.h"
#include "machine/model_key.h"
#include "machine/summary.h"

#include <ctime>

namespace turboscope {
namespace {

/// The result has its plan as it was given. Fills in the rest, and returns the knobs.
std::vector<Knob> describeMachineIn(Result& result, const Session& session) {
    result.machine = session.describe();
    result.settings = std::make_shared<const Settings>(readSettings(session.os(), *result.machine));
    result.startedS = static_cast<double>(std::time(nullptr));
    result.demo = session.demo();
    if (result.machine->privileged || result.machine->virtualMachine || !session.live()) {
        checkEnergyCounter(result, *result.machine); // Authenticating would not bring one.
    }
    auto knobs = listKnobs(session.os(), *result.machine, *result.settings);
    const auto control = session.helperLost() ? nullptr : session.control();
    const auto changes = control ? control->changes() : std::vector<ChangeInForce>();
    allowRangesFound(knobs, changes);
    result.plan.held = mapped(parseChanges(knobs, *result.machine, result.plan.held), spellChange);
    holdChangesInForce(result.plan, changes, result.tuning.has_value());
    return knobs;
}

void checkMayRun(const Session& session, const Result& result, const Machine& machine) {
    checkAllowed(session, result.plan);
    if (result.plan.variesHeldChanges() && (result.plan.held.empty() || result.tuning)) {
        throw UsageError("the factor {} is for an experiment with changes in force: make some, or give --with",
                         heldChangesFactor.name);
    }
    // Authenticating puts such changes back, after which the result's settings would not be those of its runs.
    if (session.hasLeftChanges() && needsAuthentication(result, machine)) {
        throw Error("{}", leftChangesNote);
    }
}

} // namespace

Result describeExperiment(const Session& session, const Plan& plan, bool noiseCheck) {
    Result result{.plan = plan};
    const std::vector<Knob> knobs = describeMachineIn(result, session);
    result.plan = resolvePlan(result.plan, *result.machine, knobs);
    if (noiseCheck) {
        result.plan.makeNoiseCheck();
    }
    return result;
}

Result beginExperiment(const Session& session, const Plan& plan, bool noiseCheck) {
    Result result = describeExperiment(session, plan, noiseCheck);
    checkMayRun(session, result, *result.machine);
    return result;
}

Result beginSearch(const Session& session, const TuneRequest& request) {
    Result result{.plan = request.plan, .tuning = specOf(request)};
    planSearch(result, describeMachineIn(result, session), request.usualFactors);
    checkMayRun(session, result, *result.machine);
    return result;
}

void checkSameMachine(const Result& result, const Machine& machine) {
    if (sameMachine(*result.machine, machine) || !(result.machine->simulated() || machine.simulated())) {
        return;
    }
    throw Error("cannot resume, since the environment has changed: it was begun on {}, so {}",
                machineTitle(*result.machine),
                result.machine->simulated()
                    ? "give --demo " + (result.demo.empty() ? "with that model" : printable(result.demo))
                    : "leave out --demo");
}

void checkResumable(const Session& session, const Result& result) {
    const MachinePtr machine = session.describe();
    checkSameMachine(result, *machine);
    checkMayRun(session, result, *machine);
    checkSameEnvironment(result, machine, std::make_shared<const Settings>(readSettings(session.os(), *machine)));
}

void checkAllowed(const Session& session, const Plan& plan) {
    if (session.readOnly() && changesKnobs(plan)) {
        throw Error("this experiment changes settings, and the window is read-only");
    }
}

bool needsAuthentication(const Result& result, const Machine& machine) {
    return changesKnobs(result.plan) || (result.needsEnergy() && !machine.sourceUsable("energy"));
}

} // namespace turboscope
