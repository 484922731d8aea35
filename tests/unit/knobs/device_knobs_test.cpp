#include "device_box.h"
#include "helper/node_table.h"

namespace turboscope {
namespace {

class DeviceKnobs : public testing::Test, protected Rig<DeviceBox> {
protected:
    std::string refusalOf(const std::string& change) {
        return errorOf([&] { set(change); });
    }
    std::string valueOf(const std::string& knob) {
        const std::vector<Knob> knobs = knobsOf(os);
        return findKnob(knobs, knob)->value;
    }
};

TEST_F(DeviceKnobs, EachIsSetAndPutBack) {
    const std::string pci = "/sys/bus/pci/devices/";
    for (const auto& [knob, node, on, off] : std::vector<std::array<std::string, 4>>{
             {DeviceBox::reader, DeviceBox::usbControl("1-4"), "auto", "on"},
             {DeviceBox::sensor, pci + "0000:00:15.0/power/control", "auto", "on"},
             {DeviceBox::link, pci + "0000:0a:00.0/link/l1_aspm", "1", "0"},
             {DeviceBox::disk, DeviceBox::sataNode, "med_power_with_dipm", "max_performance"},
             {"audio-power-save", DeviceBox::audioNode, "1", "0"},
             {"aspm-powersave", "/sys/module/pcie_aspm/parameters/policy", "powersave", "default"}}) {
        SCOPED_TRACE(knob);
        EXPECT_THAT(set(knob + "=off"), IsEmpty());
        EXPECT_THAT(set(knob + "=on"), ElementsAre(fmt::format("{}={}", node, on)));
        EXPECT_EQ(valueOf(knob), "on");
        EXPECT_EQ(changer.changes().at(0).overwritten, "");
        EXPECT_THAT(revert(knob), ElementsAre(fmt::format("{}={}", node, off)));
        EXPECT_THAT(journal.load(), IsEmpty());

        os.write(node, on);
        EXPECT_THAT(set(knob + "=off"), ElementsAre(fmt::format("{}={}", node, off)));
        revert();
        EXPECT_EQ(valueOf(knob), "on");
        os.write(node, off);
    }
}

TEST_F(DeviceKnobs, TheyComeLastWithTheirGatesAndStayOutOfTheUsualLists) {
    const std::vector<Knob> knobs = knobsOf(os);
    EXPECT_TRUE(std::ranges::is_partitioned(knobs, [](const Knob& knob) { return !knob.gate; }));
    const Knob& link = *findKnob(knobs, DeviceBox::link);
    EXPECT_EQ(link.gate.value_or(DeviceGate()).trial, TrialClass::Ask);
    EXPECT_THAT(link.warning, HasSubstr("r8169"));
    EXPECT_FALSE(std::ranges::any_of(knobNames(), isDeviceKnob));
    EXPECT_EQ(describeAction({DeviceBox::link, "on"}), "Try link power saving");
    EXPECT_EQ(describeAction({DeviceBox::reader, "on"}), "Try USB autosuspend");
    for (const char* name : {"link-l1", "link-l1:", "link-l1:../x", "turbo:1", "aspm-powersave:1"}) {
        EXPECT_FALSE(isKnobName(name)) << name;
    }

    std::vector<Change> changes{{DeviceBox::link, "on"}, {"aspm-powersave", "on"}, {"turbo", "on"}};
    sortChanges(changes);
    EXPECT_THAT(mapped(changes, &Change::knob), ElementsAre("turbo", "aspm-powersave", DeviceBox::link));
}

TEST_F(DeviceKnobs, OneOfAFamilyIsUndoneAloneAndLikeDevicesTogether) {
    os.plugUsb("2-1", "0bda", "0129", "ff");
    os.plugUsb("2-2", "0bda", "5411", "09");
    EXPECT_EQ(set(DeviceBox::reader + "=on").size(), 2);
    EXPECT_EQ(set("usb-autosuspend:0bda:5411=on").size(), 1);
    EXPECT_THAT(revert(DeviceBox::reader),
                ElementsAre(DeviceBox::usbControl("2-1") + "=on", DeviceBox::usbControl("1-4") + "=on"));
    EXPECT_THAT(inForce(), ElementsAre("usb-autosuspend:0bda:5411=on"));
}

TEST_F(DeviceKnobs, WhatIsOnlyPrintedIsRefusedWithItsRisk) {
    EXPECT_THAT(refusalOf(DeviceBox::keyboard + "=on"), HasSubstr("cannot be changed: Keys"));
    os.write(DeviceBox::sataNode, "keep_firmware_settings");
    EXPECT_THAT(refusalOf(DeviceBox::disk + "=on"), HasSubstr("cannot be written back"));
    EXPECT_THAT(os.takeWrites(), IsEmpty());

    JournallingWriter root(os, journal);
    root.acquire();
    EXPECT_THROW(root.write(1, "knob", {{DeviceBox::sataNode, "med_power_with_dipm"}}), UsageError);
}

TEST_F(DeviceKnobs, AVanishedDeviceIsAnErrorToSetAndNoneToUndo) {
    set(DeviceBox::reader + "=on");
    os.unplugUsb("1-4");
    EXPECT_THAT(refusalOf(DeviceBox::reader + "=on"), HasSubstr("its device has gone"));
    EXPECT_THAT(revert(), IsEmpty());
    EXPECT_THAT(journal.load(), IsEmpty());
}

TEST_F(DeviceKnobs, ADeviceThatVanishesDuringTheWriteLeavesNothingBehind) {
    os.intercept = [&](const std::string& /*node*/, const std::string& /*value*/) {
        os.unplugUsb("1-4");
        return ENODEV;
    };
    EXPECT_THAT(refusalOf(DeviceBox::reader + "=on"), HasSubstr("its device has gone"));
    EXPECT_THAT(journal.load(), IsEmpty());
}

TEST_F(DeviceKnobs, AnUndoNeverWritesToTheNextDeviceInThePort) {
    for (const char* product : {"0129", "5411"}) {
        os.plugUsb("1-4", "0bda", "0129", "ff");
        set(DeviceBox::reader + "=on");
        os.plugUsb("1-4", "0bda", product, "ff");
        os.write(DeviceBox::usbControl("1-4"), "auto"); // As its driver or a udev rule may.
        EXPECT_THAT(revert(), IsEmpty()) << product;
    }
}

TEST_F(DeviceKnobs, TheJournalOfAKilledHelperKnowsItsDevices) {
    const ScratchFolder scratch;
    {
        FileJournal left(scratch.path("run"));
        SettingsChanger killed(os, left);
        for (const std::string& knob :
             Strings{"aspm-powersave", DeviceBox::link, DeviceBox::sensor, DeviceBox::reader}) {
            killed.set({knob, "on"});
        }
    }
    os.plugUsb("1-4", "0bda", "5411", "09");
    os.write(DeviceBox::usbControl("1-4"), "auto");
    FileJournal found(scratch.path("run"));
    EXPECT_EQ(SettingsChanger(os, found).recover(),
              "put back what a killed helper had left: aspm-powersave back to off, link-l1:10ec:8125 back to off, "
              "runtime-pm:8086:7a4c back to off, the device of usb-autosuspend:0bda:0129 has gone");
    EXPECT_EQ(os.text(DeviceBox::usbControl("1-4")), "auto");
    EXPECT_TRUE(os.linkBarred);
}

TEST_F(DeviceKnobs, ALinkThatTheFirmwareLeftOffDoesNotTakeAndGetsNoBar) {
    os.firmwareAllowsL1 = os.linkBarred = false;
    EXPECT_THAT(refusalOf(DeviceBox::link + "=on"), HasSubstr("did not take"));
    EXPECT_FALSE(os.linkBarred);
    EXPECT_THAT(journal.load(), IsEmpty());
    EXPECT_THAT(inForce(), IsEmpty());
}

TEST_F(DeviceKnobs, ADriversBarComesBackThoughThePolicyWentFirst) {
    os.firmwareAllowsL1 = false;
    set("aspm-powersave=on");
    set(DeviceBox::link + "=on");
    revert("aspm-powersave");
    EXPECT_EQ(changer.changes().at(0).overwritten, "");
    revert();
    EXPECT_TRUE(os.linkBarred);

    EXPECT_THAT(refusalOf(DeviceBox::link + "=on"), HasSubstr("did not take"));
    EXPECT_TRUE(os.linkBarred);
    EXPECT_THAT(journal.load(), IsEmpty());
}

TEST_F(DeviceKnobs, BarringALinkIsUndoneWithItsSubstatesUnderAnyPolicy) {
    os.firmwareAllowsL1 = os.linkBarred = os.substateBarred = false;
    set("aspm-powersave=on");
    set(DeviceBox::link + "=off");
    revert("aspm-powersave");
    revert();
    EXPECT_FALSE(os.linkBarred);
    EXPECT_FALSE(os.substateBarred);
}

TEST_F(DeviceKnobs, ThePolicyThatWasFoundComesBack) {
    os.policy = "performance";
    set("aspm-powersave=on");
    revert();
    EXPECT_EQ(os.policy, "performance");
}

TEST_F(DeviceKnobs, ACodecThatWasSetApartIsSoAgain) {
    os.write(DeviceBox::codecControl(2), "auto");
    set("audio-power-save=on");
    revert();
    EXPECT_EQ(os.text(DeviceBox::codecControl(0)), "on");
    EXPECT_EQ(os.text(DeviceBox::codecControl(2)), "auto");

    os.write(DeviceBox::audioNode, "10");
    os.write(DeviceBox::codecControl(0), "on"); // As the driver's deny list leaves it.
    EXPECT_THAT(set("audio-power-save=on"), IsEmpty());
    set("audio-power-save=off");
    revert();
    EXPECT_EQ(os.text(DeviceBox::audioNode), "10");
    EXPECT_EQ(os.text(DeviceBox::codecControl(0)), "on");
}

TEST_F(DeviceKnobs, RootsTableReachesNoOtherFileOrValue) {
    const std::string pci = "/sys/bus/pci/devices/";
    for (const char* address : {"0000:00:1f.3", "0000:ab:0c.0", "10000:e1:00.0"}) {
        EXPECT_NE(findRule(Platform::Linux, pci + address + "/power/control"), nullptr) << address;
    }
    for (const std::string& node :
         Strings{pci + "0000:00:17.0/ata1/power/control", pci + "0000:00:1c.0/0000:0a:00.0/power/control",
                 pci + "0000:00:17.0/config", pci + "0000:00:17.0/remove", pci + "0000:00:17.0/link/l0s_aspm",
                 "/sys/bus/usb/devices/1-4/1-4:1.0/host6/power/control", "/sys/bus/usb/devices/1-4/authorized",
                 "/sys/bus/usb/devices/1-4/../../../../power/control", "/sys/class/scsi_host/host5/scan",
                 "/sys/bus/scsi/devices/5:0:0:0/power/control"}) {
        EXPECT_EQ(findRule(Platform::Linux, node), nullptr) << node;
    }
    JournallingWriter root(os, journal);
    root.acquire();
    for (const auto& [node, value] : NamedValues{{DeviceBox::sataNode, "min_power"},
                                                 {"/sys/module/pcie_aspm/parameters/policy", "powersupersave"},
                                                 {pci + "0000:0a:00.0/link/l1_2_aspm", "1"},
                                                 {DeviceBox::codecControl(0), "auto"}}) {
        EXPECT_THROW(root.write(1, "knob", {{node, value}}), UsageError) << node;
    }
}

} // namespace
} // namespace turboscope
