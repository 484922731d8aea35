#include "export/capture_writer.h"
#include "knobs/persist/persist.h"
#include "sampling/monitor.h"
#include "support/made_up_chips.h"
#include "support/test_machines.h"

namespace turboscope {
namespace {

const std::string x3dModeNode = "/sys/bus/platform/drivers/amd_x3d_vcache/AMDI0101:00/amd_x3d_mode";

bool ranksCacheDieFirst(const Machine& machine) {
    return std::ranges::max_element(machine.cpus, {}, &Cpu::preference)->id < 16;
}

TEST(X3dMode, TurnsTheRankingAndIsPutBack) {
    Rig<Demo> rig("x3d");
    const Machine before = detectMachine(rig.os);
    EXPECT_FALSE(ranksCacheDieFirst(before));
    EXPECT_THAT(rig.set("x3d-mode=cache"), ElementsAre(x3dModeNode + "=cache"));
    EXPECT_TRUE(ranksCacheDieFirst(withNewRanking(rig.os, before).value_or(before)));
    EXPECT_THAT(rig.revert(), ElementsAre(x3dModeNode + "=frequency"));
    EXPECT_FALSE(withNewRanking(rig.os, before).has_value());
    EXPECT_THAT(errorOf([&] { rig.set("x3d-mode=both"); }), HasSubstr("choose frequency, cache"));
}

TEST(X3dMode, AMonitorReadsTheRankingAgain) {
    Rig<Demo> rig("x3d");
    Timeline timeline;
    Monitor monitor(rig.os, {}, 1, true, [&](const Update& update) { timeline.apply(update); });
    rig.set("x3d-mode=cache");
    for (int second = 0; second < 5; ++second) {
        rig.os.sleep(1);
        monitor.tick();
    }
    EXPECT_TRUE(ranksCacheDieFirst(*timeline.machine));
}

TEST(X3dMode, IsListedOnlyWhereItCouldMatter) {
    const auto reasonOn = [](const std::string& text) {
        MadeUpMachine os(chips::ryzen7950x3d() + text);
        const std::vector<Knob> knobs = knobsOf(os);
        const Knob* knob = findKnob(knobs, "x3d-mode");
        return knob != nullptr ? knob->reason : "not listed";
    };
    const std::string unlikeDies = chips::l3("0-7", 96) + chips::l3("8-15", 32);
    const std::string likeDies = chips::l3("0-7", 32) + chips::l3("8-15", 32);
    EXPECT_EQ(reasonOn(unlikeDies + x3dModeNode + ":cache"), "");
    EXPECT_THAT(reasonOn(unlikeDies), HasSubstr("Linux 6.13"));
    EXPECT_THAT(reasonOn(likeDies + x3dModeNode + ":cache"), HasSubstr("no such pair"));
    EXPECT_EQ(reasonOn(likeDies), "not listed");
}

TEST(X3dMode, OutlivesACaptureAndIsKeptAfterItsModuleLoads) {
    Rig<Demo> rig("x3d");
    rig.set("x3d-mode=cache");
    const auto captured = openCaptureText(writeCapture(rig.os, detectMachine(rig.os)));
    const Machine machine = detectMachine(*captured);
    const Settings settings = readSettings(*captured, machine);
    EXPECT_THAT(settings.tunables, ElementsAre(testing::Pair("x3d-mode", "cache")));
    const std::string unit =
        keepSettings(*captured, machine, settings, {parseChange("x3d-mode=cache")}, KeepFormat::Systemd).text;
    EXPECT_THAT(unit, HasSubstr("echo cache | tee >/dev/null " + x3dModeNode));
    EXPECT_LT(unit.find("modprobe -q amd_3d_vcache"), unit.find(x3dModeNode));
}

} // namespace
} // namespace turboscope
