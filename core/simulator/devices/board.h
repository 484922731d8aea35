#pragma once

#include "simulator/devices/simulated_device.h"

#include <span>

namespace turboscope {

/// What surrounds a simulated chip: its devices, its display and its battery.
class SimulatedBoard {
public:
    static constexpr double batteryWh = 57;
    static constexpr double chargeLimitWh = 0.8 * batteryWh;

    /// It is taken to have been set that way for long. It replaces any in the same place.
    void add(SimulatedDevice device);
    void clear();
    void removeVanished(double nowS);
    void addBattery();
    [[nodiscard]] bool hasBattery() const { return hasBattery_; }
    /// What the battery gives; negative while it charges.
    [[nodiscard]] double batteryW() const { return batteryShareOf(drawW); }
    [[nodiscard]] std::span<SimulatedDevice> devices() { return devices_; }
    /// Changes whenever a device comes or goes, after which no reference to one holds.
    [[nodiscard]] unsigned generation() const { return generation_; }

    /// Starts or cancels the devices' delays, after a change of any setting.
    void reconsider(double nowS);
    [[nodiscard]] unsigned enabledStates(const SimulatedDevice::Link& link) const;

    /// The N of the deepest PCN that the devices and the display allow.
    [[nodiscard]] int ceilingAt(double timeS) const;
    /// When that next changes by itself, if ever.
    [[nodiscard]] double nextChangeAfter(double timeS) const;
    /// Lives through the time from `fromS` to `toS`, in which the packages drew so much.
    void run(double fromS, double toS, double packageJoules);

    std::string aspmPolicy = "default";
    unsigned audioPowerSaveS = 1;
    bool displayOn = true;
    bool gpuAwake = false;
    bool onBattery = false;
    double chargerW = 90; ///< The battery makes up for what the machine draws beyond it.

    double gpuSleepS = 0;
    double drawW = 0; ///< Of the whole machine, as a battery's controller averages it.
    double storedWh = chargeLimitWh;

private:
    [[nodiscard]] double batteryShareOf(double watts) const;
    [[nodiscard]] bool maySuspend(const SimulatedDevice& device) const;
    [[nodiscard]] bool gateIsOpen(const SimulatedDevice& device) const;
    void reconsider(SimulatedDevice& device, double nowS) const;

    std::vector<SimulatedDevice> devices_;
    bool hasBattery_ = false;
    unsigned generation_ = 0;
};

} // namespace turboscope
