#include "knobs/reading/settings_reader.h"
#include "machine/devices/device_names.h"
#include "support/captures.h"
#include "support/made_up_devices.h"
#include "support/watched_os.h"

#include <gmock/gmock.h>

namespace turboscope {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Devices : public testing::Test {
protected:
    DeviceSurvey survey() { return surveyDevices(os, machine); }

    LiveGate knob(const std::string& name) {
        const std::vector<LiveGate> gates = gatesWithKnobs(os, machine);
        const LiveGate* gate = findBy(gates, &DeviceGate::knob, name);
        EXPECT_NE(gate, nullptr) << name;
        return gate != nullptr ? *gate : LiveGate();
    }

    Strings suspects(Gate kind) {
        std::vector<DeviceGate> shut = suspectsOf(survey());
        std::erase_if(shut, [&](const DeviceGate& gate) { return gate.gate != kind; });
        return mapped(shut, [](const DeviceGate& gate) { return gate.device.address; });
    }

    Watched<TableOs> os;
    Machine machine{.identity = {.vendor = Vendor::Intel, .family = 6, .model = 0x97}};
};

TEST_F(Devices, AreNamedRankedAndClassed) {
    defineHomeServer(os);
    const auto line = [](const DeviceGate& gate) {
        return fmt::format("{} {}: {}", trialClassNames.of(gate.trial), gate.knob, nameOfDevice(gate));
    };
    EXPECT_THAT(mapped(suspectsOf(survey()), line),
                ElementsAre("ask link-l1:10ec:8125: the Realtek RTL8125 network card",
                            "ask sata-link:8086:7a62:3: the WDC WD40EFRX-68N SATA port",
                            "ask aspm-powersave: the kernel's ASPM policy",
                            "safe audio-power-save: the sound card 0000:00:1f.3",
                            "safe usb-autosuspend:0bda:0129: the USB2.0-CRW card reader",
                            "print-only usb-autosuspend:0bda:8153: the USB network adapter 1-5",
                            "print-only runtime-pm:8086:7a62: the storage device 0000:00:17.0",
                            "safe runtime-pm:8086:7a50: the sound card 0000:00:1f.3",
                            "print-only runtime-pm:10ec:8125: the Realtek RTL8125 network card"));
    EXPECT_TRUE(survey().complete);
    EXPECT_THAT(survey().unread, IsEmpty());
    EXPECT_EQ(survey().display, (DisplayState{true, false}));
    for (const LiveGate& gate : gatesWithKnobs(os, machine)) {
        EXPECT_TRUE(gate.trial == TrialClass::Safe || !gate.risk.empty()) << gate.knob;
        EXPECT_EQ(gate.trial == TrialClass::PrintOnly, !gate.advice.empty()) << gate.knob;
        EXPECT_THAT(os.text(gate.nodes.at(0).node), HasSubstr(gate.nodes.at(0).found)) << gate.knob;
    }
    EXPECT_THAT(knob("link-l1:10ec:8125").risk, testing::AllOf(HasSubstr("r8169"), HasSubstr("undo")));
}

TEST_F(Devices, AreNotWokenByLooking) {
    defineHomeServer(os);
    survey();
    gatesWithKnobs(os, machine);
    captureDevices(os, machine);
    const std::set<std::string> read = os.log.nodesRead;
    EXPECT_GT(read.size(), 50U);
    for (const std::string& node : read) {
        EXPECT_NE(os.text(node), "wakes") << node;
        EXPECT_THAT(node, Not(HasSubstr("serial")));
    }
    EXPECT_EQ(os.log.writes, 0);
    EXPECT_THAT(os.log.wokenCpus, IsEmpty());
}

TEST_F(Devices, LeaveLinksUncheckedWithoutTheKernelsSwitch) {
    os.define("/sys/module/pcie_aspm/parameters/policy", "default [performance] powersave powersupersave");
    definePciPort(os, "0000:00:1c.0");
    definePciPort(os, "0000:00:1c.1");
    EXPECT_THAT(survey().unread, IsEmpty());
    definePci(os, {"0000:03:00.0", "0x020000", "10ec:8125", "r8169", "0000:00:1c.0"});
    EXPECT_THAT(survey().unread, ElementsAre(HasSubstr("the firmware keeps")));
    EXPECT_THAT(suspects(Gate::Link), IsEmpty());
    EXPECT_THAT(suspects(Gate::LinkPolicy), IsEmpty());

    definePci(os, {"0000:04:00.0",
                   "0x020000",
                   "8086:125c",
                   "igc",
                   "0000:00:1c.1",
                   {{"link/l1_aspm", "1"}, {"link/l1_2_aspm", "0"}}});
    EXPECT_THAT(survey().unread, ElementsAre(HasSubstr("link of the network card 0000:03:00.0")));
    EXPECT_THAT(suspects(Gate::LinkSubstates), ElementsAre("0000:04:00.0"));
    EXPECT_EQ(knob("aspm-powersave").suspicion, Suspicion::Strong);
    EXPECT_EQ(knob("aspm-powersave").nodes.at(0).found, "performance");
    os.define("/sys/module/pcie_aspm/parameters/policy", "default performance powersave [powersupersave]");
    EXPECT_TRUE(knob("aspm-powersave").saving);
}

TEST_F(Devices, ShareALinkAndAreToldFromTheirTwins) {
    definePciPort(os, "0000:00:01.0");
    for (const auto& [address, state] : {std::pair("0000:01:00.0", "up"), {"0000:01:00.1", "down"}}) {
        definePci(os, {address,
                       "0x020000",
                       "8086:1572",
                       "i40e",
                       "0000:00:01.0",
                       {{"link/l1_aspm", "0"}, {"net/eth/operstate", state}}});
    }
    EXPECT_THAT(suspects(Gate::Link), ElementsAre("0000:01:00.0"));
    EXPECT_EQ(knob("runtime-pm:8086:1572:0000:01:00.0").trial, TrialClass::PrintOnly);
    EXPECT_EQ(knob("runtime-pm:8086:1572:0000:01:00.1").trial, TrialClass::Ask);
    EXPECT_THAT(suspects(Gate::CpuSlot), ElementsAre("0000:01:00.0"));
    machine.identity.model = 0x55;
    EXPECT_THAT(suspects(Gate::CpuSlot), IsEmpty());
}

TEST_F(Devices, IncludeAGraphicsCardOnlyWithoutADisplayOrADriver) {
    definePciPort(os, "0000:00:01.0");
    definePci(os, {"0000:01:00.0", "0x030000", "10de:2504", "", "0000:00:01.0"});
    definePci(os, {"0000:01:00.1", "0x040300", "10de:228e", "", "0000:00:01.0"});
    definePci(os, {"0000:09:00.0", "0x030000", "1a03:2000", ""});
    EXPECT_THAT(suspects(Gate::NoDriver), ElementsAre("0000:01:00.0"));
    EXPECT_THAT(suspects(Gate::CpuSlot), ElementsAre("0000:01:00.0"));
    EXPECT_EQ(survey().display, (DisplayState{std::nullopt, false}));

    definePci(os, {"0000:01:00.0", "0x030000", "10de:2504", "nouveau", "0000:00:01.0", {{"drm/card1/dev", ""}}});
    defineConnector(os, "card1-HDMI-A-1", "On");
    EXPECT_THAT(suspects(Gate::NoDriver), IsEmpty());
    EXPECT_EQ(survey().display, (DisplayState{true, true}));
    defineConnector(os, "card1-HDMI-A-1", "Off");
    EXPECT_EQ(survey().display, (DisplayState{false, false}));
    EXPECT_THAT(suspects(Gate::CpuSlot), IsEmpty());
}

TEST_F(Devices, TakeTheBootCardOfNvidiasOwnDriverToDriveADisplay) {
    for (const std::string driver : {"nvidia", "vfio-pci"}) {
        definePci(os, {"0000:01:00.0", "0x030000", "10de:2504", driver, "", {{"boot_vga", "1"}}});
        EXPECT_EQ(survey().display.onDiscreteGpu, driver == "nvidia");
    }
}

TEST_F(Devices, OnPciAreSafeOnlyOutsideTheRiskyKinds) {
    const auto classOf = [&](const char* code, const char* driver) {
        definePci(os, {"0000:00:10.0", code, "1234:5678", driver});
        return knob("runtime-pm:1234:5678").trial;
    };
    EXPECT_EQ(classOf("0x0c0500", "i801_smbus"), TrialClass::Safe);
    EXPECT_EQ(classOf("0xff0000", "rtsx_pci"), TrialClass::Safe);
    EXPECT_EQ(classOf("0x020000", ""), TrialClass::Ask);
    for (const auto& [code, driver] : {std::pair("0x010601", "ahci"),
                                       {"0x030000", "ast"},
                                       {"0x0c0330", "xhci_hcd"},
                                       {"0x078000", "mei_me"},
                                       {"0x020000", "igb"},
                                       {"0x040300", "vfio-pci"},
                                       {"", ""}}) {
        EXPECT_EQ(classOf(code, driver), TrialClass::PrintOnly) << code;
    }
}

TEST_F(Devices, OnUsbAreSafeOnlyIfEveryInterfaceIs) {
    int count = 0;
    const auto classOf = [&](const std::vector<Strings>& interfaces) {
        ++count;
        defineUsb(os, fmt::format("1-{}", count), fmt::format("1234:{:04}", count), interfaces);
        return knob(fmt::format("usb-autosuspend:1234:{:04}", count)).trial;
    };
    EXPECT_EQ(classOf({{"0e", "uvcvideo", "input"}, {"0e", "uvcvideo"}}), TrialClass::Safe);
    EXPECT_EQ(classOf({{"e0", "btusb"}}), TrialClass::Safe);
    for (const Strings& risky : std::vector<Strings>{{"01", "snd-usb-audio"},
                                                     {"03", "usbhid"},
                                                     {"07", ""},
                                                     {"08", "uas"},
                                                     {"02", "cdc_acm"},
                                                     {"ff", "ftdi_sio", "ttyUSB0"},
                                                     {"e0", "rndis_host", "net"},
                                                     {"ff", "xpad", "input"},
                                                     {"", ""}}) {
        EXPECT_EQ(classOf({{"0e", "uvcvideo"}, risky}), TrialClass::PrintOnly) << risky[1];
    }
    EXPECT_EQ(classOf({}), TrialClass::PrintOnly);
    os.define("/sys/bus/usb/devices/1-1/bNumInterfaces", "3");
    EXPECT_EQ(knob("usb-autosuspend:1234:0001").trial, TrialClass::PrintOnly);
}

TEST_F(Devices, OnUsbShareAGateWithTheirLike) {
    defineUsb(os, "1-1", "1234:5678", {{"ff", ""}}, "auto");
    EXPECT_TRUE(knob("usb-autosuspend:1234:5678").saving);
    defineUsb(os, "1-1.2", "1234:5678", {{"08", "uas"}});
    const LiveGate gate = knob("usb-autosuspend:1234:5678");
    EXPECT_THAT(suspects(Gate::UsbSuspend), ElementsAre("1-1.2"));
    EXPECT_EQ(gate.trial, TrialClass::PrintOnly);
    EXPECT_THAT(gate.risk, HasSubstr("lose writes"));
    EXPECT_THAT(mapped(gate.nodes, &GateNode::found), ElementsAre("auto", "on"));
    os.define("/sys/bus/usb/devices/1-1/power/autosuspend_delay_ms", "-1000");
    EXPECT_THAT(suspects(Gate::UsbSuspend), ElementsAre("1-1", "1-1.2"));
}

TEST_F(Devices, OnSataAreTriedOnlyWhereTheSettingCanBeWrittenBack) {
    defineSataPort(os, 1, 2, "keep_firmware_settings", "A");
    defineSataPort(os, 10, 3, "max_performance", "B");
    defineSataPort(os, 3, 4, "min_power", "C");
    defineSataPort(os, 4, 5, "max_performance", "D");
    os.define("/sys/class/scsi_host/host4/link_power_management_supported", "0");
    EXPECT_THAT(suspects(Gate::SataLink), testing::UnorderedElementsAre("host1", "host10", "host4"));
    EXPECT_EQ(knob("sata-link:8086:7a62:2").trial, TrialClass::PrintOnly);
    EXPECT_EQ(knob("sata-link:8086:7a62:2").device.name, "A");
    EXPECT_THAT(knob("sata-link:8086:7a62:2").risk, HasSubstr("cannot be written back"));
    EXPECT_EQ(knob("sata-link:8086:7a62:3").trial, TrialClass::Ask);
    EXPECT_THAT(knob("sata-link:8086:7a62:3").risk, HasSubstr("undo"));
    EXPECT_THAT(mapped(gatesWithKnobs(os, machine), &DeviceGate::knob), Not(Contains("sata-link:8086:7a62:5")));
}

TEST_F(Devices, IncludeAnNvmeDriveOnlyWithApstOff) {
    defineHomeServer(os);
    EXPECT_THAT(suspects(Gate::NvmeApst), IsEmpty());
    os.define("/sys/class/nvme/nvme0/power/pm_qos_latency_tolerance_us", "0");
    EXPECT_THAT(suspects(Gate::NvmeApst), ElementsAre("0000:01:00.0"));
    os.define("/sys/class/nvme/nvme0/power/pm_qos_latency_tolerance_us", "");
    EXPECT_THAT(survey().unread,
                ElementsAre(HasSubstr("the Samsung SSD 980 PRO 1TB NVMe drive, which offers no APST")));
}

TEST_F(Devices, AreNotRuledOutWhereNoneAreListed) {
    EXPECT_FALSE(survey().complete);
    EXPECT_THAT(survey().unread, Not(IsEmpty()));
    EXPECT_EQ(survey().display, DisplayState());
    EXPECT_FALSE(known(readGpuSleepS(os)));
}

TEST_F(Devices, ShowTheCableAndTheGpusSleep) {
    definePci(os, {"0000:00:1f.6", "0x020000", "8086:15fb", "e1000e", "", {{"net/eno1/operstate", "up"}}});
    EXPECT_TRUE(survey().builtInEthernetInUse);

    definePci(os, {"0000:00:02.0", "0x030000", "8086:64a0", "xe", "", {{"drm/card1/dev", ""}}});
    os.define("/sys/class/drm/card1/device/tile0/gt0/gtidle/idle_residency_ms", "2500");
    EXPECT_DOUBLE_EQ(readGpuSleepS(os), 2.5);
    os.define(madeUpPciFolder("0000:00:02.0") + "/power/runtime_status", "suspended");
    os.log = {};
    EXPECT_FALSE(known(readGpuSleepS(os)));
    EXPECT_THAT(os.log.nodesRead, ElementsAre(HasSubstr("runtime_status")));
}

TEST_F(Devices, OnFreeBsdComeWithAdviceAndNoKnobs) {
    machine.platform = Platform::FreeBsd;
    for (const auto& [name, text] : {std::pair("hw.pci.do_power_nodriver", "0"),
                                     {"dev.re.0.%desc", "RealTek 8168/8111"},
                                     {"kern.disks", "nda0"},
                                     {"dev.ahci.0.%desc", "AHCI SATA controller"}}) {
        os.define(name, text);
    }
    EXPECT_THAT(mapped(suspectsOf(survey()), nameOfDevice),
                ElementsAre("the Realtek re0 network card", "the unclaimed PCI device"));
    os.define("kern.disks", "nda0 ada0");
    os.define("hw.pci.do_power_nodriver", "3");
    EXPECT_THAT(mapped(suspectsOf(survey()), &DeviceGate::advice),
                ElementsAre(HasSubstr("re(4)"), HasSubstr("pm_level")));
    EXPECT_THAT(gatesWithKnobs(os, machine), IsEmpty());
    EXPECT_THAT(survey().unread, Contains(HasSubstr("pciconf -lc")));
    EXPECT_FALSE(survey().complete);
}

TEST(DeviceCapture, GivesTheSameSurveyAndNothingPrivate) {
    Simulator os("hybrid", Simulator::Clock::Fake);
    const Machine machine = *Sampler(os, {}).machine();
    TableOs devices;
    defineHomeServer(devices);
    devices.define("/sys/bus/usb/devices/1-5/product", "two\nmsr 0 0xe2 lines\x1b[31m");
    const std::string listing = captureDevices(devices, machine);
    EXPECT_THAT(listing, Not(HasSubstr("SECRET")));

    std::string capture = writeCapture(os, machine);
    for (const std::string_view line : words(listing, "\n")) {
        capture += fmt::format("{}:{}\n", capturedDevicesNode, line);
    }
    const auto replayed = openCaptureText(capture);
    const DevicesPtr survey = readSettings(*replayed, machine).devices;
    ASSERT_NE(survey, nullptr);
    EXPECT_EQ(*survey, surveyDevices(devices, machine));
    EXPECT_EQ(captureDevices(*replayed, machine), listing);
}

TEST(DeviceCapture, HoldsTheDevicesOfEachDemo) {
    for (const char* model : {"desktop", "laptop", "x3d"}) {
        Simulator os(model, Simulator::Clock::Fake);
        const Machine machine = *Sampler(os, {}).machine();
        const DevicesPtr survey = readSettings(*openCaptureText(writeCapture(os, machine)), machine).devices;
        ASSERT_NE(survey, nullptr) << model;
        EXPECT_THAT(survey->gates, Not(IsEmpty())) << model;
        EXPECT_EQ(*survey, surveyDevices(os, machine)) << model;
        EXPECT_EQ(readSettings(os, machine).devices, nullptr);
    }
}

TEST(DeviceNames, SayOnlyOnceWhatADeviceIs) {
    EXPECT_EQ(nameOfDevice({.device = {Role::Input, "Logitech Keyboard K120"}}), "the Logitech Keyboard K120");
    EXPECT_EQ(nameOfDevice({.device = {Role::Camera, "Webcam C270"}}), "the Webcam C270");
    EXPECT_EQ(nameOfDevice({.device = {Role::Input, "Wacom Intuos"}}), "the Wacom Intuos input device");
}

TEST(DeviceNames, AreThoseThatPeopleUse) {
    const char* intel = "Intel Corporation";
    EXPECT_EQ(shortPciName(intel, "Ethernet Controller I226-V", Role::Network), "Intel I226-V");
    EXPECT_EQ(shortPciName(intel, "Ethernet Controller X710 for 10GbE SFP+", Role::Network), "Intel X710");
    EXPECT_EQ(shortPciName(intel, "Alder Lake-S HD Audio Controller", Role::Audio), "Intel Alder Lake-S HD Audio");
    EXPECT_EQ(shortPciName(intel, "82801IR/IO/IH SATA Controller [AHCI mode]", Role::Storage), "Intel 82801IR/IO/IH");
    EXPECT_EQ(shortPciName(intel, "82801I (ICH9 Family) SMBus Controller", Role::Other),
              "Intel 82801I (ICH9 Family) SMBus");
    EXPECT_EQ(shortPciName("NVIDIA Corporation", "GA106 [GeForce RTX 3060]", Role::Graphics),
              "NVIDIA GeForce RTX 3060");
    EXPECT_EQ(shortPciName("Advanced Micro Devices, Inc. [AMD/ATI]", "Raphael", Role::Graphics), "AMD Raphael");
    EXPECT_EQ(shortPciName("ASMedia Technology Inc.", "", Role::Storage), "ASMedia");
    EXPECT_EQ(shortPciName("", "", Role::Other), "");
    EXPECT_EQ(shortUsbName("Logitech, Inc.", "USB  Receiver"), "Logitech USB Receiver");
    EXPECT_EQ(shortUsbName("QEMU", "QEMU USB Keyboard"), "QEMU USB Keyboard");
}

} // namespace
} // namespace turboscope
