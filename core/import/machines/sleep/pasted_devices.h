#pragma once

#include "machine/devices/devices.h"

// Devices as other tools name them, in words and without their numbers.
namespace turboscope {

/// From the words of a class or a name, such as "Ethernet controller" or "USB Keyboard". Other where they do not tell.
Role roleInWords(std::string_view text);

/// Shortens a maker and a model that are printed as one, as "Intel Corporation Ethernet Controller I226-V" is.
std::string shortPastedPciName(std::string_view makerAndModel, Role role);

/// "0000:03:00.0", from that or from "03:00.0". Empty for any other text.
std::string fullPciAddress(std::string_view text);

} // namespace turboscope
