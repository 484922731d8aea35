#pragma once

#include "base/enum_names.h"
#include "base/missing.h"
#include "base/text.h"

#include <memory>

// The devices that can keep a package out of its deep states, and how their power saving is set.
namespace turboscope {

enum class Role {
    Other,
    Network,
    Wireless,
    Nvme,
    SataPort,
    Storage, ///< Any other disk, or its controller.
    Graphics,
    Audio,
    UsbHost,
    UsbHub,
    Input,
    Camera,
    Bluetooth,
    CardReader,
    Printer,
    Bridge,
    Management, ///< Intel's Management Engine.
};
inline constexpr EnumNames<Role, 17> roleNames{{"other", "network", "wireless", "nvme", "sata-port", "storage",
                                                "graphics", "audio", "usb-host", "usb-hub", "input", "camera",
                                                "bluetooth", "card-reader", "printer", "bridge", "management"}};

/// Its texts come from hardware or from a paste, so they are untrusted.
struct Device {
    Role role = Role::Other;
    std::string name;    ///< The maker and the model, short, as in "Realtek RTL8125". Empty where unknown.
    std::string address; ///< As in this boot: "0000:03:00.0", "1-4" or "host2". Empty where unknown.
    std::string driver;

    bool operator==(const Device&) const = default;
};

/// One way in which a device can hold the package up.
enum class Gate {
    Link,          ///< Its PCIe link may not enter ASPM L1.
    LinkSubstates, ///< It may, but not L1.1 or L1.2.
    LinkLacksL1,   ///< The device does not offer L1 at all.
    LinkPolicy,    ///< The kernel's ASPM policy, which is of all links.
    CpuSlot,       ///< It is a card in a slot that the CPU serves itself.
    RuntimePm,     ///< A PCI device is not allowed to suspend.
    SataLink,
    NvmeApst,
    UsbSuspend,
    AudioCodec,
    NoDriver, ///< A GPU without a driver; on FreeBSD, any such device that is left powered.
    Latency,  ///< It tolerates only a short delay (LTR).
};
inline constexpr EnumNames<Gate, 12> gateNames{{"link", "link-substates", "link-lacks-l1", "link-policy", "cpu-slot",
                                                "runtime-pm", "sata-link", "nvme-apst", "usb-suspend", "audio-codec",
                                                "no-driver", "latency"}};

/// How often such a gate has proved to be the cause.
enum class Suspicion { Weak, Fair, Strong };
inline constexpr EnumNames<Suspicion, 3> suspicionNames{{"weak", "fair", "strong"}};

/// Whether a change may be tried. Putting a value back does not undo a hang or a lost write.
enum class TrialClass { Safe, Ask, PrintOnly };
inline constexpr EnumNames<TrialClass, 3> trialClassNames{{"safe", "ask", "print-only"}};

struct DeviceGate {
    Gate gate = Gate::RuntimePm;
    Device device;
    bool saving = false; ///< Its power saving is on, so it is no suspect.
    Suspicion suspicion = Suspicion::Weak;
    std::string reading; ///< What was read, as in "link/l1_aspm is 0".

    /// The knob that opens it, and the value that does. The name is the same in every boot, as
    /// "usb-autosuspend:0bda:0129" is. Both are empty where there is no knob, as for a paste, a slot or FreeBSD.
    std::string knob;
    std::string value;
    TrialClass trial = TrialClass::PrintOnly;
    std::string risk;   ///< A sentence. Empty only where `trial` is Safe and nothing is known to go wrong.
    std::string advice; ///< A sentence on how to open it by hand. Empty where the knob says it all.

    bool operator==(const DeviceGate&) const = default;
};

/// A GPU that keeps the package up as a matter of course, or may.
struct DisplayState {
    std::optional<bool> on;     ///< Whether any display is lit. Nothing where that was not read.
    bool onDiscreteGpu = false; ///< A graphics card drives a display that is lit, or may be.

    bool operator==(const DisplayState&) const = default;
};

struct DeviceSurvey {
    std::vector<DeviceGate> gates;
    /// What could not be seen, each as the subject of a sentence: "The PCIe links, which the firmware keeps to itself".
    Strings unread;
    /// Every device was looked at. A paste shows only some, so it never rules a device out.
    bool complete = false;
    DisplayState display;
    bool builtInEthernetInUse = false; ///< Intel's own controller has a cable, which bars PC10.

    bool operator==(const DeviceSurvey&) const = default;
};

using DevicesPtr = std::shared_ptr<const DeviceSurvey>;

/// The gates that are shut, the likeliest first.
std::vector<DeviceGate> suspectsOf(const DeviceSurvey& survey);

/// "the Realtek RTL8125 network card", "the USB device 1-4". Safe to print.
std::string nameOfDevice(const DeviceGate& gate);
/// "the network card", for a headline. The full name where its role says nothing.
std::string shortNameOfDevice(const DeviceGate& gate);
/// Follows either name and a comma: "whose link has power saving off".
std::string_view faultOf(Gate gate);
/// What opening it is called: "link power saving".
std::string_view cureOf(Gate gate);

} // namespace turboscope
