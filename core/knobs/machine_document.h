#pragma once

#include "base/document.h"
#include "machine/settings.h"

namespace turboscope {

/// What `info` and the window's Machine tab show.
Sections machineSections(const Machine& machine, const Settings& settings);

/// listSettings(), with a unit where the name has none.
NamedValues settingFacts(const Settings& settings);

} // namespace turboscope
