#include "machine/cpu_models.h"
#include "machine/summary.h"
#include "support/made_up_chips.h"

#include <gmock/gmock.h>

namespace turboscope {
namespace {

TEST(IntelMachines, RegistersOverruleMisscaledClocks) {
    for (const int listedMhz : {3900, 7000}) {
        const Machine machine = chips::Detected(chips::arrowLakeHx(true, listedMhz)).machine;
        EXPECT_EQ(machine.kinds[0].turboMhz, 5400);
        EXPECT_EQ(machine.kinds[0].discreditedMhz, listedMhz);
        EXPECT_EQ(machine.cpus[1].maxMhz, 5400);
        EXPECT_EQ(machine.turboSteps(1, 5400), 27);
        EXPECT_EQ(machine.cpus[2].baseMhz, 2100);
    }
}

TEST(IntelMachines, TheBaseIsCorrectedWithTurboOffToo) {
    const Machine machine =
        chips::Detected(replaceAll(chips::arrowLakeHx(true, 2000), "no_turbo:0", "no_turbo:1")).machine;
    EXPECT_EQ(machine.kinds[0].baseMhz, 2700);
    EXPECT_FALSE(known(machine.kinds[0].discreditedMhz));
}

TEST(IntelMachines, TheBaseOfALowerConfiguredTdpStands) {
    const chips::Detected laptop(chips::intel(6, 0x8C, "0") + chips::intelCores("0", 1200, 4700) +
                                 "msr 0 0x1ad 0x2f\nmsr 0 0x648 0x1c\nmsr 0 0x771 0x010c0c2f");
    EXPECT_EQ(laptop.machine.kinds[0].baseMhz, 1200);
}

TEST(IntelMachines, AnAbsurdTopIsDiscreditedWithoutPrivilege) {
    for (const int listedMhz : {3900, 7000}) {
        const Machine machine = chips::Detected(chips::arrowLakeHx(false, listedMhz)).machine;
        EXPECT_FALSE(known(machine.kinds[0].turboMhz));
        EXPECT_FALSE(known(machine.cpus[0].baseMhz));
        EXPECT_EQ(machine.kinds[1].turboMhz, 4600);
        EXPECT_THAT(machineFacts(machine),
                    testing::Contains(testing::Pair("Max clock (P)",
                                                    fmt::format("unknown; the OS wrongly lists {} MHz", listedMhz))));
    }
    EXPECT_EQ(chips::Detected(chips::arrowLakeHx(false, 5400)).machine.kinds[0].turboMhz, 5400);
}

TEST(IntelMachines, TheNewestModelsGiveTheirTurboLimits) {
    for (const auto& [family, model] :
         {std::pair(6, 0xCC), {6, 0xD5}, {6, 0xD7}, {6, 0xDD}, {18, 1}, {18, 3}, {19, 1}}) {
        const chips::Detected chip(chips::intel(family, model, "0-3") + "msr 0 0x1ad 0x2c30\nmsr 0 0x1ae 0x0402");
        EXPECT_EQ(chip.machine.kinds[0].ceilingMhz(4), 4400) << family << ' ' << model;
        EXPECT_EQ(describeUnknownModel(chip.machine.identity), "");
    }
}

TEST(IntelMachines, LowPowerCoresAreToldByTheirTopOrTheirLackOfL3) {
    const std::string start = chips::intel(6, 0xCC, "0-2") +
                              "/sys/devices/cpu_core/cpus:0\n/sys/devices/cpu_atom/cpus:1-2\n" +
                              chips::intelCores("0", 1900, 4800) + chips::intelCores("1", 1500, 3700);
    const auto lastKind = [&](const std::string& more) { return chips::Detected(start + more).machine.kindOf(2).name; };
    EXPECT_EQ(lastKind(chips::intelCores("2", 1500, 3300)), "LP-E");
    EXPECT_EQ(lastKind(chips::intelCores("2", 1500, 3700) + chips::l3("0-1", 18)), "LP-E");
    EXPECT_EQ(lastKind(chips::intelCores("2", 1500, 3700) + chips::l3("0-2", 18)), "E");
}

TEST(IntelMachines, AnUnknownModelSaysSoAndGetsWhatCpuidAnnounces) {
    const Machine machine = chips::Detected(chips::intel(18, 0x40, "0") + "cpuid 0 0x16 0 0xbb8 0x1388 0x64 0\n"
                                                                          "msr 0 0x1ad 0x30\nmsr 0 0x1a2 0x056e0000")
                                .machine;
    EXPECT_THAT(machineFacts(machine),
                testing::Contains(testing::Pair("Model", testing::StartsWith("Intel family 18 model 64 is unknown"))));
    EXPECT_THAT(machine.kinds[0].ladder, testing::IsEmpty());
    EXPECT_EQ(machine.kinds[0].turboMhz, 5000);
    EXPECT_EQ(machine.criticalC, 110);
    EXPECT_NE(describeUnknownModel({Vendor::Amd, 0x1B, 0}), "");
    EXPECT_TRUE(hasAmdEnergyRegisters({.vendor = Vendor::Amd, .family = 0x1B, .flags = {"rapl"}}));
}

TEST(IntelMachines, TheTccOffsetIsReadWithOrWithoutPrivilegeAndCaptured) {
    for (const char* evidence : {"msr 0 0x1a2 0x8d690000", "/sys/class/thermal/cooling_device9/type:TCC Offset\n"
                                                           "/sys/class/thermal/cooling_device9/cur_state:13"}) {
        chips::Detected laptop(chips::arrowLakeHx(false) + evidence);
        for (const Machine& machine :
             {laptop.machine, detectMachine(*openCaptureText(writeCapture(laptop.os, laptop.machine)))}) {
            EXPECT_EQ(machine.criticalC, 105);
            EXPECT_EQ(machine.throttleOffsetC, 13);
        }
    }
}

} // namespace
} // namespace turboscope
