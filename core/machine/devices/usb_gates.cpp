#include "machine/devices/device_names.h"
#include "machine/devices/survey_steps.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

const std::string usbDevicesFolder = "/sys/bus/usb/devices";

struct UsbInterface {
    Role role = Role::Other;
    std::string driver;
    std::string_view danger; ///< Empty where autosuspend may be tried.
};

UsbInterface readUsbInterface(DeviceFiles& files, const std::string& folder) {
    const auto code = parseUnsigned(files.text(folder + "/bInterfaceClass"), 16);
    const std::string driver = files.field(folder + "/uevent", "DRIVER=");
    // A driver makes a folder for what it offers, which also tells the kind of a maker's own class.
    const auto offers = [&](std::string_view kind) { return !driver.empty() && !files.entries(folder, kind).empty(); };
    if (code == 0x03U || (code == 0xFFU && offers("input"))) {
        return {Role::Input, driver, "Keys or movements may be lost, or it may stay dead until a reboot."};
    }
    if (code == 0x08U) {
        return {Role::Storage, driver, "The disk may drop out and lose writes."};
    }
    if (code == 0x01U) {
        return {Role::Audio, driver, "Sound may drop out."};
    }
    if (code == 0x07U) {
        return {Role::Printer, driver, "It may miss print jobs."};
    }
    if (offers("net") || offers("ieee80211")) {
        return {Role::Network, driver, "The connection may be lost."};
    }
    if (code == 0x02U || code == 0x0AU || offers("tty")) {
        return {Role::Other, driver, "Data on its serial line or network may be lost."};
    }
    if (!code) {
        return {Role::Other, driver, "What kind of device this is could not be read, so the risk is not known."};
    }
    if (code == 0x09U || code == 0x0EU) {
        return {code == 0x09U ? Role::UsbHub : Role::Camera, driver, {}};
    }
    if (driver == "btusb") {
        return {Role::Bluetooth, driver, {}};
    }
    return {driver == "rtsx_usb" ? Role::CardReader : Role::Other, driver, {}};
}

/// A device is what its first telling interface is, and as risky as its riskiest.
UsbInterface combineInterfaces(DeviceFiles& files, const std::string& address, const Strings& entries) {
    UsbInterface whole;
    std::size_t count = 0;
    for (const std::string& entry : entries) {
        if (entry.starts_with(address + ':')) {
            const UsbInterface part = readUsbInterface(files, fmt::format("{}/{}", usbDevicesFolder, entry));
            whole.role = whole.role == Role::Other ? part.role : whole.role;
            whole.driver = whole.driver.empty() ? part.driver : whole.driver;
            whole.danger = whole.danger.empty() ? part.danger : whole.danger;
            ++count;
        }
    }
    const auto expected = parseUnsigned(files.text(fmt::format("{}/{}/bNumInterfaces", usbDevicesFolder, address)));
    if (whole.danger.empty() && (count == 0 || expected != count)) {
        whole.danger = "Not all of its interfaces could be read, so the risk is not known.";
    }
    return whole;
}

/// Like devices share a gate, which is shut if any of them is, and as careful as the most careful.
void mergeWithItsLike(std::vector<LiveGate>& gates) {
    LiveGate& last = gates.back();
    LiveGate* first = findBy(gates, &DeviceGate::knob, last.knob);
    if (last.knob.empty() || first == &last) {
        return;
    }
    append(first->nodes, last.nodes);
    if (first->saving && !last.saving) {
        first->saving = false;
        first->device = last.device;
        first->reading = last.reading;
    }
    first->trial = std::max(first->trial, last.trial);
    first->risk = last.trial == TrialClass::PrintOnly ? last.risk : first->risk;
    if (first->trial == TrialClass::PrintOnly) {
        first->advice = adviceToWrite("auto", joinWithAnd(mapped(first->nodes, &GateNode::node)));
    }
    gates.pop_back();
}

void addUsbDevice(Surveyor& surveyor, const std::string& address, const Strings& entries) {
    DeviceFiles& files = surveyor.files;
    const std::string folder = fmt::format("{}/{}", usbDevicesFolder, address);
    const std::string control = files.text(folder + "/power/control");
    if (control != "on" && control != "auto") {
        addOnce(surveyor.survey.unread, "The autosuspend of some USB devices, which could not be read");
        return;
    }
    const UsbInterface whole = combineInterfaces(files, address, entries);
    const std::string name = shortUsbName(files.text(folder + "/manufacturer"), files.text(folder + "/product"));
    LiveGate& gate = surveyor.add(Gate::UsbSuspend, {whole.role, name, address, whole.driver}, control == "auto",
                                  Suspicion::Weak, "power/control is " + control);
    gate.risk =
        whole.danger.empty() ? "A few USB devices do not resume until they are plugged in again." : whole.danger;
    if (const std::string delayMs = files.text(folder + "/power/autosuspend_delay_ms"); parseNumber(delayMs) < 0) {
        gate.saving = false;
        gate.reading = "power/autosuspend_delay_ms is " + delayMs;
        gate.advice = "A negative delay bars autosuspend. Remove what sets it, such as usbcore.autosuspend=-1.";
        return;
    }
    gate.trial = whole.danger.empty() ? TrialClass::Safe : TrialClass::PrintOnly;
    const DeviceIdentity identity{.subsystem = "usb",
                                  .vendor = deviceNumber(files.text(folder + "/idVendor")),
                                  .product = deviceNumber(files.text(folder + "/idProduct"))};
    attachKnob(gate, "usb-autosuspend", identity,
               {folder + "/power/control", "auto", control, folder + "/power/runtime_status"});
    mergeWithItsLike(surveyor.gates);
}

} // namespace

void surveyUsb(Surveyor& surveyor) {
    const Strings entries = surveyor.files.entries(usbDevicesFolder);
    for (const std::string& entry : entries) {
        // The others are interfaces, and root hubs, which sleep when their devices do.
        if (entry.find_first_not_of("0123456789-.") == std::string::npos) {
            addUsbDevice(surveyor, entry, entries);
        }
    }
}

} // namespace turboscope
