#include "machine/devices/devices.h"

#include "base/lists.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

constexpr EnumNames<Role, 17> roleNouns{{"device", "network card", "Wi-Fi card", "NVMe drive", "SATA port",
                                         "storage device", "graphics card", "sound card", "USB controller", "USB hub",
                                         "input device", "camera", "Bluetooth adapter", "card reader", "printer",
                                         "PCI bridge", "Management Engine"}};

std::string_view nounOf(const DeviceGate& gate) {
    if (gate.gate == Gate::LinkPolicy) {
        return "kernel's ASPM policy";
    }
    if (gate.gate == Gate::UsbSuspend && gate.device.role == Role::Network) {
        return "USB network adapter";
    }
    return gate.gate == Gate::UsbSuspend && gate.device.role == Role::Other ? "USB device"
                                                                            : roleNouns.of(gate.device.role);
}

/// The words that make a role's noun needless. A port is named after its disk, and so always needs its noun.
std::string_view wordsForRole(Role role) {
    switch (role) {
    case Role::Other: return "controller adapter reader keyboard mouse webcam camera hub";
    case Role::Input: return "keyboard mouse touchpad trackpad touchscreen gamepad";
    case Role::Camera: return "webcam";
    case Role::CardReader: return "reader";
    case Role::Storage: return "controller drive disk ssd";
    case Role::UsbHost: return "controller";
    case Role::UsbHub: return "hub";
    default: return "";
    }
}

} // namespace

std::vector<DeviceGate> suspectsOf(const DeviceSurvey& survey) {
    std::vector<DeviceGate> suspects = survey.gates;
    std::erase_if(suspects, [](const DeviceGate& gate) { return gate.saving; });
    std::ranges::stable_sort(suspects, std::greater(), &DeviceGate::suspicion);
    return suspects;
}

std::string nameOfDevice(const DeviceGate& gate) {
    const Device& device = gate.device;
    const std::string_view noun = nounOf(gate);
    if (device.name.empty()) {
        return fmt::format("the {}{}{}", noun, device.address.empty() ? "" : " ", printable(device.address));
    }
    const std::string name = lowerCase(device.name);
    const auto tellsRole = [&](std::string_view word) { return contains(words(wordsForRole(device.role)), word); };
    const bool saysWhatItIs = contains(name, lowerCase(noun)) || std::ranges::any_of(words(name), tellsRole);
    return fmt::format("the {}{}{}", printable(device.name), saysWhatItIs ? "" : " ", saysWhatItIs ? "" : noun);
}

std::string shortNameOfDevice(const DeviceGate& gate) {
    return gate.device.role == Role::Other ? nameOfDevice(gate) : fmt::format("the {}", nounOf(gate));
}

std::string_view faultOf(Gate gate) {
    constexpr EnumNames<Gate, 12> faults{
        {"whose link has power saving off", "whose link has its deepest power saving off",
         "whose link cannot save power", "which lets no link save more power than the firmware chose",
         "which sits in a slot that the CPU serves itself", "which is not allowed to suspend",
         "whose link has power saving off", "whose power saving (APST) is off", "which is not allowed to suspend",
         "whose power saving is off", "which has no driver to put it to sleep", "which tolerates only a short delay"}};
    return faults.of(gate);
}

std::string_view cureOf(Gate gate) {
    constexpr EnumNames<Gate, 12> cures{{"link power saving", "deeper link power saving", "another card",
                                         "power saving on all links", "another slot", "runtime power saving",
                                         "SATA power saving", "NVMe power saving", "USB autosuspend",
                                         "audio power saving", "a driver", "a longer tolerance"}};
    return cures.of(gate);
}

} // namespace turboscope
