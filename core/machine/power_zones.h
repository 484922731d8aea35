#pragma once

#include "os/os.h"

#include <map>

namespace turboscope {

/// A RAPL zone of a package, or of one of its dies. See Linux's Documentation/power/powercap/powercap.rst.
struct PowerZone {
    int package = 0;
    std::string folder; ///< With its separator.
    /// Many laptops have a second set of limits in intel-rapl-mmio. The lower limit binds; the energy is the same.
    bool mmio = false;
    /// The stems of the limits' files, such as ".../intel-rapl:0/constraint_0_". Empty where there is no such limit.
    std::string longTermStem;
    std::string shortTermStem;
};

std::vector<PowerZone> listPowerZones(Os& os);
/// The folders of the zones that count a package's energy, by package.
std::multimap<int, std::string> packagePowerZones(Os& os);

} // namespace turboscope
