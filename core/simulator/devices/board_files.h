#pragma once

#include "simulator/devices/board.h"
#include "simulator/devices/linked_files.h"

namespace turboscope {

/// Whether a board's file or folder could have this path.
bool mayBeOfBoard(std::string_view path);

/// What Linux and udev show of a board. The files hold until its generation changes. After a write, the board must
/// reconsider. `timeS` is the chip's clock.
LinkedFiles filesOfBoard(SimulatedBoard& board, const double& timeS);

} // namespace turboscope
