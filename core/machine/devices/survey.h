#pragma once

#include "machine/devices/devices.h"
#include "machine/machine.h"
#include "os/os.h"

namespace turboscope {

/// One file that a gate's knob writes.
struct GateNode {
    std::string node;
    std::string saving; ///< The value that opens the gate.
    std::string found;
    /// Where the device's `runtime_status` is, if opening the gate should end in "suspended".
    std::string statusNode;
};

/// What a udev rule matches the device by. None of it changes from one boot to the next.
struct DeviceIdentity {
    std::string subsystem; ///< "pci", "usb" or "scsi_host". Empty for a module's parameter.
    std::string vendor;    ///< Four hexadecimal digits. For a SATA port, these two are its controller's.
    std::string product;
    std::string slot; ///< The PCI address, only where another device has the same two numbers.
    int port = 0;     ///< Of a SATA controller: its `port_no`, from 1.
};

/// A gate of the present machine, with what it takes to open it.
struct LiveGate : DeviceGate {
    std::vector<GateNode> nodes; ///< Like USB devices share one knob, as they would share one rule.
    DeviceIdentity identity;
};

/// Neither of these reads a file that wakes a device, or that needs privilege.
DeviceSurvey surveyDevices(Os& os, const Machine& machine);
/// The gates that have a knob, open or shut.
std::vector<LiveGate> gatesWithKnobs(Os& os, const Machine& machine);

/// Where a capture keeps the files that the survey reads, since their own paths have colons.
inline const std::string capturedDevicesNode = captureNotes + "/devices";
/// The text of that node, from which the same survey follows. It has no serial numbers or network addresses.
std::string captureDevices(Os& os, const Machine& machine);

/// How long the CPU's own GPU has slept (RC6) since boot. Reading that wakes it for a moment, so this is for both ends
/// of a measurement and never for polling. `missing` where there is none, or where it is suspended.
double readGpuSleepS(Os& os);

} // namespace turboscope
