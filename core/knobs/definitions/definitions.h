#pragma once

#include "knobs/registry.h"

// The knobs that take more than a row of the table in knobs/registry.cpp. Each has a file of its own.
namespace turboscope {

KnobDefinition smtKnob();
KnobDefinition turboKnob();
KnobDefinition governorKnob();
KnobDefinition eppKnob();
KnobDefinition maxMhzKnob();
KnobDefinition minMhzKnob();
KnobDefinition idleLimitKnob();
KnobDefinition clocksourceKnob();
KnobDefinition platformProfileKnob();
KnobDefinition powerLimitKnob();
KnobDefinition x3dModeKnob();
KnobDefinition periodicTimerKnob();

} // namespace turboscope
