#include "support/test_machines.h"

namespace turboscope {
namespace {

TEST(SettingsChanger, RollsBackAChangeThatFailsHalfWay) {
    Rig<Demo> rig("server:2");
    rig.set("max-mhz=3000");
    const NamedValues before = settingsOf(rig.os);
    rig.os.intercept = [](const std::string& node, const std::string& value) {
        return node == policyNode(1, "scaling_max_freq") && value == "1500000" ? std::optional(EINVAL) : std::nullopt;
    };
    EXPECT_THAT(errorOf([&] { rig.set("max-mhz=1500"); }), HasSubstr("the kernel refused"));
    EXPECT_EQ(settingsOf(rig.os), before);
    EXPECT_THAT(rig.inForce(), ElementsAre("max-mhz=3000"));
}

TEST(SettingsChanger, ARefusedWriteIsNoFailedRestore) {
    Rig<Demo> rig("server:2");
    rig.os.intercept = [](const auto&, const auto&) { return EROFS; };
    for (const char* change : {"max-mhz=1500", "clocksource=hpet", "turbo=off"}) {
        EXPECT_THAT(errorOf([&] { rig.set(change); }), testing::StartsWith("not permitted to write"));
        EXPECT_THAT(rig.journal.load(), IsEmpty());
    }
}

TEST(SettingsChanger, AFailedRestoreGivesTheMendingCommandAndCanBeTriedAgain) {
    Rig<Demo> rig("server:4");
    rig.os.write(cpuFolder + "/cpu2/online", "0");
    const NamedValues found = settingsOf(rig.os);
    rig.set("smt=off");
    rig.set("turbo=off");
    rig.set("clocksource=hpet");
    rig.os.intercept = [](const std::string& node, const auto&) {
        return node == noTurboNode || node.ends_with("/online") ? std::optional(EIO) : std::nullopt;
    };
    const std::string message = errorOf([&] { rig.revert(); });
    EXPECT_THAT(message, HasSubstr("echo 0 | sudo tee " + noTurboNode));
    EXPECT_THAT(message, HasSubstr("echo 0 | sudo tee " + cpuFolder + "/cpu2/online"));
    EXPECT_EQ(rig.os.text(clocksourceFolder + "current_clocksource"), "tsc");

    rig.os.intercept = {};
    EXPECT_EQ(SettingsChanger(rig.os, rig.journal).recover(),
              "put back what could not be put back earlier: smt back to on, turbo back to on");
    EXPECT_EQ(settingsOf(rig.os), found);
}

TEST(SettingsChanger, AFullDiskRefusesChangesButNeverKeepsOne) {
    struct FillingJournal : Journal {
        void save(const std::vector<JournalEntry>& entries) override {
            if (full && !entries.empty()) {
                throw Error("no space");
            }
        }
        bool full = false;
    } journal;
    Demo os("server:1");
    const NamedValues found = settingsOf(os);
    SettingsChanger changer(os, journal);
    changer.set(parseChange("turbo=off"));
    changer.set(parseChange("idle-limit=POLL"));
    journal.full = true;
    EXPECT_EQ(errorOf([&] { changer.set(parseChange("clocksource=hpet")); }), "no space");
    EXPECT_EQ(os.text(clocksourceFolder + "current_clocksource"), "tsc");
    changer.revert("");
    EXPECT_EQ(settingsOf(os), found);
}

TEST(SettingsChanger, ThePowerLimitNeverGoesAboveTheValueFound) {
    Rig<Demo> rig("hybrid");
    const std::string node = listPowerZones(rig.os).at(0).longTermStem + "power_limit_uw";
    EXPECT_THROW(rig.set("power-limit=45.5"), UsageError);
    rig.set("power-limit=15");
    rig.set("power-limit=30");
    EXPECT_THROW(rig.set("power-limit=46"), UsageError);
    EXPECT_EQ(rig.os.text(node), "30000000");

    rig.os.write(node, "20000000"); // As thermald would.
    EXPECT_THROW(rig.set("power-limit=25"), UsageError);
    rig.revert();
    EXPECT_EQ(rig.os.text(node), "20000000");
}

TEST(SettingsChanger, RevertsOneKnobAndKeepsTheOthers) {
    Rig<Demo> rig("server:2");
    rig.set("turbo=off");
    rig.set("max-mhz=1500");
    rig.revert("turbo");
    EXPECT_THAT(rig.inForce(), ElementsAre("max-mhz=1500"));
    EXPECT_EQ(rig.os.text(noTurboNode), "0");
    EXPECT_EQ(rig.os.text(policyNode(1, "scaling_max_freq")), "1500000");
}

TEST(SettingsChanger, AChangeReplacesThoseWhoseCpusItCovers) {
    Rig<Demo> rig("server:4");
    const NamedValues found = settingsOf(rig.os);
    for (const char* change : {"idle-limit=C1E", "idle-limit=POLL@0", "idle-limit=C6@0-1"}) {
        rig.set(change);
    }
    EXPECT_THAT(rig.inForce(), ElementsAre("idle-limit=C1E", "idle-limit=C6 on CPUs 0-1"));
    EXPECT_THAT(rig.changer.changes(), testing::Each(testing::Field(&ChangeInForce::overwritten, "")));
    rig.revert();
    EXPECT_EQ(settingsOf(rig.os), found);
}

TEST(SettingsChanger, AnEppLapsesUnderThePerformanceGovernor) {
    Rig<Demo> rig("server:1");
    const NamedValues found = settingsOf(rig.os);
    rig.set("epp=power");
    rig.set("governor=performance");
    EXPECT_THAT(rig.inForce(), ElementsAre("governor=performance"));
    rig.revert();
    EXPECT_EQ(settingsOf(rig.os), found);
}

TEST(SettingsChanger, HeatOnTopOfOurCapLeavesNoLastingCap) {
    Rig<LinuxBox> rig("acpi-cpufreq");
    rig.set("max-mhz=2200");
    rig.os.heatKhz = 1500000;
    rig.revert();
    EXPECT_THAT(rig.os.requestKhz, testing::Each(LinuxBox::noLimitKhz));
}

TEST(SettingsChanger, ADaemonsCapStaysWhetherItIsAboveOrBelowOurs) {
    Rig<LinuxBox> rig("acpi-cpufreq");
    rig.set("max-mhz=2200");
    rig.os.requestKhz = {1500000, 3000000};
    rig.revert();
    EXPECT_THAT(rig.os.requestKhz, ElementsAre(1500000, 3000000));
}

TEST(SettingsChanger, AnUnknownKnobOrValueListsTheValidOnesAndWritesNothing) {
    Rig<Demo> rig("server:2");
    for (const auto& [change, advice] : {std::pair("warp=9", "choose smt, turbo, governor"),
                                         {"smt=forceoff", "choose on, off"},
                                         {"max-mhz=9000", "a number from 800 to 3800 MHz"},
                                         {"turbo=off@1", "takes no CPU list"},
                                         {"idle-limit=C6@2", "the online CPUs are 0-1"}}) {
        const Change parsed = parseChange(change);
        EXPECT_THAT(errorOf([&] { rig.changer.set(parsed); }), HasSubstr(advice));
    }
    EXPECT_THAT(rig.os.takeWrites(), IsEmpty());
}

} // namespace
} // namespace turboscope
