#pragma once

#include "machine/devices/survey.h"
#include "os/table_os.h"

#include <fmt/format.h>

// The files of made-up devices, as Linux shows them.
namespace turboscope {

struct MadeUpPci {
    std::string address;
    std::string classCode;
    std::string numbers; ///< "10ec:8125"
    std::string driver;
    std::string parent;
    std::map<std::string, std::string> files;
};

inline std::string madeUpPciFolder(const std::string& address) {
    return "/sys/bus/pci/devices/" + address;
}

inline void definePci(TableOs& os, MadeUpPci device) {
    device.files.insert({{"class", device.classCode},
                         {"vendor", "0x" + device.numbers.substr(0, 4)},
                         {"device", "0x" + device.numbers.substr(5)},
                         {"uevent", (device.driver.empty() ? "" : "DRIVER=" + device.driver) + "\nPCI_CLASS=0\n"},
                         {"power/control", "on"},
                         {"power/runtime_status", "active"},
                         {"config", "wakes"},
                         {"current_link_speed", "wakes"},
                         {"hwmon/hwmon1/temp1_input", "wakes"}});
    for (const auto& [name, text] : device.files) {
        os.define(fmt::format("{}/{}", madeUpPciFolder(device.address), name), text + '\n');
    }
    if (!device.parent.empty()) {
        os.define(fmt::format("{}/{}/class", madeUpPciFolder(device.parent), device.address), device.classCode);
    }
}

inline void definePciPort(TableOs& os, const std::string& address) {
    definePci(os, {address, "0x060400", "8086:7a38", "pcieport", "", {{"power/control", "auto"}}});
}

/// Each interface is its class, its driver, and perhaps the folder that the driver makes.
inline void defineUsb(TableOs& os, const std::string& address, const std::string& numbers,
                      const std::vector<Strings>& interfaces, const std::string& control = "on") {
    const std::string folder = "/sys/bus/usb/devices/" + address;
    os.define(folder + "/idVendor", numbers.substr(0, 4));
    os.define(folder + "/idProduct", numbers.substr(5));
    os.define(folder + "/serial", "SECRET123");
    os.define(folder + "/bNumInterfaces", fmt::format("{:2}\n", interfaces.size()));
    os.defineWritable(folder + "/power/control", control);
    for (std::size_t i = 0; i < interfaces.size(); ++i) {
        const Strings& part = interfaces[i];
        os.define(fmt::format("{}:1.{}/bInterfaceClass", folder, i), part[0]);
        os.define(fmt::format("{}:1.{}/uevent", folder, i), "DEVTYPE=usb_interface\nDRIVER=" + part[1]);
        if (part.size() > 2) {
            os.define(fmt::format("{}:1.{}/{}/uevent", folder, i, part[2]), "");
        }
    }
}

/// Port `port` of the controller at 0000:00:17.0 is the SCSI host `host`. An empty `disk` leaves the port empty.
inline void defineSataPort(TableOs& os, int host, int port, const std::string& policy, const std::string& disk) {
    definePci(os, {"0000:00:17.0", "0x010601", "8086:7a62", "ahci"});
    os.define(fmt::format("{}/ata{}/host{}/uevent", madeUpPciFolder("0000:00:17.0"), host + 1, host), "");
    os.define(fmt::format("/sys/class/ata_port/ata{}/port_no", host + 1), std::to_string(port));
    os.define(fmt::format("/sys/class/scsi_host/host{}/link_power_management_policy", host), policy);
    if (!disk.empty()) {
        os.define(fmt::format("/sys/bus/scsi/devices/{}:0:0:0/model", host), disk);
        os.define(fmt::format("/sys/bus/scsi/devices/{}:0:0:0/hwmon/hwmon2/temp1_input", host), "wakes");
    }
}

inline void defineConnector(TableOs& os, const std::string& name, const std::string& dpms) {
    os.define("/sys/class/drm/" + name + "/status", "connected");
    os.define("/sys/class/drm/" + name + "/enabled", "enabled");
    os.defineWritable("/sys/class/drm/" + name + "/dpms", dpms);
    os.define("/sys/class/drm/" + name + "/edid", "wakes");
}

/// One device of each kind. Every file that would wake a device reads "wakes", and each private text has "SECRET".
inline void defineHomeServer(TableOs& os) {
    definePci(os, {"0000:00:00.0", "0x060000", "8086:4648", ""});
    definePci(
        os,
        {"0000:00:02.0", "0x030000", "8086:4692", "i915", "", {{"drm/card0/dev", "226:0"}, {"power/control", "auto"}}});
    os.define("/sys/class/drm/card0/gt/gt0/rc6_residency_ms", "wakes");
    defineConnector(os, "card0-DP-1", "On");
    definePciPort(os, "0000:00:1c.0");
    definePci(os, {"0000:03:00.0",
                   "0x020000",
                   "10ec:8125",
                   "r8169",
                   "0000:00:1c.0",
                   {{"link/l1_aspm", "0"}, {"net/enxSECRET/operstate", "up"}, {"net/enxSECRET/speed", "wakes"}}});
    os.define("/run/udev/data/+pci:0000:03:00.0", "I:1\nE:ID_VENDOR_FROM_DATABASE=Realtek Semiconductor Co., Ltd.\n"
                                                  "E:ID_MODEL_FROM_DATABASE=RTL8125 2.5GbE Controller\nE:X=SECRET\n");
    os.define("/sys/module/pcie_aspm/parameters/policy", "[default] performance powersave powersupersave\n");
    definePciPort(os, "0000:00:06.0");
    definePci(os, {"0000:01:00.0",
                   "0x010802",
                   "144d:a80a",
                   "nvme",
                   "0000:00:06.0",
                   {{"link/l1_aspm", "1"}, {"link/l1_2_aspm", "1"}, {"nvme/nvme0/serial", "SECRET"}}});
    os.define("/sys/class/nvme/nvme0/model", "Samsung SSD 980 PRO 1TB     \n");
    os.define("/sys/class/nvme/nvme0/power/pm_qos_latency_tolerance_us", "100000");
    defineSataPort(os, 0, 1, "max_performance", "");
    defineSataPort(os, 2, 3, "max_performance", "WDC WD40EFRX-68N");
    definePci(os, {"0000:00:1f.3", "0x040300", "8086:7a50", "snd_hda_intel"});
    os.define("/sys/module/snd_hda_intel/parameters/power_save", "0");
    defineUsb(os, "usb1", "1d6b:0002", {});
    defineUsb(os, "1-4", "0bda:0129", {{"ff", "rtsx_usb"}});
    os.define("/sys/bus/usb/devices/1-4/manufacturer", "Generic");
    os.define("/sys/bus/usb/devices/1-4/product", "USB2.0-CRW");
    defineUsb(os, "1-5", "0bda:8153", {{"ff", "r8152", "net/enxSECRET"}});
    os.define("/sys/class/power_supply/hid-SECRET-battery/scope", "Device");
    os.define("/sys/class/power_supply/hid-SECRET-battery/type", "Battery");
    os.define("/sys/class/power_supply/hid-SECRET-battery/status", "wakes");
}

} // namespace turboscope
