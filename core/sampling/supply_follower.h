#pragma once

#include "machine/devices/power_supply.h"
#include "samples/sample.h"

namespace turboscope {

/// Follows the charger and the batteries from sample to sample, and so never wakes a CPU by itself.
class SupplyFollower {
public:
    /// For how long the battery must drain under load, although plugged in, before the charger counts as weak.
    static constexpr double weakAfterS = 30;

    explicit SupplyFollower(Os& os);

    /// Reads them if that is due, or if the clock has just dipped, and gives the sample the batteries' watts. Returns
    /// the mark for a plug, an unplug or a resume.
    std::optional<Event> follow(Sample& sample, bool dipped);
    /// Leaves out the watts, which would make the settings new each time.
    void describeIn(Settings& settings) const;
    [[nodiscard]] bool isDescribedIn(const Settings& settings) const;

private:
    void read(bool loaded);

    Os& os_;
    std::unique_ptr<PowerSupplyReader> reader_;
    Instant lastSeen_;
    double dueS_ = 0;
    double affordableS_ = 0; ///< The earliest that a dip may have them read.
    PowerSource source_ = PowerSource::Unknown;
    PowerSource lastKnownSource_ = PowerSource::Unknown;
    double chargerW_ = missing;
    double batteryW_ = missing;
    double drainingSinceS_ = missing;
    bool weakCharger_ = false;
};

} // namespace turboscope
