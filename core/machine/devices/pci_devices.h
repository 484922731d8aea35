#pragma once

#include "machine/devices/device_files.h"
#include "machine/devices/survey.h"

namespace turboscope {

inline const std::string pciDevicesFolder = "/sys/bus/pci/devices";
inline const std::string intelGpuAddress = "0000:00:02.0";

/// One function of a PCI device.
struct PciDevice : Device {
    std::string folder;
    std::optional<unsigned> classCode; ///< The class and the subclass, as in 0x0604.
    DeviceIdentity identity;
    std::string parent; ///< The address of the bridge above it; empty on a root bus.
    bool hasChildren = false;
    Strings interfaceStates; ///< The `operstate` of each of its network interfaces.
    bool drivesDisplay = false;

    [[nodiscard]] bool isPort() const { return classCode == 0x0604U; }
    /// Also where that cannot be told, as of a card that another network namespace or a guest has taken.
    [[nodiscard]] bool networkMayBeInUse() const;
    /// It is by a maker of GPUs, unlike the display of a server's management chip or of a virtual machine.
    [[nodiscard]] bool isGpu() const;
};

std::vector<PciDevice> listPciDevices(DeviceFiles& files);

/// Four hexadecimal digits in lower case, with or without "0x" before them. Empty for any other text.
std::string deviceNumber(std::string_view text);

} // namespace turboscope
