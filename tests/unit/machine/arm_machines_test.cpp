#include "knobs/persist/persist.h"
#include "machine/top_clocks.h"
#include "support/made_up_chips.h"

#include <gmock/gmock.h>

namespace turboscope {
namespace {

TEST(ArmMachines, ABoostSwitchIsNoProofOfBoost) {
    for (const std::string& text : {chips::ampere(), chips::pi5() + chips::wholeCapture}) {
        const chips::Detected board(text);
        EXPECT_EQ(board.machine.turbo, TurboSupport::Absent);
        EXPECT_EQ(board.settings.turbo, TurboState::Absent);
        EXPECT_EQ(highestClockMhz(board.machine, board.machine.kinds.front()), board.machine.cpus.front().maxMhz);
    }
}

TEST(ArmMachines, APasteWithoutBoostLevelsLeavesTurboUnknown) {
    const auto os = openCaptureText(replaceAll(chips::pi5(), "~", cpuFolder));
    const Machine machine = detectMachine(*os);
    EXPECT_EQ(machine.turbo, TurboSupport::Unknown);
    EXPECT_EQ(readSettings(*os, machine).turbo, TurboState::Unknown);
    EXPECT_EQ(highestClockMhz(machine, machine.kinds.front()), 2400);
}

TEST(ArmMachines, AHighestLevelAboveTheNominalOneIsBoost) {
    const chips::Detected server(chips::ampere(110));
    EXPECT_EQ(server.settings.turbo, TurboState::Off);
    EXPECT_EQ(server.machine.kinds.front().baseMhz, 3000);
    EXPECT_EQ(server.machine.kinds.front().turboMhz, 3300);
}

TEST(ArmMachines, NearlyEqualCapacitiesAreOneKind) {
    const Machine machine = chips::Detected(chips::gb10()).machine;
    EXPECT_THAT(mapped(machine.cpus, [&](const Cpu& cpu) { return machine.kinds[cpu.kind].name; }),
                testing::ElementsAre("little", "big", "little", "big", "big"));
}

TEST(ArmMachines, ClustersWithoutBoostDoNotCountAsTurboOff) {
    chips::Detected phone(chips::snapdragon(true, 3187200));
    EXPECT_EQ(phone.settings.turbo, TurboState::On);
    EXPECT_THAT(
        keepSettings(phone.os, phone.machine, phone.settings, {parseChange("turbo=on")}, KeepFormat::Tmpfiles).text,
        testing::Not(testing::HasSubstr("policy0")));
}

TEST(ArmMachines, BoostLevelsBelongToTheTable) {
    chips::Detected capped(chips::snapdragon(true, 2956800));
    EXPECT_THAT(capped.machine.policies.back().levelsMhz, testing::ElementsAre(3187.2, 2956.8, 595.2));
    EXPECT_EQ(capped.settings.policies.back().uncappedMhz, 3187.2);
    EXPECT_THAT(
        keepSettings(capped.os, capped.machine, capped.settings, {parseChange("max-mhz=3187@2")}, KeepFormat::Tmpfiles)
            .text,
        testing::HasSubstr("3187200"));

    // Switching boost off lowers the limit, and may leave cpuinfo_max_freq as it was.
    const chips::Detected off(chips::snapdragon(false, 2956800));
    EXPECT_EQ(off.settings.turbo, TurboState::Off);
    EXPECT_EQ(off.settings.policies.back().uncappedMhz, 2956.8);
}

TEST(ArmMachines, AGuestIsKnownWithoutTheFlagOfX86AndStaysSoInACapture) {
    const std::string ec2 = "/proc/sys/kernel/osrelease:6.12.0-aws\n/sys/class/dmi/id/sys_vendor:Amazon EC2\n";
    for (const auto& [evidence, guest] :
         std::vector<std::pair<std::string, bool>>{{"/proc/sys/kernel/osrelease:6.12.0-aws", true},
                                                   {ec2 + "/sys/class/dmi/id/product_name:c7g.large", true},
                                                   {ec2 + "/sys/class/dmi/id/product_name:c7g.metal", false},
                                                   {"/sys/class/dmi/id/product_name:Virtual Machine", true},
                                                   {"/sys/class/dmi/id/sys_vendor:Microsoft Corporation", false},
                                                   {"/proc/device-tree/compatible:linux,dummy-virt", true},
                                                   {"/proc/sys/kernel/osrelease:6.12.0-rpi", false}}) {
        chips::Detected arm(chips::cores("0-1") + evidence);
        EXPECT_EQ(arm.machine.virtualMachine, guest) << evidence;
        EXPECT_EQ(detectMachine(*openCaptureText(writeCapture(arm.os, arm.machine))).virtualMachine, guest) << evidence;
    }
}

TEST(ArmMachines, ABoardThrottlesFromItsOwnTripPoint) {
    const auto throttlesFromC = [](const std::string& more) {
        const Machine machine = chips::Detected(chips::pi5() + more).machine;
        return machine.criticalC - machine.throttleOffsetC;
    };
    EXPECT_EQ(throttlesFromC("/proc/cpuinfo:Model : Raspberry Pi 5 Model B Rev 1.0"), 80);
    EXPECT_EQ(throttlesFromC(replaceAll("@type:soc-thermal\n@trip_point_0_type:active\n@trip_point_0_temp:55000\n"
                                        "@trip_point_1_type:passive\n@trip_point_1_temp:75000\n"
                                        "@trip_point_2_type:passive\n@trip_point_2_temp:85000",
                                        "@", "/sys/class/thermal/thermal_zone0/")),
              75);
}

} // namespace
} // namespace turboscope
