#include "samples/recording/machine_json.h"
#include "support/captures.h"
#include "support/rig.h"
#include "workloads/workloads.h"

namespace turboscope {
namespace {

PackagePowerLimits firstLimitsOn(Os& os) {
    return readSettings(os, *Sampler(os, {}).machine()).powerLimits.at(0);
}

TEST(PowerWindow, IsReadRecordedAndCaptured) {
    Rig rig("laptop");
    const Settings settings = readSettings(rig.os, *rig.machine());
    EXPECT_EQ(settings.powerLimits.at(0).longTermWindowS, 20);
    EXPECT_EQ(settingsFromJson(settingsToJson(settings)).powerLimits.at(0).longTermWindowS, 20);
    EXPECT_EQ(firstLimitsOn(*openCaptureText(writeCapture(rig.os, *rig.machine()))).longTermWindowS, 20);
    Rig withoutWindow("hybrid");
    EXPECT_FALSE(known(firstLimitsOn(withoutWindow.os).longTermWindowS));
}

TEST(PowerWindow, IsThatOfTheZoneWithTheLowestLimit) {
    const auto windowBeside = [](const char* limitUw, const char* windowUs, const char* enabled = "1") {
        Rig rig("laptop"); // 28 W over 20 s
        const std::string zone = "/sys/class/powercap/intel-rapl-mmio:0/";
        rig.os.define(zone + "name", "package-0");
        rig.os.define(zone + "enabled", enabled);
        rig.os.define(zone + "constraint_0_name", "long_term");
        rig.os.define(zone + "constraint_0_power_limit_uw", limitUw);
        rig.os.define(zone + "constraint_0_time_window_us", windowUs);
        return firstLimitsOn(rig.os).longTermWindowS;
    };
    EXPECT_EQ(windowBeside("15000000", "56000000"), 56);
    EXPECT_EQ(windowBeside("45000000", "8000000"), 20);
    EXPECT_EQ(windowBeside("28000000", "8000000"), 8);
    EXPECT_EQ(windowBeside("15000000", "56000000", "0"), 20);
    EXPECT_FALSE(known(windowBeside("15000000", "0")));
}

/// 28 s × ln((44 - 2) / (44 - 15)) is 10.4 s.
TEST(PowerWindow, SetsHowLongTheSimulatorBoosts) {
    Rig rig("laptop");
    rig.os.setPowerLimits(15, 44, 28, 2);
    EXPECT_THAT(firstLimitsOn(rig.os), testing::Field(&PackagePowerLimits::longTermWindowS, 28));
    const auto load = startLoad(rig.os, *rig.machine(), {.workload = "vector", .cpus = rig.machine()->usable()});
    const auto wattsInNextSecond = [&] { return rig.watch(1).history.latest()->packages.at(0).watts; };
    const double startS = rig.os.steadyS();
    rig.os.sleep(8.9);
    EXPECT_NEAR(wattsInNextSecond(), 44, 1);
    rig.os.sleep(startS + 10.8 - rig.os.steadyS());
    EXPECT_NEAR(wattsInNextSecond(), 15, 1);
}

} // namespace
} // namespace turboscope
