#pragma once

#include "simulator/devices/board.h"

// The boards of the demos, and single devices to build others from.
namespace turboscope {

/// Its network card holds the package in PC2, since the driver bars L1 on the card's link.
SimulatedBoard desktopBoard();
/// Nothing but the display is in the way.
SimulatedBoard laptopBoard();
/// Its card reader may not suspend, which costs some watts.
SimulatedBoard ryzenBoard();
/// Nothing is in the way.
SimulatedBoard serverBoard();

// None of these has a ceiling. Each that has a parent needs it on the same board.

SimulatedDevice intelUsbController();
SimulatedDevice intelGpu(const std::string& connector);
/// The port that realtekNetworkCard() is in.
SimulatedDevice intelChipsetPort();
SimulatedDevice realtekNetworkCard();
SimulatedDevice usbCardReader();
SimulatedDevice usbKeyboard();

} // namespace turboscope
