#include "simulator/devices/board_files.h"

#include "base/lists.h"
#include "simulator/node_text.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

/// Takes one of the choices, and refuses all else.
TableOs::Setter storeChoice(std::string& setting, Strings choices) {
    return [&setting, choices = std::move(choices)](const std::string& written) {
        if (!contains(choices, trim(written))) {
            return EINVAL;
        }
        setting = trim(written);
        return 0;
    };
}

class BoardFileMaker {
public:
    BoardFileMaker(SimulatedBoard& board, const double& timeS) : board_(board), timeS_(timeS) {}

    LinkedFiles make() && {
        for (SimulatedDevice& device : board_.devices()) {
            switch (device.bus) {
            case SimulatedDevice::Bus::Pci: addPci(device); break;
            case SimulatedDevice::Bus::Usb: addUsb(device); break;
            case SimulatedDevice::Bus::Sata: addSataPort(device); break;
            }
        }
        if (!board_.devices().empty()) {
            addAspmPolicy();
        }
        if (board_.hasBattery()) {
            addPowerSupplies();
        }
        return std::move(files_);
    }

private:
    /// Below the folders of all its ports.
    [[nodiscard]] std::string pciFolder(const std::string& address) const {
        const auto devices = board_.devices();
        std::string path;
        for (const SimulatedDevice* device = findBy(devices, &SimulatedDevice::address, address); device != nullptr;
             device = findBy(devices, &SimulatedDevice::address, device->parent)) {
            path.insert(0, '/' + device->address);
        }
        return "/sys/devices/pci0000:00" + path;
    }

    /// Lists a folder under its own name in one of /sys/class or /sys/bus.
    void listIn(const std::string& index, const std::string& folder) {
        files_.link(index + folder.substr(folder.rfind('/')), folder);
    }

    void addRuntimePm(const std::string& folder, SimulatedDevice& device) {
        files_.add(
            folder + "/power/control", [&device] { return device.mayAutosuspend ? "auto" : "on"; },
            [&device](const std::string& written) {
                if (trim(written) != "auto" && trim(written) != "on") {
                    return EINVAL;
                }
                device.mayAutosuspend = trim(written) == "auto";
                return 0;
            });
        files_.add(folder + "/power/runtime_status",
                   [&device, &timeS = timeS_] { return timeS >= device.suspendsAtS ? "suspended" : "active"; });
    }

    void addUdevNames(const std::string& id, const SimulatedDevice& device) {
        files_.add("/run/udev/data/" + id, fmt::format("E:ID_VENDOR_FROM_DATABASE={}\nE:ID_MODEL_FROM_DATABASE={}\n",
                                                       device.maker, device.name));
    }

    /// As aspm_attr_store_common() in Linux's drivers/pci/pcie/aspm.c: a write only lifts or sets a bar.
    void addLink(const std::string& folder, SimulatedDevice::Link& link) {
        using Link = SimulatedDevice::Link;
        for (const auto& [name, bit] : {std::pair("l1", Link::l1), {"l1_1", Link::l11}, {"l1_2", Link::l12}}) {
            if ((link.capable & bit) == 0) {
                continue;
            }
            files_.add(
                fmt::format("{}/link/{}_aspm", folder, name),
                [&link, &board = board_, state = bit] { return (board.enabledStates(link) & state) != 0 ? "1" : "0"; },
                [&link, state = bit](const std::string& written) {
                    if (trim(written) == "1") {
                        link.barred &= ~(state | Link::l1);
                    } else if (trim(written) == "0") {
                        link.barred |= state == Link::l1 ? Link::all : state;
                    } else {
                        return EINVAL;
                    }
                    return 0;
                });
        }
    }

    void addAspmPolicy() {
        const Strings policies{"default", "performance", "powersave", "powersupersave"};
        files_.add(
            "/sys/module/pcie_aspm/parameters/policy",
            [policies, &board = board_] {
                std::string text;
                for (const std::string& policy : policies) {
                    text += policy == board.aspmPolicy ? '[' + policy + "] " : policy + ' ';
                }
                return text;
            },
            storeChoice(board_.aspmPolicy, policies));
    }

    void addAudioModule() {
        files_.add(
            "/sys/module/snd_hda_intel/parameters/power_save",
            [&board = board_] { return std::to_string(board.audioPowerSaveS); },
            [&board = board_](const std::string& written) {
                const auto seconds = parseUnsigned(trim(written));
                board.audioPowerSaveS = static_cast<unsigned>(seconds.value_or(board.audioPowerSaveS));
                return seconds ? 0 : EINVAL;
            });
    }

    void addGpu(const std::string& folder, const SimulatedDevice& device) {
        const std::string name = fmt::format("card{}", gpus_++);
        const std::string card = folder + "/drm/" + name;
        listIn("/sys/class/drm", card);
        files_.link(card + "/device", folder);
        files_.add(folder + "/boot_vga", device.connector.empty() ? "0" : "1");
        if (device.driver == "i915") {
            files_.add(card + "/gt/gt0/rc6_residency_ms",
                       [&board = board_] { return wholeText(1e3 * board.gpuSleepS); });
        }
        if (!device.connector.empty()) {
            const std::string connector = fmt::format("{}/{}-{}", card, name, device.connector);
            listIn("/sys/class/drm", connector);
            files_.add(connector + "/status", "connected");
            files_.add(connector + "/enabled", "enabled");
            files_.add(connector + "/dpms", [&board = board_] { return board.displayOn ? "On" : "Off"; });
        }
    }

    void addNvme(const std::string& folder, SimulatedDevice& device) {
        const std::string drive = fmt::format("{}/nvme/nvme{}", folder, nvmeDrives_++);
        listIn("/sys/class/nvme", drive);
        files_.link(drive + "/device", folder);
        files_.add(drive + "/model", device.disk);
        files_.add(
            drive + "/power/pm_qos_latency_tolerance_us", [&device] { return device.apstToleranceUs; },
            [&device](const std::string& written) {
                if (!parseUnsigned(trim(written))) {
                    return EINVAL;
                }
                device.apstToleranceUs = trim(written);
                return 0;
            });
    }

    void addPci(SimulatedDevice& device) {
        const std::string folder = pciFolder(device.address);
        listIn("/sys/bus/pci/devices", folder);
        files_.add(folder + "/class", fmt::format("{:#08x}", device.pciClass));
        files_.add(folder + "/vendor", fmt::format("{:#06x}", device.vendor));
        files_.add(folder + "/device", fmt::format("{:#06x}", device.product));
        files_.add(folder + "/uevent", fmt::format("{}PCI_CLASS={:X}\nPCI_ID={:04X}:{:04X}\nPCI_SLOT_NAME={}\n",
                                                   device.driver.empty() ? "" : "DRIVER=" + device.driver + '\n',
                                                   device.pciClass, device.vendor, device.product, device.address));
        addUdevNames("+pci:" + device.address, device);
        addRuntimePm(folder, device);
        addLink(folder, device.link);
        if (!device.networkInterface.empty()) {
            const std::string interface = folder + "/net/" + device.networkInterface;
            listIn("/sys/class/net", interface);
            files_.add(interface + "/operstate", device.inUse ? "up" : "down");
        }
        if (device.isGpu() && !device.driver.empty()) {
            addGpu(folder, device);
        } else if (device.driver == "nvme") {
            addNvme(folder, device);
        } else if (device.driver == "snd_hda_intel") {
            addAudioModule();
        }
    }

    void addUsb(SimulatedDevice& device) {
        const std::string folder = pciFolder(device.parent) + "/usb1/" + device.address;
        const int number = 2 + usbDevices_++;
        listIn("/sys/bus/usb/devices", folder);
        files_.add(folder + "/idVendor", fmt::format("{:04x}", device.vendor));
        files_.add(folder + "/idProduct", fmt::format("{:04x}", device.product));
        files_.add(folder + "/manufacturer", device.maker);
        files_.add(folder + "/product", device.name);
        files_.add(folder + "/bDeviceClass", "00");
        files_.add(folder + "/bNumInterfaces", fmt::format("{:2}", device.interfaces.size()));
        files_.add(folder + "/dev", fmt::format("189:{}", number - 1));
        files_.add(folder + "/power/autosuspend_delay_ms", wholeText(1000 * device.delayS));
        addUdevNames(fmt::format("c189:{}", number - 1), device);
        addRuntimePm(folder, device);
        for (std::size_t i = 0; i < device.interfaces.size(); ++i) {
            const std::string interface = fmt::format("{}/{}:1.{}", folder, device.address, i);
            listIn("/sys/bus/usb/devices", interface);
            files_.add(interface + "/bInterfaceClass", fmt::format("{:02x}", device.interfaces[i].usbClass));
            files_.add(interface + "/uevent",
                       fmt::format("DEVTYPE=usb_interface\nDRIVER={}\n", device.interfaces[i].driver));
        }
    }

    void addSataPort(SimulatedDevice& device) {
        const int host = sataPorts_++;
        const std::string folder = fmt::format("{}/ata{}", pciFolder(device.parent), host + 1);
        const std::string port = fmt::format("{}/ata_port/ata{}", folder, host + 1);
        const std::string scsiHost = fmt::format("{0}/host{1}/scsi_host/host{1}", folder, host);
        listIn("/sys/class/ata_port", port);
        listIn("/sys/class/scsi_host", scsiHost);
        files_.add(port + "/port_no", device.address);
        files_.add(scsiHost + "/proc_name", "ahci");
        // The kernel shows keep_firmware_settings, but does not take it.
        files_.add(
            scsiHost + "/link_power_management_policy", [&device] { return device.sataPolicy; },
            storeChoice(device.sataPolicy, {"max_performance", "medium_power", "med_power_with_dipm",
                                            "min_power_with_partial", "min_power"}));
        if (!device.name.empty()) {
            const std::string disk = fmt::format("{0}/host{1}/target{1}:0:0/{1}:0:0:0", folder, host);
            listIn("/sys/bus/scsi/devices", disk);
            files_.add(disk + "/model", device.name);
        }
    }

    void addPowerSupplies() {
        const std::string mains = "/sys/class/power_supply/AC/";
        const std::string battery = "/sys/class/power_supply/BAT0/";
        const std::string port = "/sys/class/power_supply/ucsi-source-psy-USBC000:001/";
        constexpr double chargerV = 20;
        const SimulatedBoard& board = board_;
        files_.add(port + "type", "USB");
        files_.add(port + "online", [&board] { return board.onBattery ? "0" : "1"; });
        files_.add(port + "voltage_now", [&board] { return wholeText(board.onBattery ? 0 : 1e6 * chargerV); });
        files_.add(port + "current_now",
                   [&board] { return wholeText(board.onBattery ? 0 : 1e6 * board.chargerW / chargerV); });
        files_.add(mains + "type", "Mains");
        files_.add(mains + "online", [&board] { return board.onBattery ? "0" : "1"; });
        files_.add(battery + "type", "Battery");
        files_.add(battery + "present", "1");
        files_.add(battery + "status", [&board] {
            if (board.onBattery || board.batteryW() > 0) {
                return "Discharging";
            }
            return board.batteryW() < 0 ? "Charging" : "Not charging";
        });
        files_.add(battery + "power_now", [&board] { return wholeText(1e6 * std::abs(board.batteryW())); });
        files_.add(battery + "energy_now", [&board] { return wholeText(1e6 * board.storedWh); });
        files_.add(battery + "energy_full", wholeText(1e6 * SimulatedBoard::batteryWh));
    }

    SimulatedBoard& board_;
    const double& timeS_;
    LinkedFiles files_;
    // The kernel numbers each kind as it finds them.
    int gpus_ = 0;
    int nvmeDrives_ = 0;
    int usbDevices_ = 0;
    int sataPorts_ = 0;
};

} // namespace

bool mayBeOfBoard(std::string_view path) {
    constexpr std::array<std::string_view, 12> folders{
        "/sys/bus/pci",   "/sys/bus/usb",        "/sys/bus/scsi",        "/sys/devices/pci",
        "/sys/class/drm", "/sys/class/ata_port", "/sys/class/scsi_host", "/sys/class/power_supply",
        "/sys/class/net", "/sys/class/nvme",     "/sys/module",          "/run/udev"};
    return std::ranges::any_of(folders, [&](std::string_view folder) { return path.starts_with(folder); });
}

LinkedFiles filesOfBoard(SimulatedBoard& board, const double& timeS) {
    return BoardFileMaker(board, timeS).make();
}

} // namespace turboscope
