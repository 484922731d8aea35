#pragma once

#include "base/document.h"
#include "machine/settings.h"

namespace turboscope {

/// What `info` shows.
Sections machineSections(const Machine& machine, const Settings& settings);

/// listSettings(), with a unit where the name has none.
NamedValues settingFacts(const Settings& settings);

} // namespace turboscope
