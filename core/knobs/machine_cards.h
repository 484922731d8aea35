#pragma once

#include "base/document.h"
#include "machine/settings.h"

namespace turboscope {

/// The machine in plain words, a topic to a section, for the window's Machine tab. A value may have several lines.
Sections machineCards(const Machine& machine, const Settings& settings);

} // namespace turboscope
