#pragma once

#include "support/test_machines.h"

namespace turboscope {

/// A machine with a device for each knob. Its link, its ASPM policy and its sound card act as the kernel's do.
class DeviceBox : public LinuxBox {
public:
    static inline const std::string reader = "usb-autosuspend:0bda:0129";
    static inline const std::string keyboard = "usb-autosuspend:046d:c31c";
    static inline const std::string sensor = "runtime-pm:8086:7a4c";
    static inline const std::string link = "link-l1:10ec:8125";
    static inline const std::string disk = "sata-link:8086:7a62:3";
    static inline const std::string sataNode = "/sys/class/scsi_host/host5/link_power_management_policy";
    static inline const std::string audioNode = "/sys/module/snd_hda_intel/parameters/power_save";

    DeviceBox() : LinuxBox("acpi-cpufreq") {
        plugUsb("1-4", "0bda", "0129", "ff");
        plugUsb("1-5.2", "046d", "c31c", "03");
        definePci("0000:00:15.0", "8086", "7a4c", "0x0c8000", "intel-lpss");
        defineLink();
        const std::string controller = definePci("0000:00:17.0", "8086", "7a62", "0x010601", "ahci");
        define(controller + "/ata6/host5/uevent", "");
        define("/sys/class/ata_port/ata6/port_no", "3");
        define("/sys/bus/scsi/devices/5:0:0:0/model", "Disk");
        defineWritable(sataNode, "max_performance");
        defineAudio();
    }

    static std::string usbControl(const std::string& address) {
        return "/sys/bus/usb/devices/" + address + "/power/control";
    }
    static std::string codecControl(int codec) {
        return fmt::format("/sys/bus/hdaudio/devices/hdaudioC0D{}/power/control", codec);
    }

    /// It replaces any at that address.
    void plugUsb(const std::string& address, const char* vendor, const char* product, const char* usbClass) {
        const std::string folder = "/sys/bus/usb/devices/" + address;
        define(folder + "/idVendor", vendor);
        define(folder + "/idProduct", product);
        define(folder + "/devnum", std::to_string(++lastUsbNumber_));
        define(folder + "/bNumInterfaces", "1");
        define(folder + ":1.0/bInterfaceClass", usbClass);
        defineWritable(usbControl(address), "on");
    }

    void unplugUsb(const std::string& address) {
        for (const char* file : {"idVendor", "idProduct", "devnum", "power/control"}) {
            define(
                fmt::format("/sys/bus/usb/devices/{}/{}", address, file), [] { return std::nullopt; },
                [](const std::string& /*value*/) { return ENOENT; });
        }
    }

    std::string definePci(const std::string& address, const std::string& vendor, const std::string& product,
                          const char* pciClass, const std::string& driver) {
        std::string folder = "/sys/bus/pci/devices/" + address;
        define(folder + "/vendor", "0x" + vendor);
        define(folder + "/device", "0x" + product);
        define(folder + "/class", pciClass);
        define(folder + "/uevent", "DRIVER=" + driver);
        define(folder + "/power/runtime_status", "active");
        defineWritable(folder + "/power/control", "on");
        return folder;
    }

    [[nodiscard]] bool linkSaves() const { return !linkBarred && (firmwareAllowsL1 || policy == "powersave"); }

    std::string policy = "default";
    bool firmwareAllowsL1 = true;
    bool linkBarred = true;
    bool substateBarred = true;

private:
    void defineLink() {
        define(definePci("0000:00:1c.0", "8086", "7a38", "0x060400", "pcieport") + "/0000:0a:00.0/class", "0x020000");
        const std::string card = definePci("0000:0a:00.0", "10ec", "8125", "0x020000", "r8169");
        define(
            card + "/link/l1_aspm", [this] { return linkSaves() ? "1" : "0"; },
            [this](const std::string& value) {
                linkBarred = value == "0";
                substateBarred = substateBarred || linkBarred;
                return 0;
            });
        define(
            card + "/link/l1_2_aspm", [this] { return linkSaves() && !substateBarred ? "1" : "0"; },
            [this](const std::string& value) {
                substateBarred = value == "0";
                linkBarred = linkBarred && substateBarred;
                return 0;
            });
        const std::string choices = "default performance powersave";
        define(
            "/sys/module/pcie_aspm/parameters/policy",
            [this, choices] { return replaceAll(choices, policy, '[' + policy + ']') + " powersupersave "; },
            [this, choices](const std::string& value) {
                if (!contains(words(choices), value)) {
                    return EINVAL;
                }
                policy = value;
                return 0;
            });
    }

    void defineAudio() {
        definePci("0000:00:1f.3", "8086", "7a50", "0x040300", "snd_hda_intel");
        defineWritable(codecControl(0), "on");
        defineWritable(codecControl(2), "on");
        define(
            audioNode, [this] { return audioTimeoutS_; },
            [this](const std::string& value) {
                audioTimeoutS_ = value;
                defineWritable(codecControl(0), value == "0" ? "on" : "auto");
                defineWritable(codecControl(2), value == "0" ? "on" : "auto");
                return 0;
            });
    }

    int lastUsbNumber_ = 1;
    std::string audioTimeoutS_ = "0";
};

} // namespace turboscope
