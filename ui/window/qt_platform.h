#pragma once

#include "window/launch.h"

namespace turboscope {

/// The kinds of display that the environment names.
struct Displays {
    bool wayland = false;
    bool x11 = false;
};

/// The platforms for Qt to try in turn, since a display may be dead. Empty leaves the choice to Qt.
std::string qtPlatformsFor(const Launch& launch, Displays displays);

} // namespace turboscope
