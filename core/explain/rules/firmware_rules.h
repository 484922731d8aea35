#pragma once

#include "explain/rules/rules.h"

// What a Ryzen's power firmware says of its limits, in samples or in a capture's one reading.
namespace turboscope {

/// `own` is what the other readings show of that limit.
Ruling weighFirmwareLimits(const Situation& now, Limit limit, Ruling own);

/// Whether the firmware names a limit that the clock bears out, which leaves no need to guess.
bool firmwareNamesLimit(const Situation& now);
/// Whether the firmware's limits are read on this machine, and the clock is one at which a healthy Ryzen meets them.
bool hasUsualRyzenClock(const Situation& now);
/// Whether the firmware's limits were read, and the clock is as low as PROCHOT leaves it.
bool isAtRyzensFloor(const Situation& now);
/// Whether graphics take a third or more of the power that they share with the cores.
bool graphicsDrawMuch(const PackageSample& package);
/// Whether the cores run far below the ceiling that the firmware enforces, so that it may not be what holds them.
bool isFarBelowFirmwareCeiling(const Situation& now);

} // namespace turboscope
