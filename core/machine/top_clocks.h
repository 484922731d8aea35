#pragma once

#include "machine/settings.h"

// Which of the highest clocks that the OS lists can be believed.
namespace turboscope {

/// Outside x86 the driver sets every clock itself, so the CPU never runs above the highest that the driver lists.
bool driverListsEveryClock(const Machine& machine);

/// Max turbo, or the highest clock of cores that have no turbo; `missing` if that is not known.
double highestClockMhz(const Machine& machine, const CoreKind& kind);

/// Whether a measured clock proves the listed top of its kind wrong. The CPU's own turbo table is not doubted,
/// and nor is a rating, which Ryzens boost past.
bool exceedsListedTop(const Machine& machine, const CoreKind& kind, double measuredMhz);

/// Puts the CPU's turbo table in the place of a kind's listed top, or else leaves the top unknown.
void discreditTop(Machine& machine, std::size_t kind);

/// intel_pstate makes its clocks of the CPU's levels and a factor, which some kernels get wrong for some models. This
/// discredits each top that the turbo table or common sense contradicts, and drops the base that shares its factor.
void doubtIntelPstateClocks(Machine& machine, bool turboIsOff);

/// Many drivers outside x86 show a boost switch, which stays off, whether or not the CPU has any boost.
void ignoreUnprovenBoostSwitch(const Machine& machine, Settings& settings);

} // namespace turboscope
