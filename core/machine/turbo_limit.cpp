#include "machine/turbo_limit.h"

namespace turboscope {

bool turboIsOffFor(const Settings& settings, const CpuSet& cpus) {
    const CpuSet boostOff = cpusWithBoostOff(settings);
    return settings.turbo == TurboState::FirmwareOff ||
           (boostOff.empty() ? settings.turbo == TurboState::Off : without(cpus, boostOff).empty());
}

} // namespace turboscope
