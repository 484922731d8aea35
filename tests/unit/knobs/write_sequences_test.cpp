#include "support/test_machines.h"

namespace turboscope {
namespace {

TEST(IntelPstateWrites, Turbo) {
    Rig<Demo> rig("server:2");
    EXPECT_THAT(rig.set("turbo=off"), ElementsAre("intel_pstate/no_turbo=1"));
    EXPECT_THAT(rig.revert(), ElementsAre("intel_pstate/no_turbo=0"));
}

TEST(IntelPstateWrites, ACapIsWithdrawnAndNotOverwrittenWithTheTop) {
    Rig<Demo> rig("server:2");
    EXPECT_THAT(rig.set("max-mhz=1500"),
                ElementsAre("policy0/scaling_max_freq=1500000", "policy1/scaling_max_freq=1500000"));
    EXPECT_THAT(rig.revert(),
                ElementsAre("policy1/scaling_max_freq=2147483647", "policy0/scaling_max_freq=2147483647"));
}

TEST(IntelPstateWrites, ACapAboveMaxPerfPctIsRefused) {
    Rig<Demo> rig("server:2");
    rig.os.define(cpuFolder + "/intel_pstate/max_perf_pct", "50");
    EXPECT_THAT(errorOf([&] { rig.set("max-mhz=3000"); }), HasSubstr("max_perf_pct already caps"));
    EXPECT_THAT(rig.set("max-mhz=1000"), testing::SizeIs(2));
}

TEST(IntelPstateWrites, TheGovernorGoesBeforeTheEppAndComesBackAfterIt) {
    Rig<Demo> rig("server:1");
    rig.os.write(policyNode(0, "energy_performance_preference"), "balance_power");
    rig.os.write(policyNode(0, "scaling_governor"), "performance");
    EXPECT_THAT(errorOf([&] { rig.set("epp=power"); }), HasSubstr("the performance governor fixes it"));
    EXPECT_THAT(rig.set("governor=powersave"), ElementsAre("policy0/scaling_governor=powersave"));
    EXPECT_THAT(rig.set("epp=power"), ElementsAre("policy0/energy_performance_preference=power"));
    EXPECT_THAT(rig.revert(), ElementsAre("policy0/energy_performance_preference=balance_power",
                                          "policy0/scaling_governor=performance"));
}

TEST(IntelPstateWrites, ACapIsLiftedWhileTurboIsSwitched) {
    Rig<Demo> rig("server:1");
    rig.set("max-mhz=1500");
    EXPECT_THAT(rig.set("turbo=off"), ElementsAre("policy0/scaling_max_freq=2147483647", "intel_pstate/no_turbo=1",
                                                  "policy0/scaling_max_freq=1500000"));
}

TEST(LinuxWrites, AnIdleLimitDisablesEveryDeeperStateOfItsCpus) {
    Rig<Demo> rig("server:2");
    EXPECT_THAT(rig.set("idle-limit=poll@1"),
                ElementsAre("cpu1/cpuidle/state1/disable=1", "cpu1/cpuidle/state2/disable=1"));
    EXPECT_THAT(rig.revert(), ElementsAre("cpu1/cpuidle/state2/disable=0", "cpu1/cpuidle/state1/disable=0"));
}

TEST(LinuxWrites, TheClocksourceOverrideIsLifted) {
    Rig<Demo> rig("server:1");
    EXPECT_THAT(rig.set("clocksource=hpet"), ElementsAre(clocksourceFolder + "current_clocksource=hpet"));
    EXPECT_THAT(rig.revert(), ElementsAre(clocksourceFolder + "current_clocksource="));
}

TEST(LinuxWrites, ACpuThatSmtRevivesGoesOfflineAgain) {
    Rig<Demo> rig("server:4");
    rig.os.write(cpuFolder + "/cpu2/online", "0");
    EXPECT_THAT(rig.set("smt=off"), ElementsAre("smt/control=off"));
    EXPECT_THAT(rig.revert(), ElementsAre("smt/control=on", "cpu2/online=0"));
    rig.os.write(cpuFolder + "/smt/control", "off");
    EXPECT_THAT(rig.set("smt=on"), ElementsAre("smt/control=on"));
    EXPECT_THAT(rig.revert(), ElementsAre("smt/control=off", "cpu2/online=0"));
}

TEST(LinuxWrites, NothingIsWrittenForAValueThatHoldsAlready) {
    Rig<Demo> rig("server:2");
    rig.os.write(policyNode(0, "scaling_max_freq"), "3000000");
    EXPECT_THAT(rig.set("turbo=on"), IsEmpty());
    EXPECT_THAT(rig.revert(), IsEmpty());
}

TEST(AmdPstateWrites, BoostLeavesTheOwnersCapInPlace) {
    Rig<LinuxBox> rig("amd-pstate-epp");
    rig.os.requestKhz[1] = 2000000;
    EXPECT_THAT(rig.set("turbo=off"), ElementsAre("policy1/scaling_max_freq=2147483647", "cpufreq/boost=0",
                                                  "policy1/scaling_max_freq=2000000"));
    EXPECT_THAT(rig.revert(), ElementsAre("cpufreq/boost=1", "policy1/scaling_max_freq=2000000"));
}

TEST(AmdPstateWrites, EppAndLimitsOfOnePolicy) {
    Rig<LinuxBox> rig("amd-pstate-epp");
    EXPECT_THAT(rig.set("epp=power@1"), ElementsAre("policy1/energy_performance_preference=power"));
    EXPECT_THAT(rig.set("max-mhz=2345@1"), ElementsAre("policy1/scaling_max_freq=2345000"));
    EXPECT_THAT(rig.set("min-mhz=1000@1"), ElementsAre("policy1/scaling_min_freq=1000000"));
    EXPECT_THAT(rig.revert(), ElementsAre("policy1/scaling_min_freq=800000", "policy1/scaling_max_freq=2147483647",
                                          "policy1/energy_performance_preference=balance_performance"));
}

TEST(AcpiCpufreqWrites, BoostGovernorAndACapRoundedDownToALevel) {
    Rig<LinuxBox> rig("acpi-cpufreq");
    EXPECT_THAT(rig.set("turbo=off"), ElementsAre("cpufreq/boost=0"));
    EXPECT_THAT(rig.set("governor=performance@0"), ElementsAre("policy0/scaling_governor=performance"));
    EXPECT_THAT(rig.set("max-mhz=2900@0"), ElementsAre("policy0/scaling_max_freq=2200000"));
    EXPECT_THAT(rig.revert(), ElementsAre("policy0/scaling_max_freq=2147483647", "policy0/scaling_governor=schedutil",
                                          "cpufreq/boost=1"));
}

TEST(EstWrites, TurboAndLevelShareOneNode) {
    Rig<Demo> rig("i5-650");
    EXPECT_THAT(rig.set("turbo=off"), ElementsAre("dev.cpu.0.freq=3200"));
    EXPECT_THAT(rig.set("max-mhz=2500"), ElementsAre("dev.cpu.0.freq=2400"));
    EXPECT_THAT(rig.revert(), ElementsAre("dev.cpu.0.freq=3200", "dev.cpu.0.freq=3201"));
}

TEST(EstWrites, TurboOffNeverRaisesTheLevel) {
    Rig<Demo> rig("i5-650");
    rig.os.write("dev.cpu.0.freq", "2000");
    EXPECT_THAT(rig.set("turbo=off"), IsEmpty());
}

TEST(FreeBsdWrites, IdleLimitTimersAndScheduler) {
    Rig<Demo> rig("i5-650");
    EXPECT_THAT(rig.set("idle-limit=C3@1-2"), ElementsAre("dev.cpu.1.cx_lowest=C3", "dev.cpu.2.cx_lowest=C3"));
    EXPECT_THAT(rig.set("clocksource=hpet"), ElementsAre("kern.timecounter.hardware=HPET"));
    EXPECT_THAT(rig.set("event-timer=HPET"), ElementsAre("kern.eventtimer.timer=HPET"));
    EXPECT_THAT(rig.set("timer-periodic=on"), ElementsAre("kern.eventtimer.periodic=1"));
    EXPECT_THAT(rig.set("idle-tick=on"), ElementsAre("kern.eventtimer.idletick=1"));
    EXPECT_THAT(rig.set("sched.preempt_thresh=224"), ElementsAre("kern.sched.preempt_thresh=224"));
    EXPECT_THAT(errorOf([&] { rig.set("clocksource=dummy"); }), HasSubstr("choose ACPI-fast, HPET, TSC-low"));
    EXPECT_THAT(rig.revert(),
                ElementsAre("kern.sched.preempt_thresh=80", "kern.eventtimer.idletick=0", "kern.eventtimer.periodic=0",
                            "kern.eventtimer.timer=LAPIC", "kern.timecounter.hardware=TSC-low",
                            "dev.cpu.2.cx_lowest=C1", "dev.cpu.1.cx_lowest=C1"));
}

TEST(HwpstateIntelWrites, EppAndIdleLimitButNeverTheLevel) {
    Rig<HwpBox> rig;
    EXPECT_THAT(rig.set("epp=0"), ElementsAre("dev.hwpstate_intel.0.epp=0", "dev.hwpstate_intel.1.epp=0"));
    EXPECT_THAT(rig.set("idle-limit=C1@0"), ElementsAre("dev.cpu.0.cx_lowest=C1"));
    EXPECT_THAT(errorOf([&] { rig.set("max-mhz=2000"); }), HasSubstr("hint.hwpstate_intel.0.disabled=1"));
    EXPECT_THAT(rig.revert(),
                ElementsAre("dev.cpu.0.cx_lowest=C8", "dev.hwpstate_intel.1.epp=50", "dev.hwpstate_intel.0.epp=50"));
}

} // namespace
} // namespace turboscope
