// A change either takes effect or is refused, and whatever the kernel resets on the way comes back.
#include "experiment/run/runner.h"
#include "support/test_machines.h"

namespace turboscope {
namespace {

const std::string msrZone = "/sys/class/powercap/intel-rapl:0/";
const std::string mmioZone = "/sys/class/powercap/intel-rapl-mmio:0/";

Knob knobNamed(Os& os, const char* name) {
    return *findKnob(knobsOf(os), name);
}

/// Gives both policies a boost file, which the global switch overwrites.
void definePolicyBoost(LinuxBox& os, const char* kernel, const std::array<const char*, 2>& values) {
    os.define("/proc/sys/kernel/osrelease", kernel);
    os.defineWritable(policyNode(0, "boost"), values[0]);
    os.defineWritable(policyNode(1, "boost"), values[1]);
    os.intercept = [&os](const std::string& node, const std::string& value) {
        if (node == cpuFolder + "/cpufreq/boost") {
            os.TableOs::write(policyNode(0, "boost"), value);
            os.TableOs::write(policyNode(1, "boost"), value);
        }
        return std::nullopt;
    };
}

void defineMmioZone(Demo& os, const char* limitUw) {
    os.define(mmioZone + "name", "package-0");
    os.define(mmioZone + "constraint_0_name", "long_term");
    os.defineWritable(mmioZone + "constraint_0_power_limit_uw", limitUw);
}

TEST(SmtKnob, RestoresEverySettingThatGoingOfflineResets) {
    const NamedValues nodes{{policyNode(1, "energy_performance_preference"), "power"},
                            {policyNode(1, "scaling_max_freq"), "3000000"},
                            {policyNode(1, "scaling_min_freq"), "2000000"},
                            {policyNode(3, "scaling_governor"), "performance"},
                            {cpuFolder + "/cpu1/cpuidle/state2/disable", "1"},
                            {cpuFolder + "/cpu1/power/energy_perf_bias", "15"}};
    Rig<Demo> rig("server:4");
    rig.os.defineWritable(nodes.back().first, "6");
    NamedValues defaults;
    for (const auto& [node, value] : nodes) {
        defaults.emplace_back(node, rig.os.text(node));
        rig.os.write(node, value);
    }
    rig.os.intercept = [&](const std::string& node, const std::string& value) {
        for (const auto& [reset, usual] : node.ends_with("smt/control") && value == "on" ? defaults : NamedValues()) {
            rig.os.Simulator::write(reset, usual);
        }
        return std::nullopt;
    };
    rig.set("smt=off");
    rig.revert();
    for (const auto& [node, value] : nodes) {
        EXPECT_EQ(rig.os.text(node), value) << node;
    }
}

TEST(TurboKnob, SetsAndRestoresAPolicysOwnSwitch) {
    Rig<LinuxBox> rig("amd-pstate-epp");
    definePolicyBoost(rig.os, "6.12.1", {"1", "0"});
    EXPECT_THAT(rig.set("turbo=on"), ElementsAre("policy1/boost=1"));
    EXPECT_THAT(rig.revert(), ElementsAre("policy1/boost=0"));
    rig.set("turbo=off");
    EXPECT_THAT(rig.revert(), ElementsAre("cpufreq/boost=1", "policy1/boost=0"));
}

TEST(TurboKnob, NeverWritesBackTheFalseZeroOfOlderKernels) {
    Rig<LinuxBox> rig("acpi-cpufreq");
    definePolicyBoost(rig.os, "6.8.0-45-generic", {"0", "0"});
    EXPECT_THAT(rig.set("turbo=on"), IsEmpty());
    EXPECT_THAT(rig.set("turbo=off"), ElementsAre("cpufreq/boost=0"));
    EXPECT_THAT(rig.revert(), ElementsAre("cpufreq/boost=1"));
}

TEST(EppKnob, NoGovernorFixesItInPassiveMode) {
    Rig<LinuxBox> rig("intel_cpufreq");
    rig.set("governor=performance");
    EXPECT_THAT(rig.set("epp=power@0"), ElementsAre("policy0/energy_performance_preference=power"));
}

TEST(EppKnob, IsRefusedOnlyOnTheCpusWhoseGovernorFixesIt) {
    Rig<Demo> rig("server:2");
    rig.set("governor=performance@1");
    EXPECT_THAT(errorOf([&] { rig.set("epp=power"); }), HasSubstr("the performance governor fixes it"));
    EXPECT_THAT(rig.set("epp=power@0"), ElementsAre("policy0/energy_performance_preference=power"));
}

TEST(PowerLimitKnob, GoesNoHigherThanTheLowerZoneAndSetsBoth) {
    Rig<Demo> rig("hybrid");
    defineMmioZone(rig.os, "15000000");
    EXPECT_THAT(errorOf([&] { rig.set("power-limit=20"); }), HasSubstr("from 3 to 15 W"));
    EXPECT_THAT(rig.set("power-limit=10"),
                testing::UnorderedElementsAre(msrZone + "constraint_0_power_limit_uw=10000000",
                                              mmioZone + "constraint_0_power_limit_uw=10000000"));
    rig.revert();
    EXPECT_EQ(rig.os.text(mmioZone + "constraint_0_power_limit_uw"), "15000000");
}

TEST(PowerLimitKnob, NeedsAZoneThatIsEnabled) {
    Rig<Demo> rig("hybrid");
    rig.os.define(msrZone + "enabled", "0");
    EXPECT_THAT(errorOf([&] { rig.set("power-limit=10"); }), HasSubstr("switched off"));
    defineMmioZone(rig.os, "15000000");
    EXPECT_THAT(rig.set("power-limit=10"), ElementsAre(mmioZone + "constraint_0_power_limit_uw=10000000"));
}

TEST(PlatformProfileKnob, IsSetUnderneathAPowerLimitAndRestored) {
    const std::string node = "/sys/firmware/acpi/platform_profile";
    const std::string limit = msrZone + "constraint_0_power_limit_uw=";
    Rig<Demo> rig("hybrid");
    rig.set("power-limit=20");
    EXPECT_THAT(rig.set("platform-profile=low-power"),
                ElementsAre(limit + "45000000", node + "=low-power", limit + "20000000"));
    EXPECT_THAT(settingsOf(rig.os), testing::Contains(testing::Pair("platform-profile", "low-power")));
    EXPECT_THAT(rig.revert(), ElementsAre(limit + "45000000", node + "=balanced"));
}

TEST(PlatformProfileKnob, IsUnavailableWhereAbsentOrWhereItCouldNotBePutBack) {
    Demo server("server:1");
    EXPECT_THAT(knobNamed(server, "platform-profile").reason, HasSubstr("no platform profiles"));
    Demo laptop("hybrid");
    laptop.define("/sys/firmware/acpi/platform_profile_choices", "quiet balanced custom");
    laptop.define("/sys/firmware/acpi/platform_profile", "custom");
    EXPECT_THAT(knobNamed(laptop, "platform-profile").reason, HasSubstr("could not be put back"));
}

TEST(IdleLimitKnob, NamesTheBootArgumentThatLeavesNoStates) {
    LinuxBox os("acpi-cpufreq");
    os.define("/proc/cmdline", "quiet idle=poll");
    EXPECT_THAT(knobNamed(os, "idle-limit").reason, HasSubstr("idle=poll"));
}

TEST(IdleLimitKnob, IsUnavailableUnlessFreeBsdIdlesThroughAcpi) {
    Rig<Demo> rig("i5-650");
    rig.os.define("machdep.idle", "hlt");
    EXPECT_THAT(errorOf([&] { rig.set("idle-limit=C3"); }), HasSubstr("machdep.idle=hlt"));
}

TEST(IdleLimitKnob, OffersOnlyWhatTheEventTimerAllows) {
    Rig<HwpBox> rig;
    rig.os.define("machdep.idle", "acpi");
    rig.os.define("kern.eventtimer.choice", "LAPIC(600) HPET(550)");
    rig.os.defineWritable("kern.eventtimer.timer", "LAPIC");
    rig.os.define("kern.eventtimer.et.LAPIC.flags", "15");
    rig.os.define("kern.eventtimer.et.HPET.flags", "3");
    EXPECT_THAT(knobNamed(rig.os, "idle-limit").choices, ElementsAre("C1", "C2"));
    EXPECT_THAT(errorOf([&] { rig.set("idle-limit=C3"); }), HasSubstr("choose another event-timer"));

    const auto check = [&](const char* timer) {
        return checkChanges(knobsOf(rig.os), detectMachine(rig.os), {{"idle-limit", "C3"}, {"event-timer", timer}});
    };
    EXPECT_EQ(check("HPET").front().knob, "event-timer");
    rig.set("event-timer=HPET");
    EXPECT_THROW(check("LAPIC"), Conflict);
}

TEST(Powerd, AChangeThatNeededNoWriteIsStillWatched) {
    for (const auto& [change, harmless] : {std::pair("turbo=off", "3200"), {"max-mhz=1600", "1200"}}) {
        Rig<Demo> rig("i5-650");
        rig.os.defineProcess("powerd");
        rig.os.write("dev.cpu.0.freq", "1600");
        EXPECT_THAT(knobNamed(rig.os, parseChange(change).knob.c_str()).warning, HasSubstr("powerd"));
        EXPECT_THAT(rig.set(change), IsEmpty());
        rig.os.write("dev.cpu.0.freq", harmless);
        EXPECT_EQ(rig.changer.changes().at(0).overwritten, "");
        rig.os.write("dev.cpu.0.freq", "3201");
        EXPECT_THAT(rig.changer.changes().at(0).overwritten, HasSubstr("'3201' by a daemon, probably powerd"));
    }
}

Result runIdleExperiment(Demo& os, const SamplerOptions& sampling, const std::function<bool()>& duringRuns) {
    Journal journal;
    SettingsChanger changer(os, journal);
    Result result{{.cpus = "0", .runs = 3, .seed = 1, .factors = {{"idle-limit", {"C1", "C2"}}}},
                  Sampler(os, sampling).machine(),
                  nullptr,
                  {}};
    runExperiment({os, sampling, &changer, duringRuns, [](const auto&, double) {}}, result);
    return result;
}

TEST(Powerd, ItsOrdinaryWorkDisturbsNoRun) {
    Demo os("i5-650");
    os.defineProcess("powerd");
    int polls = 0;
    const Result result = runIdleExperiment(os, {}, [&] {
        return os.write("dev.cpu.0.freq", std::array{"1200", "3201", "3200", "2400"}.at(++polls % 4)) != 0;
    });
    ASSERT_EQ(result.runsDone(), 6);
    for (const auto& run : result.runs) {
        EXPECT_THAT(run.disturbances.texts(), testing::Each(testing::Not(HasSubstr("setting"))));
    }
}

TEST(FreeBsdEpp, IsNotReadAroundEachRunOnAnUntouchedCpu) {
    Demo os("i5-650");
    int reads = 0;
    os.define("dev.hwpstate_intel.3.epp", [&] {
        ++reads;
        return "50";
    });
    SamplerOptions sampling;
    sampling.untouched = CpuSet{3};
    runIdleExperiment(os, sampling, [] { return false; });
    EXPECT_LE(reads, 2); // Once by the runner and once by the tuner.
}

TEST(FreeBsdEpp, UnderPackageControlIsOneValueThatMustBeKnown) {
    Rig<HwpBox> rig;
    rig.os.define("machdep.hwpstate_pkg_ctrl", "1");
    EXPECT_THAT(errorOf([&] { rig.set("epp=0@1"); }), HasSubstr("takes no CPU list"));
    EXPECT_THAT(rig.set("epp=0"), ElementsAre("dev.hwpstate_intel.0.epp=0", "dev.hwpstate_intel.1.epp=0"));
    rig.revert();
    rig.os.write("dev.hwpstate_intel.0.epp", "100");
    EXPECT_THAT(errorOf([&] { rig.set("epp=0"); }), HasSubstr("the one in force is unknown"));
}

TEST(FreeBsdEpp, KeepsTheScaleThatItWasFoundWith) {
    Rig<HwpBox> rig;
    EXPECT_THAT(errorOf([&] { rig.set("epp=255"); }), HasSubstr("from 0 to 100"));
    rig.os.write("dev.hwpstate_intel.0.epp", "128");
    rig.set("epp=0");
    EXPECT_THAT(rig.set("epp=255@1"), testing::Contains("dev.hwpstate_intel.1.epp=255"));
    EXPECT_THAT(rig.set("epp=255"), testing::Contains("dev.hwpstate_intel.0.epp=255"));
}

TEST(FreeBsdEpp, IsOfferedUnderAmdCppc) {
    Rig<WithWriteLog<TableOs>> rig(Platform::FreeBsd);
    rig.os.define("hw.ncpu", "1");
    rig.os.define("dev.cpufreq.0.freq_driver", "hwpstate_amd0");
    rig.os.define("dev.cpu.0.freq_levels", "3600/-1");
    rig.os.defineWritable("dev.hwpstate_amd.0.epp", "0");
    EXPECT_THAT(rig.set("epp=255"), ElementsAre("dev.hwpstate_amd.0.epp=255"));
    EXPECT_THAT(knobNamed(rig.os, "max-mhz").reason, HasSubstr("machdep.hwpstate_amd_cppc_enable=0"));
}

} // namespace
} // namespace turboscope
