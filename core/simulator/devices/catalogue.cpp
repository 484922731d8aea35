#include "simulator/devices/catalogue.h"

namespace turboscope {
namespace {

using SimulatedLink = SimulatedDevice::Link;

constexpr SimulatedLink thriftyLink{.capable = SimulatedLink::all, .byFirmware = SimulatedLink::all};
constexpr const char* usbControllerAddress = "0000:00:14.0";

SimulatedDevice intelPart(const char* address, unsigned product, unsigned pciClass, const char* name,
                          const char* driver) {
    return {.address = address,
            .vendor = 0x8086,
            .product = product,
            .pciClass = pciClass,
            .maker = "Intel Corporation",
            .name = name,
            .driver = driver};
}

SimulatedDevice amdPart(const char* address, unsigned product, unsigned pciClass, const char* name,
                        const char* driver) {
    SimulatedDevice part = intelPart(address, product, pciClass, name, driver);
    part.vendor = 0x1022;
    part.maker = "Advanced Micro Devices, Inc. [AMD]";
    return part;
}

SimulatedDevice autosuspending(SimulatedDevice device) {
    device.mayAutosuspend = true;
    return device;
}

/// It is allowed to suspend, but always has work.
SimulatedDevice keptBusy(SimulatedDevice device) {
    device.mayAutosuspend = device.inUse = true;
    return device;
}

SimulatedDevice below(const SimulatedDevice& parent, SimulatedDevice device) {
    device.parent = parent.address;
    return device;
}

SimulatedDevice holdingAt(int ceiling, SimulatedDevice device) {
    device.ceiling = ceiling;
    return device;
}

SimulatedDevice intelPort(const char* address, unsigned product, const char* name) {
    return keptBusy(intelPart(address, product, 0x060400, name, "pcieport"));
}

SimulatedDevice soundCard(SimulatedDevice device) {
    device.gate = Gate::AudioCodec;
    device.delayS = 3;
    return autosuspending(std::move(device));
}

SimulatedDevice nvmeDrive(const SimulatedDevice& port, const char* address) {
    return {.address = address,
            .parent = port.address,
            .vendor = 0x144D,
            .product = 0xA80A,
            .pciClass = 0x010802,
            .maker = "Samsung Electronics Co Ltd",
            .name = "NVMe SSD Controller PM9A1/PM9A3/980PRO",
            .driver = "nvme",
            .disk = "Samsung SSD 980 PRO 1TB",
            .inUse = true,
            .link = thriftyLink,
            .gate = Gate::NvmeApst};
}

SimulatedDevice sataPort(const SimulatedDevice& controller, int port, const char* disk) {
    return {.bus = SimulatedDevice::Bus::Sata,
            .address = std::to_string(port),
            .parent = controller.address,
            .name = disk,
            .gate = Gate::SataLink};
}

SimulatedDevice usbDevice(const char* address, unsigned vendor, unsigned product, const char* maker, const char* name,
                          std::vector<SimulatedDevice::Interface> interfaces) {
    return {.bus = SimulatedDevice::Bus::Usb,
            .address = address,
            .parent = usbControllerAddress,
            .vendor = vendor,
            .product = product,
            .maker = maker,
            .name = name,
            .driver = "usb",
            .interfaces = std::move(interfaces),
            .gate = Gate::UsbSuspend};
}

SimulatedDevice webcam(const char* address, unsigned vendor, unsigned product, const char* maker, const char* name) {
    return usbDevice(address, vendor, product, maker, name, {{0x0E, "uvcvideo"}, {0x0E, "uvcvideo"}});
}

SimulatedBoard boardOf(std::initializer_list<SimulatedDevice> devices) {
    SimulatedBoard board;
    for (const SimulatedDevice& device : devices) {
        board.add(device);
    }
    return board;
}

} // namespace

SimulatedDevice intelUsbController() {
    return keptBusy(intelPart(usbControllerAddress, 0x7A60, 0x0C0330,
                              "Raptor Lake USB 3.2 Gen 2x2 (20 Gb/s) XHCI Host Controller", "xhci_hcd"));
}

SimulatedDevice intelGpu(const std::string& connector) {
    SimulatedDevice gpu = intelPart("0000:00:02.0", 0xA780, 0x030000, "Raptor Lake-S GT1 [UHD Graphics 770]", "i915");
    gpu.connector = connector;
    return keptBusy(gpu);
}

SimulatedDevice intelChipsetPort() {
    return intelPort("0000:00:1c.0", 0x7A38, "Raptor Lake PCI Express Root Port #1");
}

SimulatedDevice realtekNetworkCard() {
    return {.address = "0000:03:00.0",
            .parent = intelChipsetPort().address,
            .vendor = 0x10EC,
            .product = 0x8125,
            .pciClass = 0x020000,
            .maker = "Realtek Semiconductor Co., Ltd.",
            .name = "RTL8125 2.5GbE Controller",
            .driver = "r8169",
            .networkInterface = "enp3s0",
            .inUse = true,
            .link = {.capable = SimulatedLink::l1, .byFirmware = SimulatedLink::l1, .barred = SimulatedLink::l1},
            .gate = Gate::Link,
            .delayS = 0.5};
}

SimulatedDevice usbCardReader() {
    return usbDevice("1-7", 0x0BDA, 0x0129, "Realtek Semiconductor Corp.", "RTS5129 Card Reader Controller",
                     {{0xFF, "rtsx_usb"}});
}

SimulatedDevice usbKeyboard() {
    return usbDevice("1-2", 0x046D, 0xC31C, "Logitech, Inc.", "Keyboard K120", {{0x03, "usbhid"}, {0x03, "usbhid"}});
}

SimulatedBoard desktopBoard() {
    const SimulatedDevice drivePort = intelPort("0000:00:1a.0", 0x7A48, "Raptor Lake PCI Express Root Port #25");
    const SimulatedDevice sata =
        keptBusy(intelPart("0000:00:17.0", 0x7A62, 0x010601, "Raptor Lake SATA AHCI Controller", "ahci"));
    // Its link saves some power already, so the network card is the only strong suspect.
    SimulatedDevice disk = sataPort(sata, 1, "WDC WD40EFRX-68N");
    disk.sataPolicy = "med_power_with_dipm";
    return boardOf({intelGpu("DP-1"), intelUsbController(), sata, disk, sataPort(sata, 2, ""), drivePort,
                    nvmeDrive(drivePort, "0000:02:00.0"), intelChipsetPort(), holdingAt(2, realtekNetworkCard()),
                    soundCard(intelPart("0000:00:1f.3", 0x7A50, 0x040300,
                                        "Raptor Lake High Definition Audio Controller", "snd_hda_intel")),
                    intelPart("0000:00:1f.4", 0x7A23, 0x0C0500, "Raptor Lake-S PCH SMBus Controller", "i801_smbus"),
                    usbKeyboard(), webcam("1-4", 0x046D, 0x0825, "Logitech, Inc.", "Webcam C270"), usbCardReader()});
}

SimulatedBoard laptopBoard() {
    SimulatedDevice gpu = intelGpu("eDP-1");
    gpu.product = 0xA7A0;
    gpu.name = "Raptor Lake-P [Iris Xe Graphics]";
    SimulatedDevice wifi =
        keptBusy(intelPart("0000:00:14.3", 0x51F1, 0x028000, "Raptor Lake PCH CNVi WiFi", "iwlwifi"));
    wifi.networkInterface = "wlp0s20f3";
    const SimulatedDevice drivePort = intelPort("0000:00:1d.0", 0x51B0, "Alder Lake PCI Express Root Port #9");
    SimulatedBoard board =
        boardOf({gpu, wifi, drivePort, keptBusy(nvmeDrive(drivePort, "0000:02:00.0")),
                 keptBusy(intelPart(usbControllerAddress, 0x51ED, 0x0C0330,
                                    "Alder Lake PCH USB 3.2 xHCI Host Controller", "xhci_hcd")),
                 soundCard(intelPart("0000:00:1f.3", 0x51CA, 0x040300, "Raptor Lake-P/U/H cAVS", "snd_hda_intel")),
                 autosuspending(webcam("1-4", 0x04F2, 0xB6EA, "Chicony Electronics Co., Ltd", "Integrated Camera")),
                 autosuspending(usbCardReader())});
    board.addBattery();
    return board;
}

SimulatedBoard ryzenBoard() {
    const auto port = [](const char* address) {
        return keptBusy(amdPart(address, 0x14DB, 0x060400, "Raphael/Granite Ridge GPP Bridge", "pcieport"));
    };
    const SimulatedDevice gpuPort = port("0000:00:01.1");
    const SimulatedDevice drivePort = port("0000:00:01.2");
    const SimulatedDevice usb =
        keptBusy(amdPart("0000:00:08.3", 0x15B8, 0x0C0330, "Raphael/Granite Ridge USB 2.0 xHCI", "xhci_hcd"));
    const SimulatedDevice gpu{.address = "0000:01:00.0",
                              .parent = gpuPort.address,
                              .vendor = 0x1002,
                              .product = 0x747E,
                              .pciClass = 0x030000,
                              .maker = "Advanced Micro Devices, Inc. [AMD/ATI]",
                              .name = "Navi 32 [Radeon RX 7700 XT / 7800 XT]",
                              .driver = "amdgpu",
                              .connector = "DP-1",
                              .link = thriftyLink};
    return boardOf(
        {gpuPort, keptBusy(gpu), drivePort, nvmeDrive(drivePort, "0000:02:00.0"), usb,
         soundCard(amdPart("0000:00:08.6", 0x15E3, 0x040300, "Family 17h/19h HD Audio Controller", "snd_hda_intel")),
         below(usb, usbKeyboard()), below(usb, webcam("1-4", 0x046D, 0x0825, "Logitech, Inc.", "Webcam C270")),
         below(usb, holdingAt(3, usbCardReader()))});
}

SimulatedBoard serverBoard() {
    const SimulatedDevice drivePort = intelPort("0000:00:0c.0", 0x1BBC, "C740 Series Chipset PCI Express Root Port");
    const SimulatedDevice networkPort = intelPort("0000:00:0d.0", 0x1BBD, "C740 Series Chipset PCI Express Root Port");
    const SimulatedDevice sata =
        keptBusy(intelPart("0000:00:17.0", 0x1BA2, 0x010601, "C740 Series Chipset SATA AHCI Controller", "ahci"));
    SimulatedDevice network =
        below(networkPort, intelPart("0000:03:00.0", 0x1533, 0x020000, "I210 Gigabit Network Connection", "igb"));
    network.networkInterface = "eno1";
    network.inUse = true;
    network.link = {.capable = SimulatedLink::l1, .byFirmware = SimulatedLink::l1};
    return boardOf({drivePort, nvmeDrive(drivePort, "0000:02:00.0"), networkPort, network, sata,
                    sataPort(sata, 1, "ST16000NM001G-2K")});
}

} // namespace turboscope
