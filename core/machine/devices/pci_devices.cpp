#include "machine/devices/pci_devices.h"

#include "machine/devices/device_names.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

Role roleOfPciDevice(const PciDevice& device) {
    const unsigned code = device.classCode.value_or(0);
    const bool intel = device.identity.vendor == "8086";
    if (device.driver.starts_with("mei") || (intel && code == 0x0780)) {
        return Role::Management;
    }
    if (device.driver == "rtsx_pci") {
        return Role::CardReader;
    }
    switch (code) {
    case 0x0108: return Role::Nvme;
    case 0x0280: return Role::Wireless;
    case 0x0401:
    case 0x0403: return Role::Audio;
    case 0x0805: return intel ? Role::Storage : Role::CardReader; // Intel's own also serves a soldered disk.
    case 0x0C03: return Role::UsbHost;
    case 0x0C04: return Role::Storage; // Fibre Channel.
    case 0x0C06: return Role::Network; // InfiniBand.
    default: break;
    }
    switch (code >> 8U) {
    case 0x01: return Role::Storage;
    case 0x02: return Role::Network;
    case 0x03: return Role::Graphics;
    case 0x06: return Role::Bridge;
    case 0x09: return Role::Input;
    case 0x0D: return Role::Wireless;
    default: return device.interfaceStates.empty() ? Role::Other : Role::Network;
    }
}

PciDevice readPciDevice(DeviceFiles& files, const std::string& address) {
    PciDevice device;
    device.address = address;
    device.folder = fmt::format("{}/{}", pciDevicesFolder, address);
    device.driver = files.field(device.folder + "/uevent", "DRIVER=");
    if (const auto code = parseUnsigned(files.text(device.folder + "/class"), 16); code && *code <= 0xFFFFFF) {
        device.classCode = static_cast<unsigned>(*code >> 8U);
    }
    device.identity = {.subsystem = "pci",
                       .vendor = deviceNumber(files.text(device.folder + "/vendor")),
                       .product = deviceNumber(files.text(device.folder + "/device"))};
    device.interfaceStates = files.textsBelow(device.folder + "/net", "operstate");
    device.role = roleOfPciDevice(device);
    const std::string udevEntry = "/run/udev/data/+pci:" + address;
    device.name = shortPciName(files.field(udevEntry, "E:ID_VENDOR_FROM_DATABASE="),
                               files.field(udevEntry, "E:ID_MODEL_FROM_DATABASE="), device.role);
    return device;
}

/// A bridge's folder holds those of the devices behind it.
void linkToBridges(DeviceFiles& files, std::vector<PciDevice>& devices) {
    for (PciDevice& bridge : devices) {
        const std::string domain = bridge.address.substr(0, bridge.address.find(':') + 1);
        for (const std::string& name : bridge.isPort() ? files.entries(bridge.folder, domain) : Strings()) {
            if (PciDevice* child = findBy(devices, &Device::address, name); child != nullptr && child != &bridge) {
                child->parent = bridge.address;
                bridge.hasChildren = true;
            }
        }
    }
}

void tellTwinsApart(std::vector<PciDevice>& devices) {
    std::map<std::string, int> counts;
    for (const PciDevice& device : devices) {
        ++counts[device.identity.vendor + device.identity.product];
    }
    for (PciDevice& device : devices) {
        device.identity.slot = counts[device.identity.vendor + device.identity.product] > 1 ? device.address : "";
    }
}

} // namespace

bool PciDevice::networkMayBeInUse() const {
    return interfaceStates.empty() ? !driver.empty()
                                   : std::ranges::count(interfaceStates, "down") < std::ssize(interfaceStates);
}

bool PciDevice::isGpu() const {
    return role == Role::Graphics && contains(words("8086 1002 10de"), identity.vendor);
}

std::vector<PciDevice> listPciDevices(DeviceFiles& files) {
    std::vector<PciDevice> devices;
    for (const std::string& address : files.entries(pciDevicesFolder)) {
        if (address.find_first_not_of("0123456789abcdef:.") == std::string::npos) {
            devices.push_back(readPciDevice(files, address));
        }
    }
    linkToBridges(files, devices);
    tellTwinsApart(devices);
    return devices;
}

std::string deviceNumber(std::string_view text) {
    text.remove_prefix(text.starts_with("0x") ? 2 : 0);
    const bool fits = text.size() == 4 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
    return fits ? std::string(text) : std::string();
}

} // namespace turboscope
