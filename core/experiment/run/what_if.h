#pragma once

#include "experiment/plan/plan.h"
#include "knobs/control.h"
#include "workloads/workloads.h"

// Trying a change by hand: how to word it, and the experiment that would test it properly.
namespace turboscope {

/// "3000 MHz", or "none (turbo)" for the level that is no limit.
std::string describeValue(const Knob& knob, const std::string& value);
/// Under the control's own name: "SMT off", "Deepest C-state: C3 on CPU 1".
std::string describeSetting(const std::vector<Knob>& knobs, const Change& change);
/// A message of the command line's, for the window: "max-mhz=3000 cannot be set" becomes "Highest clock 3000 MHz cannot
/// be set", and an experiment that opens it gets its title. What follows a --flag stays, to be typed.
std::string withTitles(const std::vector<Knob>& knobs, std::string_view message);
/// Whether it is a cap that holds no CPU down, however their tops differ.
bool isUncapped(const Knob& knob);
/// One number for all CPUs: the highest cap, or else the highest top; for any other knob, the first CPU's value.
double numberToShow(const Knob& knob);
/// Of one knob, or of all if `knob` is empty.
std::string describeUndo(const std::vector<Knob>& knobs, const std::string& knob);

/// Whether the change may be made only once the user has accepted the gate's risk.
bool needsConsent(const DeviceGate& gate, const Change& change);
/// Throws an Error for a device's change that is never tried, or whose risk has not been accepted.
void checkMayTry(const Knob& knob, const Change& change, bool riskAccepted);

/// Leaves out the changes that only set a knob to the value that it was found with.
std::vector<ChangeInForce> changesThatDiffer(std::vector<ChangeInForce> changes);
/// "Highest clock: not capped → 3000 MHz", and who has overwritten it.
std::string describeChangeInForce(const std::vector<Knob>& knobs, const ChangeInForce& change);
/// Names each change of `before` that is gone from `after`, other than those of the knob that the user acted on.
Strings describeDroppedChanges(const std::vector<Knob>& knobs, const std::vector<ChangeInForce>& before,
                               const std::vector<ChangeInForce>& after, const std::string& knobActedOn);

/// Whether one of them is a limit that a CPU enforces over many seconds, and reaches only with many busy cores.
bool limitsPower(const std::vector<Change>& changes);

/// Notes in the plan the changes that its runs will be made under, so that it can be repeated. Throws an Error if it
/// names one that is not in force. A search `triesPresentValues` even of the knobs that it varies.
void holdChangesInForce(Plan& plan, const std::vector<ChangeInForce>& changes, bool triesPresentValues);

/// A short experiment that tests all these changes together against the settings as they were found. Its work is the
/// load on the selected CPUs, or else the latest load, or else the usual workload on CPUs that the changes bear on.
Plan planForChanges(const std::vector<Change>& changes, const Machine& machine, const CpuSet& selected,
                    const std::vector<LoadSpec>& loads);

} // namespace turboscope
