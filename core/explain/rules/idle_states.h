#pragma once

#include "explain/rules/situation.h"

// What keeps a CPU out of its idle states. The rules for the clock and those for sleep both ask.
namespace turboscope {

/// Of those that are on by default. Null if there is none.
const IdleState* deepestState(const Cpu& cpu);
/// The deepest state that is switched on, or null if that was not read.
const IdleState* limitOf(const Settings& settings, const Cpu& cpu);

/// The setting under which idle CPUs poll, such as "idle=poll"; empty if there is none.
std::string whatMakesIdleCpusSpin(const Settings& settings);

/// The barrier in a sentence, with its remedy.
Finding describeBarrier(const IdleBarrier& barrier);

/// The shortest wake-up latency that is asked of a CPU; `missing` if none is known to be.
double latencyRequestUs(const Settings& settings, const Cpu& cpu);
/// Who asks for it, and that this state needs more. The evidence lacks its full stop.
Finding describeLatencyRequest(const Settings& settings, const Cpu& cpu, const IdleState& barred);

} // namespace turboscope
