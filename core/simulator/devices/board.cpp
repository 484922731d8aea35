#include "simulator/devices/board.h"

#include <algorithm>

namespace turboscope {

void SimulatedBoard::add(SimulatedDevice device) {
    reconsider(device, -device.delayS);
    std::erase_if(devices_, [&](const SimulatedDevice& old) {
        return old.address == device.address && old.parent == device.parent;
    });
    devices_.push_back(std::move(device));
    ++generation_;
}

void SimulatedBoard::clear() {
    devices_.clear();
    ++generation_;
}

void SimulatedBoard::removeVanished(double nowS) {
    if (std::erase_if(devices_, [&](const SimulatedDevice& device) { return device.vanishesAtS <= nowS; }) > 0) {
        ++generation_;
    }
}

void SimulatedBoard::addBattery() {
    hasBattery_ = true;
    ++generation_;
}

/// As policy_to_aspm_state() and pcie_config_aspm_link() in Linux's drivers/pci/pcie/aspm.c.
unsigned SimulatedBoard::enabledStates(const SimulatedDevice::Link& link) const {
    using Link = SimulatedDevice::Link;
    unsigned wanted = 0;
    if (aspmPolicy == "default") {
        wanted = link.byFirmware;
    } else if (aspmPolicy == "powersave") {
        wanted = Link::l1;
    } else if (aspmPolicy == "powersupersave") {
        wanted = Link::all;
    }
    const unsigned enabled = wanted & link.capable & ~link.barred;
    return (enabled & Link::l1) != 0 ? enabled : 0;
}

bool SimulatedBoard::maySuspend(const SimulatedDevice& device) const {
    return device.mayAutosuspend && !device.inUse && (device.driver != "snd_hda_intel" || audioPowerSaveS > 0);
}

bool SimulatedBoard::gateIsOpen(const SimulatedDevice& device) const {
    switch (device.gate) {
    case Gate::Link:
    case Gate::LinkPolicy: return enabledStates(device.link) != 0;
    case Gate::LinkSubstates: return (enabledStates(device.link) & SimulatedDevice::Link::l12) != 0;
    case Gate::RuntimePm:
    case Gate::UsbSuspend: return maySuspend(device);
    case Gate::SataLink:
        return device.sataPolicy.starts_with("med_power") || device.sataPolicy.starts_with("min_power");
    case Gate::NvmeApst: return device.apstToleranceUs != "0";
    case Gate::AudioCodec: return audioPowerSaveS > 0;
    case Gate::LinkLacksL1:
    case Gate::CpuSlot:
    case Gate::NoDriver:
    case Gate::Latency: break;
    }
    return false;
}

void SimulatedBoard::reconsider(SimulatedDevice& device, double nowS) const {
    const auto arm = [&](double& atS, bool allowed) {
        atS = allowed ? std::min(atS, nowS + device.delayS) : SimulatedDevice::never;
    };
    arm(device.suspendsAtS, maySuspend(device));
    arm(device.letsGoAtS, gateIsOpen(device));
}

void SimulatedBoard::reconsider(double nowS) {
    for (SimulatedDevice& device : devices_) {
        reconsider(device, nowS);
    }
}

int SimulatedBoard::ceilingAt(double timeS) const {
    constexpr int deepestWithDisplay = 8;
    int ceiling = gpuAwake ? 0 : noCeiling;
    for (const SimulatedDevice& device : devices_) {
        ceiling = std::min(ceiling, timeS < device.letsGoAtS ? device.ceiling : noCeiling);
        ceiling = std::min(ceiling, displayOn && !device.connector.empty() ? deepestWithDisplay : noCeiling);
    }
    return ceiling;
}

double SimulatedBoard::nextChangeAfter(double timeS) const {
    double nextS = SimulatedDevice::never;
    for (const SimulatedDevice& device : devices_) {
        for (const double atS : {device.letsGoAtS, device.vanishesAtS}) {
            nextS = atS > timeS ? std::min(nextS, atS) : nextS;
        }
    }
    return nextS;
}

double SimulatedBoard::batteryShareOf(double watts) const {
    constexpr double mostChargingW = 40;
    return onBattery ? watts : std::max(watts - chargerW, storedWh < chargeLimitWh ? -mostChargingW : 0);
}

void SimulatedBoard::run(double fromS, double toS, double packageJoules) {
    constexpr double regulatorEfficiency = 0.88;
    constexpr double restOfBoardW = 1.6;
    constexpr double displayW = 2.4;
    constexpr double averagingS = 1;
    const double seconds = toS - fromS;
    gpuSleepS += gpuAwake ? 0 : seconds * (displayOn ? 0.975 : 0.999);
    const double watts = packageJoules / seconds / regulatorEfficiency + restOfBoardW + (displayOn ? displayW : 0);
    drawW = std::lerp(watts, drawW, std::exp(-seconds / averagingS));
    storedWh = std::clamp(storedWh - batteryShareOf(watts) * seconds / 3600, 0.0, chargeLimitWh);
    removeVanished(toS);
}

} // namespace turboscope
