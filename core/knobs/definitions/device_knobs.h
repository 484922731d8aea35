#pragma once

#include "knobs/registry.h"
#include "machine/devices/survey.h"

// The knobs that let a device save power. The survey of devices says which there are, and what each writes.
namespace turboscope {

KnobDefinition deviceKnob(const std::string& name, Gate gate, const std::string& tlpKey,
                          const std::string& contestedBy);

/// Whether it can follow a family's name: it is made of hexadecimal digits, colons and dots.
bool isDeviceIdentity(std::string_view text);

/// All, or `only` the one of that name, in their order of application.
std::vector<Knob> describeDeviceKnobs(const KnobContext& context, std::string_view only = {});

/// Throws an Error if its device has gone.
LiveGate gateOfKnob(const KnobContext& context, const std::string& knob);
/// What the node takes for the knob's value "on" or "off".
std::string valueOfGateNode(const GateNode& node, const std::string& knobValue);

/// Whether it is the file that allows a PCIe link the state L1.
bool isLinkNode(std::string_view node);

} // namespace turboscope
