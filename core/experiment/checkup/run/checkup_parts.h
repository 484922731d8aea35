#pragma once

#include "experiment/checkup/run/checkup_bench.h"
#include "knobs/control.h"

// How each part is measured. One that cannot be throws an Error with the reason.
namespace turboscope {

using CancelCheck = std::function<bool()>;

// short_parts.cpp
/// The first CPU of each of these cores, the likeliest to be fastest first.
std::vector<int> rankedCores(const Checkup& checkup, const CpuSet& cpus);
CpuSet allCheckedCpus(const Checkup& checkup);
/// The cores that the turbo steps are measured on, in the order in which they are loaded.
std::vector<int> coresOfLadder(const Checkup& checkup);
/// About how long a part takes, other than these last two.
double secondsOfShortPart(const Checkup& checkup, Part part);

IdlePart measureIdle(CheckupBench& bench);
RampPart measureRamps(CheckupBench& bench, const Checkup& checkup, const CancelCheck& cancelled);
OneCorePart measureOneCore(CheckupBench& bench, const Checkup& checkup);
LadderPart measureLadder(CheckupBench& bench, const Checkup& checkup);
LoadReading measureAllCores(CheckupBench& bench, const Checkup& checkup);
VectorPart measureVectorWidths(CheckupBench& bench, const Checkup& checkup);
LatencyPart measureLatency(CheckupBench& bench, const Checkup& checkup, const CancelCheck& cancelled);

// efficiency_part.cpp
inline constexpr double efficiencyTakesS = 24;
/// Empty if it can be measured. `control` may be null.
std::string obstacleToEfficiency(Os& os, const Checkup& checkup, const Control* control);
/// Leaves a cap in force, however it ends.
EfficiencyPart measureEfficiency(CheckupBench& bench, const Checkup& checkup, Control& control);

// sustained_part.cpp
/// The least that the machine rests first, for the heat and the power budget of the earlier parts to pass.
double restBeforeSustainedS(const Checkup& checkup);
/// Rests that long, and longer while the machine is still cooling. `onExtra` is told of each second more.
void restBeforeSustained(CheckupBench& bench, const Checkup& checkup, const std::function<void(double)>& onExtra);
/// Fills in `checkup.sustained` as it goes. If it is cancelled, it leaves there what is worth keeping, and throws.
void measureSustained(CheckupBench& bench, Checkup& checkup);

} // namespace turboscope
