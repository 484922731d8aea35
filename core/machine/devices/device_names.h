#pragma once

#include "machine/devices/devices.h"

namespace turboscope {

/// "Realtek RTL8125", from the maker's and the model's names in pci.ids. Either may be empty.
std::string shortPciName(std::string_view maker, std::string_view model, Role role);
/// "Logitech USB Receiver", from the device's own two strings. Either may be empty.
std::string shortUsbName(std::string_view maker, std::string_view product);

} // namespace turboscope
