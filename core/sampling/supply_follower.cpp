#include "sampling/supply_follower.h"

#include "sampling/arithmetic.h"

#include <fmt/format.h>

namespace turboscope {

SupplyFollower::SupplyFollower(Os& os)
    : os_(os), reader_(std::make_unique<PowerSupplyReader>(os)), lastSeen_(os.now()) {
    read(false);
}

void SupplyFollower::read(bool loaded) {
    const double startS = os_.now().steadyS;
    const PowerSource sourceBefore = std::exchange(source_, reader_->source());
    const double chargerBeforeW = std::exchange(chargerW_, reader_->chargerW());
    // Asking a battery keeps the firmware busy, so an idle machine's is left alone.
    batteryW_ = loaded ? reader_->batteryW() : missing;
    const double endS = os_.now().steadyS;
    // Every two seconds, or as often as takes 1% of the time.
    dueS_ = endS + std::clamp(100 * (endS - startS), 1.9, 30.0);
    affordableS_ = endS + 20 * (endS - startS);
    lastKnownSource_ = source_ == PowerSource::Unknown ? lastKnownSource_ : source_;

    constexpr double leastDrainW = 1; // Some firmware calls a full battery discharging.
    const bool sameCharger = source_ == sourceBefore && knownOr(chargerW_, 0) == knownOr(chargerBeforeW, 0);
    const bool draining = sameCharger && source_ == PowerSource::Mains && batteryW_ >= leastDrainW;
    drainingSinceS_ = draining ? knownOr(drainingSinceS_, endS) : missing;
    // A pause in the load proves nothing either way.
    weakCharger_ = (weakCharger_ && sameCharger && (draining || !loaded)) || endS - drainingSinceS_ >= weakAfterS;
}

std::optional<Event> SupplyFollower::follow(Sample& sample, bool dipped) {
    const Instant now = os_.now();
    const bool resumed = wasSuspended(std::exchange(lastSeen_, now), now);
    const PowerSource before = lastKnownSource_;
    const bool loaded = maxOf(sample.cpus, &CpuSample::busyPct) >= busyFromPct;
    if (resumed) {
        reader_ = std::make_unique<PowerSupplyReader>(os_); // A battery may have been changed.
        weakCharger_ = false;
    }
    if (resumed || now.steadyS >= (dipped ? affordableS_ : dueS_)) {
        read(loaded);
    }
    sample.batteryW = loaded ? static_cast<float>(batteryW_) : missing;
    if (resumed) {
        const char* separator = source_ == PowerSource::Unknown ? "" : ", ";
        return Event{sample.timeS, EventKind::Resume,
                     fmt::format("resumed{}{}", separator, describePowerSource(source_))};
    }
    if (before == PowerSource::Unknown || before == lastKnownSource_) {
        return std::nullopt;
    }
    return source_ == PowerSource::Battery ? Event{sample.timeS, EventKind::Unplug, "charger unplugged"}
                                           : Event{sample.timeS, EventKind::Plug, "charger plugged in"};
}

void SupplyFollower::describeIn(Settings& settings) const {
    settings.powerSource = source_;
    settings.chargerW = chargerW_;
    settings.weakCharger = weakCharger_;
}

bool SupplyFollower::isDescribedIn(const Settings& settings) const {
    return settings.powerSource == source_ && knownOr(settings.chargerW, 0) == knownOr(chargerW_, 0) &&
           settings.weakCharger == weakCharger_;
}

} // namespace turboscope
