// Rules that find a device by what it is, wherever and whenever it appears.

#include "knobs/persist/formats.h"

namespace turboscope {
namespace {

/// A driver may reset a file as it binds, and `udevadm trigger` sends "change".
constexpr std::string_view onEveryEvent = R"(ACTION=="add|bind|change")";

/// A file that is not there yet is left to a later event.
std::string udevWrite(std::string_view file, const std::string& value) {
    return fmt::format(R"(TEST=="{0}", ATTR{{{0}}}="{1}")", file, value);
}

/// A driver binds to an interface, which is a child of the device, so a second rule follows that.
std::string usbRules(const LastingDevice& device) {
    const DeviceIdentity& identity = device.gate.identity;
    const auto match = [&](std::string_view folder) {
        return fmt::format(R"(ATTR{{{0}idVendor}}=="{1}", ATTR{{{0}idProduct}}=="{2}")", folder, identity.vendor,
                           identity.product);
    };
    return fmt::format("{}, SUBSYSTEM==\"usb\", {}, {}\n"
                       "ACTION==\"bind\", SUBSYSTEM==\"usb\", ENV{{DEVTYPE}}==\"usb_interface\", {}, {}\n",
                       onEveryEvent, match(""), udevWrite("power/control", device.value), match("../"),
                       udevWrite("../power/control", device.value));
}

/// With "S" as `ofParent`, the keys match any one device above the event's.
std::string pciMatch(const DeviceIdentity& identity, std::string_view ofParent) {
    return fmt::format(R"({0}ATTR{1}{{vendor}}=="0x{2}", ATTR{1}{{device}}=="0x{3}")",
                       identity.slot.empty() ? "" : fmt::format(R"(KERNEL{}=="{}", )", ofParent, identity.slot),
                       ofParent, identity.vendor, identity.product);
}

std::string pciRule(const LastingDevice& device, std::string_view file) {
    return fmt::format("{}, SUBSYSTEM==\"pci\", {}, {}\n", onEveryEvent, pciMatch(device.gate.identity, ""),
                       udevWrite(file, device.value));
}

/// The port's number lies in a folder named ataN. N changes at boot and ATTR takes no wildcard, so a shell reads it.
std::string sataRule(const LastingDevice& device) {
    return fmt::format("{}, SUBSYSTEM==\"scsi_host\", {}, "
                       "PROGRAM==\"/bin/sh -c 'cat /sys%p/device/../ata_port/*/port_no'\", RESULT==\"{}\", {}\n",
                       onEveryEvent, pciMatch(device.gate.identity, "S"), device.gate.identity.port,
                       udevWrite("link_power_management_policy", device.value));
}

/// A module has an event as it loads. One that is built in, or was loaded early, has it when udev starts.
std::string moduleRule(std::string_view module, std::string_view file, const std::string& value) {
    return fmt::format("{}, SUBSYSTEM==\"module\", KERNEL==\"{}\", {}\n", onEveryEvent, module, udevWrite(file, value));
}

/// Gives the rules, and notes the subsystem whose events run them.
std::string deviceRules(const LastingDevice& device, Strings& subsystems) {
    const std::string& subsystem = device.gate.identity.subsystem;
    addOnce(subsystems, subsystem.empty() ? "module" : subsystem);
    switch (device.gate.gate) {
    case Gate::UsbSuspend: return usbRules(device);
    case Gate::RuntimePm: return pciRule(device, "power/control");
    case Gate::Link: return pciRule(device, "link/l1_aspm");
    case Gate::SataLink: return sataRule(device);
    case Gate::LinkPolicy: return moduleRule("pcie_aspm", "parameters/policy", device.value);
    case Gate::AudioCodec: return moduleRule("snd_hda_intel", "parameters/power_save", device.value);
    default: throw UsageError("udev cannot keep {}", describeChange(device.change));
    }
}

/// A rule holds only while the state has both its number and its name, so it never bars another state.
std::string idleLimitRules(const LastingIdleLimit& limit) {
    const Strings cpus = mapped(limit.cpus.listedOrNone(), [](int cpu) { return fmt::format("cpu{}", cpu); });
    std::string rules;
    for (std::size_t deeper = 0; deeper < limit.states.size(); ++deeper) {
        checkPlain(replaceAll(limit.states[deeper], " ", "_"));
        rules += fmt::format("ACTION==\"add|online|change\", SUBSYSTEM==\"cpu\", KERNEL==\"{0}\", "
                             "ATTR{{cpuidle/state{1}/name}}==\"{2}\", ATTR{{cpuidle/state{1}/disable}}=\"{3}\"\n",
                             cpus.empty() ? "cpu[0-9]*" : join(cpus, "|"), limit.number + deeper, limit.states[deeper],
                             deeper == 0 ? 0 : 1);
    }
    return rules;
}

std::string triggerCommand(const std::string& subsystem) {
    return fmt::format("udevadm trigger {}--subsystem-match={}", subsystem == "module" ? "--type=subsystems " : "",
                       subsystem);
}

} // namespace

PersistentFile asUdev(const Keeping& keeping) {
    for (const Change& change : keeping.changes) {
        if (!isDeviceKnob(change.knob) && change.knob != "idle-limit") {
            throw UsageError(
                "udev cannot keep {}, since it takes only the devices' knobs and idle-limit: keep that one "
                "in a file of its own, with tmpfiles, tuned or systemd",
                describeChange(change));
        }
    }
    PersistentFile file{"/etc/udev/rules.d/99-turboscope.rules"};
    Strings subsystems;
    for (const LastingIdleLimit& limit : keeping.lasting.idleLimits) {
        addOnce(subsystems, "cpu");
        file.body +=
            fmt::format("\n# The deepest idle state of {}.\n{}", describeScope(limit.cpus), idleLimitRules(limit));
    }
    for (const LastingDevice& device : keeping.lasting.devices) {
        const std::string about = fmt::format("{} for {}.", describeChange(device.change), nameOfDevice(device.gate));
        file.body += '\n' + commentOf(about) + deviceRules(device, subsystems);
        if (const std::string& slot = device.gate.identity.slot; !slot.empty()) {
            file.warnings.push_back(fmt::format("{} has a twin, so its rule needs the address {} too, which a new card "
                                                "or firmware can change",
                                                nameOfDevice(device.gate), slot));
        }
    }
    file.advice = {"It applies at every boot, and whenever such a device appears. To apply it now:",
                   "udevadm control --reload"};
    append(file.advice, mapped(subsystems, triggerCommand));
    file.advice.emplace_back("To undo it, delete the file and reboot.");
    if (!keeping.lasting.idleLimits.empty()) {
        file.advice.emplace_back("udev runs early, so a service that sets an idle limit overrides it. A rule does "
                                 "nothing once its state has another number; the systemd format finds it even then.");
    }
    return file;
}

} // namespace turboscope
