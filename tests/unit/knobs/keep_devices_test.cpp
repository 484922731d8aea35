#include "device_box.h"
#include "knobs/persist/persist.h"

namespace turboscope {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::EndsWith;
using testing::IsSupersetOf;

PersistentSettings keptFor(Os& os, const Strings& changes, KeepFormat format, const Strings& daemons = {}) {
    const Machine machine = detectMachine(os, std::nullopt);
    Settings settings = readSettings(os, machine);
    settings.daemons = daemons;
    return keepSettings(os, machine, settings, mapped(changes, parseChange), format);
}

Strings withoutComments(const PersistentSettings& kept) {
    Strings lines = mapped(words(kept.text, "\n"), [](std::string_view line) { return std::string(line); });
    std::erase_if(lines, [](const std::string& line) { return line.starts_with('#'); });
    return lines;
}

TEST(KeepDevices, UdevFindsEachByItsIdentity) {
    DeviceBox os;
    const auto rulesOf = [&](const std::string& knob) {
        return withoutComments(keptFor(os, {knob + "=on"}, KeepFormat::Udev));
    };
    const std::string start = R"(ACTION=="add|bind|change", SUBSYSTEM==)";
    EXPECT_THAT(rulesOf(DeviceBox::reader),
                ElementsAre(start + R"("usb", ATTR{idVendor}=="0bda", ATTR{idProduct}=="0129", )"
                                    R"(TEST=="power/control", ATTR{power/control}="auto")",
                            EndsWith(R"(ATTR{../power/control}="auto")")));
    EXPECT_THAT(rulesOf(DeviceBox::link),
                ElementsAre(start + R"("pci", ATTR{vendor}=="0x10ec", ATTR{device}=="0x8125", )"
                                    R"(TEST=="link/l1_aspm", ATTR{link/l1_aspm}="1")"));
    EXPECT_THAT(rulesOf(DeviceBox::disk),
                ElementsAre(AllOf(HasSubstr(R"(ATTRS{vendor}=="0x8086", ATTRS{device}=="0x7a62")"),
                                  HasSubstr(R"(RESULT=="3")"), EndsWith(R"(="med_power_with_dipm")"))));
    EXPECT_THAT(rulesOf("aspm-powersave"),
                ElementsAre(start + R"("module", KERNEL=="pcie_aspm", )"
                                    R"(TEST=="parameters/policy", ATTR{parameters/policy}="powersave")"));
}

TEST(KeepDevices, OnlyATwinIsMatchedByItsAddressAndThatIsSaid) {
    DeviceBox os;
    os.definePci("0000:00:15.1", "8086", "7a4c", "0x0c8000", "intel-lpss");
    const PersistentSettings kept = keptFor(os, {DeviceBox::sensor + ":0000:00:15.1=on"}, KeepFormat::Udev);
    EXPECT_THAT(withoutComments(kept), ElementsAre(HasSubstr(R"(KERNEL=="0000:00:15.1", ATTR{vendor})")));
    EXPECT_THAT(kept.warnings, Contains(HasSubstr("twin")));
}

TEST(KeepDevices, WhatMayNotBeTriedIsPrintedWithItsRiskAndANameStaysAComment) {
    DeviceBox os;
    os.define("/sys/bus/usb/devices/1-5.2/product", "Keys\nRUN+=\"/bin/false\"\r\\");
    const PersistentSettings kept = keptFor(os, {DeviceBox::keyboard + "=on"}, KeepFormat::Udev);
    EXPECT_THAT(kept.warnings, ElementsAre(HasSubstr("may be lost")));
    EXPECT_THAT(withoutComments(kept), ElementsAre(HasSubstr("c31c"), HasSubstr("c31c")));
    EXPECT_EQ(kept.text.find_first_of("\r\\"), std::string::npos);
}

TEST(KeepDevices, UdevTakesAnIdleLimitByNameAndNoOtherKnobOfTheCpu) {
    Demo os("hybrid");
    const auto rule = [](int number, const char* name, int barred) {
        return EndsWith(fmt::format(R"(KERNEL=="cpu2|cpu3", ATTR{{cpuidle/state{0}/name}}=="{1}", )"
                                    R"(ATTR{{cpuidle/state{0}/disable}}="{2}")",
                                    number, name, barred));
    };
    EXPECT_THAT(withoutComments(keptFor(os, {"idle-limit=C6@2-3"}, KeepFormat::Udev)),
                ElementsAre(rule(2, "C6", 0), rule(3, "C10", 1)));
    EXPECT_THAT(errorOf([&] { keptFor(os, {"turbo=off"}, KeepFormat::Udev); }), HasSubstr("systemd"));
}

TEST(KeepDevices, TlpSendsASetWithAnIdleLimitToUdev) {
    Demo os("hybrid");
    const Strings changes{os.addBlocker(TrialClass::Safe, 2) + "=on", "idle-limit=C10"};
    EXPECT_THAT(errorOf([&] { keptFor(os, changes, KeepFormat::Tlp); }), EndsWith("use udev"));
    EXPECT_EQ(withoutComments(keptFor(os, changes, KeepFormat::Udev)).size(), 3);
}

TEST(KeepDevices, FormatsOfPathsTakeOnlyThoseThatNoBootChanges) {
    DeviceBox os;
    for (const KeepFormat format : {KeepFormat::Tmpfiles, KeepFormat::Tuned, KeepFormat::Systemd, KeepFormat::Shell}) {
        for (const std::string& knob : {DeviceBox::reader, DeviceBox::sensor, DeviceBox::link, DeviceBox::disk}) {
            EXPECT_THAT(errorOf([&] { keptFor(os, {knob + "=on"}, format); }), EndsWith("use udev"));
        }
        EXPECT_THAT(withoutComments(keptFor(os, {"audio-power-save=on"}, format)),
                    Contains(HasSubstr(DeviceBox::audioNode)));
    }
    os.policy = "powersave";
    EXPECT_THAT(withoutComments(keptFor(os, {"aspm-powersave=on"}, KeepFormat::Tmpfiles)),
                ElementsAre("w /sys/module/pcie_aspm/parameters/policy - - - - powersave"));
}

TEST(KeepDevices, TlpGetsItsKeysAndAWarningWhereTheyAreWiderOrAnAddress) {
    DeviceBox os;
    const PersistentSettings kept =
        keptFor(os,
                {DeviceBox::reader + "=on", DeviceBox::keyboard + "=off", DeviceBox::sensor + "=on",
                 DeviceBox::disk + "=on", "audio-power-save=on", "aspm-powersave=on"},
                KeepFormat::Tlp);
    EXPECT_THAT(withoutComments(kept),
                IsSupersetOf({R"(USB_ALLOWLIST="0bda:0129")", R"(USB_DENYLIST="046d:c31c")",
                              R"(RUNTIME_PM_ENABLE="00:15.0")", "SATA_LINKPWR_ON_AC=med_power_with_dipm",
                              "SOUND_POWER_SAVE_ON_BAT=1", "PCIE_ASPM_ON_AC=powersave"}));
    EXPECT_THAT(kept.warnings, IsSupersetOf({HasSubstr("every SATA port"), HasSubstr("only by its address")}));
    EXPECT_THAT(errorOf([&] { keptFor(os, {DeviceBox::link + "=on"}, KeepFormat::Tlp); }),
                EndsWith("no key for it: use udev"));
    EXPECT_THAT(keptFor(os, {DeviceBox::sensor + "=on"}, KeepFormat::Udev, {"TLP"}).warnings,
                Contains(EndsWith("use the tlp format, or stop it")));
}

} // namespace
} // namespace turboscope
