#pragma once

#include "machine/devices/devices.h"

#include <limits>

namespace turboscope {

/// The ceiling of what holds no package up.
inline constexpr int noCeiling = 99;

/// A made-up device, with its settings as they are now.
struct SimulatedDevice {
    enum class Bus { Pci, Usb, Sata };
    static constexpr double never = std::numeric_limits<double>::infinity();

    /// The ASPM states of a PCIe link, a bit each.
    struct Link {
        static constexpr unsigned l1 = 1;
        static constexpr unsigned l11 = 2;
        static constexpr unsigned l12 = 4;
        static constexpr unsigned all = l1 | l11 | l12;

        unsigned capable = 0;
        unsigned byFirmware = 0; ///< What the default policy turns on.
        unsigned barred = 0;     ///< By the driver or by a write of 0. No file shows it.
    };
    struct Interface {
        unsigned usbClass;
        std::string driver;
    };

    Bus bus = Bus::Pci;
    std::string address; ///< "0000:03:00.0", "1-4", or a SATA port's number from 1.
    std::string parent;  ///< The address of its port or controller. Empty on the CPU's own bus.
    unsigned vendor = 0;
    unsigned product = 0;
    unsigned pciClass = 0;
    std::string maker;
    std::string name; ///< Of a SATA port, that of its disk, if it has one.
    std::string driver;
    std::vector<Interface> interfaces;
    std::string disk;             ///< The model that an NVMe drive reports.
    std::string networkInterface; ///< Of a network card.
    std::string connector;        ///< Of a GPU: where its display is, as in "DP-1".

    bool mayAutosuspend = false; ///< Its power/control is auto.
    bool inUse = false;          ///< It never suspends, and a network card is up.
    Link link;
    std::string sataPolicy = "max_performance";
    std::string apstToleranceUs = "100000";

    Gate gate = Gate::RuntimePm;
    int ceiling = noCeiling; ///< The N of the deepest PCN while that gate is shut.
    double delayS = 2;       ///< From the write that allows it to save power until it does.

    // On the chip's clock.
    double suspendsAtS = never;
    double letsGoAtS = never; ///< When its ceiling lifts.
    double vanishesAtS = never;

    [[nodiscard]] bool isGpu() const { return pciClass >> 16U == 3; }
};

} // namespace turboscope
