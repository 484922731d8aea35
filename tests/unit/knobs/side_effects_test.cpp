// What a write resets besides its own node comes back, or the change is refused and what is in the way is named.
#include "experiment/tune/tuning.h"
#include "knobs/persist/persist.h"
#include "support/test_machines.h"

namespace turboscope {
namespace {

using testing::AllOf;
using testing::Not;

/// `flags` are the kernel's PF_ bits.
void defineTask(TableOs& os, int pid, const std::string& name, const std::string& cpus, unsigned flags = 0) {
    const std::string folder = fmt::format("/proc/{0}/task/{0}/", pid);
    os.define(folder + "status", fmt::format("Name:\t{}\nCpus_allowed_list:\t{}\n", name, cpus));
    os.define(folder + "stat", fmt::format("{} ({}) S 1 1 1 0 -1 {} 0", pid, name, flags));
}

TEST(SmtKnob, IsRefusedWhileATaskIsPinnedToSecondThreadsAlone) {
    Rig<Demo> rig("server:4");
    defineTask(rig.os, 20, "ksoftirqd/1", "1", 0x04200000);
    defineTask(rig.os, 21, "irq/30-wifi", "3", 0x00200000);
    defineTask(rig.os, 22, "on-a-core", "0-1");
    rig.set("smt=off");
    rig.revert();
    defineTask(rig.os, 812, "jackd", "1,3");
    EXPECT_THAT(errorOf([&] { rig.set("smt=off"); }),
                AllOf(HasSubstr("jackd (pid 812) to CPUs 1,3"), Not(HasSubstr("pid 2"))));
    EXPECT_THAT(rig.os.takeWrites(), IsEmpty());
}

TEST(SmtKnob, IsRefusedWhereAnOldKernelWouldUnpinATaskInACpuset) {
    Rig<Demo> rig("server:4");
    rig.os.define("/proc/self/mounts", "cgroup2 /sys/fs/cgroup cgroup2 rw 0 0");
    rig.os.define("/sys/fs/cgroup/box/cpuset.cpus.effective", "0-3");
    defineTask(rig.os, 30, "pinned", "0");
    rig.os.define("/proc/30/task/30/cpuset", "/box");
    EXPECT_EQ(findKnob(knobsOf(rig.os), "smt")->reason, "");
    rig.os.define("/proc/sys/kernel/osrelease", "6.1.0");
    EXPECT_THAT(errorOf([&] { rig.set("smt=off"); }), HasSubstr("pinned (pid 30) to CPU 0"));
}

TEST(SmtKnob, RestoresIrqsAndCpusetsParentFirst) {
    const Strings nodes{"/sys/fs/cgroup/cpuset/a/cpuset.cpus", "/sys/fs/cgroup/cpuset/a/b c/cpuset.cpus",
                        "/proc/irq/9/smp_affinity_list"};
    Rig<Demo> rig("server:4");
    rig.os.define("/proc/self/mounts", "none /sys/fs/cgroup/cpuset cgroup rw,cpuset 0 0");
    for (const std::string& node : nodes) {
        rig.os.defineWritable(node, "1");
    }
    rig.os.intercept = [&](const std::string& /*node*/, const std::string& value) {
        for (const std::string& reset : value == "off" ? nodes : Strings()) {
            rig.os.Simulator::write(reset, "");
        }
        return std::nullopt;
    };
    rig.set("smt=off");
    EXPECT_THAT(rig.revert(), ElementsAre("smt/control=on", nodes[2] + "=1", nodes[0] + "=1", nodes[1] + "=1"));
}

TEST(SmtKnob, IsRefusedForAChoiceOfCpusThatTheHelperMayNotWrite) {
    Rig<Demo> rig("server:4");
    rig.os.define("/proc/self/mounts", "none /dev/cpuset cgroup rw,cpuset,noprefix 0 0");
    rig.os.define("/dev/cpuset/audio/cpus", "2-3");
    rig.os.define("/dev/cpuset/first/cpus", "0");
    rig.os.define("/sys/fs/resctrl/quiet/cpus_list", "1");
    EXPECT_THAT(errorOf([&] { rig.set("smt=off"); }),
                HasSubstr("the choice of CPUs in /dev/cpuset/audio/cpus, /sys/fs/resctrl/quiet/cpus_list;"));
}

TEST(GovernorKnob, RestoresTheTunablesThatTheKernelFreesWithIt) {
    for (const std::string& folder : {cpuFolder + "/cpufreq/", policyNode(1, "")}) {
        Rig<LinuxBox> rig("acpi-cpufreq");
        std::string rateUs = "5000";
        const auto inUse = [&] { return rig.os.text(policyNode(1, "scaling_governor")) == "schedutil"; };
        rig.os.define(
            folder + "schedutil/rate_limit_us", [&] { return inUse() ? std::optional(rateUs) : std::nullopt; },
            [&](const std::string& value) {
                rateUs = value;
                return inUse() ? 0 : ENOENT;
            });
        rig.set("governor=performance");
        rateUs = "1000";
        rig.revert();
        EXPECT_EQ(rateUs, "5000");
    }
}

TEST(ClockLimits, ACapThatTurboOffHidesComesBack) {
    Rig<Demo> rig("server:2");
    rig.os.write(policyNode(0, "scaling_max_freq"), "3500000");
    rig.os.write(noTurboNode, "1");
    rig.set("max-mhz=1500");
    EXPECT_THAT(rig.inForce(), ElementsAre("max-mhz=1500"));
    EXPECT_EQ(rig.os.text(noTurboNode), "1");
    EXPECT_EQ(rig.os.text(policyNode(0, "scaling_max_freq")), "1500000");
    rig.revert();
    EXPECT_EQ(rig.os.text(noTurboNode), "1");
    rig.os.write(noTurboNode, "0");
    EXPECT_EQ(rig.os.text(policyNode(0, "scaling_max_freq")), "3500000");
    EXPECT_EQ(rig.os.text(policyNode(1, "scaling_max_freq")), "3800000");
}

TEST(ClockLimits, AFloorThatTheCapHidesComesBack) {
    Rig<Demo> rig("server:1");
    rig.os.write(policyNode(0, "scaling_min_freq"), "3000000");
    rig.os.write(policyNode(0, "scaling_max_freq"), "2000000");
    rig.set("min-mhz=1000");
    EXPECT_EQ(rig.os.text(policyNode(0, "scaling_max_freq")), "2000000");
    rig.revert();
    EXPECT_EQ(rig.os.text(policyNode(0, "scaling_max_freq")), "2000000");
    rig.os.write(policyNode(0, "scaling_max_freq"), "3800000");
    EXPECT_EQ(rig.os.text(policyNode(0, "scaling_min_freq")), "3000000");
}

TEST(ClockLimits, OurFloorGoesEvenIfALowerCapHidesItByThen) {
    Rig<Demo> rig("server:1");
    rig.set("min-mhz=3000");
    rig.os.write(policyNode(0, "scaling_max_freq"), "2000000");
    rig.revert();
    rig.os.write(policyNode(0, "scaling_max_freq"), "3800000");
    EXPECT_EQ(rig.os.text(policyNode(0, "scaling_min_freq")), "800000");
}

TEST(ClockLimits, ACapThatHeatOrTheFirmwareHidesIsNotTouched) {
    for (const bool heat : {true, false}) {
        Rig<LinuxBox> rig("acpi-cpufreq");
        rig.os.requestKhz = {2200000, 2200000};
        rig.os.heatKhz = 1500000;
        rig.os.define("/sys/class/thermal/cooling_device0/type", "Processor");
        rig.os.define("/sys/class/thermal/cooling_device0/cur_state", heat ? "2" : "0");
        rig.os.define(policyNode(0, "bios_limit"), heat ? "3001000" : "1500000");
        rig.os.define(policyNode(1, "bios_limit"), heat ? "3001000" : "1500000");
        EXPECT_THAT(errorOf([&] { rig.set("max-mhz=800"); }),
                    HasSubstr(heat ? "a thermal limit holds CPU 0 at 1500 MHz" : "the firmware's limit holds"));
        rig.set("turbo=off");
        rig.revert();
        EXPECT_THAT(rig.os.requestKhz, testing::Each(2200000));
    }
}

TEST(ClockLimits, TurboOffDoesNotTurnOurCapIntoARaise) {
    Rig<Demo> rig("server:1");
    rig.set("max-mhz=3000");
    rig.set("turbo=off");
    const std::vector<ChangeInForce> inForce = rig.changer.changes();
    EXPECT_EQ(inForce.at(1).found.at(0).value, "3800");

    const Machine machine = detectMachine(rig.os);
    const auto kept = keepSettings(rig.os, machine, readSettings(rig.os, machine),
                                   {inForce[0].change, inForce[1].change}, KeepFormat::Shell, inForce);
    EXPECT_THAT(kept.text, HasSubstr("3000000"));
}

TEST(EppKnob, PutsADynamicPreferenceBack) {
    for (const char* change : {"epp=power", "governor=performance"}) {
        Rig<LinuxBox> rig("amd-pstate-epp");
        std::string epp = "dynamic(profile:power)";
        rig.os.define(
            policyNode(0, "energy_performance_preference"), [&] { return epp; },
            [&](const std::string& value) {
                epp = value == "dynamic" ? "dynamic(profile:performance)" : value;
                return contains(value, "(") ? EINVAL : 0;
            });
        rig.os.intercept = [&](const std::string& node, const std::string& value) {
            epp = node.ends_with("governor") && value == "performance" ? value : epp;
            return std::nullopt;
        };
        rig.set(change);
        EXPECT_THAT(rig.revert(), testing::Contains("policy0/energy_performance_preference=dynamic")) << change;
    }
}

TEST(PlatformProfileKnob, IsRefusedUnderADaemonThatFollowsItButCanStillBeKept) {
    Rig<Demo> rig("hybrid");
    rig.os.defineProcess("power-profiles-");
    EXPECT_THAT(errorOf([&] { rig.set("platform-profile=low-power"); }), HasSubstr("power-profiles-daemon would"));
    const Machine machine = detectMachine(rig.os);
    EXPECT_THAT(keepSettings(rig.os, machine, readSettings(rig.os, machine),
                             {parseChange("platform-profile=low-power")}, KeepFormat::Systemd)
                    .text,
                HasSubstr("low-power"));
}

TEST(PlatformProfileKnob, RestoresTheLimitThatTheFirmwareReplaces) {
    const std::string limit = "/sys/class/powercap/intel-rapl:0/constraint_0_power_limit_uw";
    Rig<Demo> rig("hybrid");
    rig.os.write(limit, "20000000");
    rig.os.intercept = [&](const std::string& node, const std::string& /*value*/) {
        if (node.ends_with("platform_profile")) {
            rig.os.Simulator::write(limit, "45000000");
        }
        return std::nullopt;
    };
    rig.set("platform-profile=performance");
    rig.revert();
    EXPECT_EQ(rig.os.text(limit), "20000000");
}

TEST(Tune, VariesByDefaultOnlyWhatItCanPutBack) {
    Demo os("hybrid");
    const auto usual = [&] {
        Strings names;
        for (const Factor& factor : usualTuningFactors({}, detectMachine(os), knobsOf(os))) {
            names.push_back(factor.name);
        }
        return names;
    };
    EXPECT_THAT(usual(), ElementsAre("turbo", "governor", "epp", "max-mhz", "idle-limit", "platform-profile"));
    os.defineProcess("power-profiles-");
    EXPECT_THAT(usual(), ElementsAre("turbo", "governor", "epp", "max-mhz", "idle-limit"));
}

TEST(Changes, NoCpuNeverMeansAll) {
    Rig<Demo> rig("server:4");
    EXPECT_THAT(errorOf([&] { rig.changer.set({"max-mhz", "1500", CpuSet()}); }), HasSubstr("no CPU is chosen"));
    EXPECT_THAT(rig.os.takeWrites(), IsEmpty());
    rig.set("max-mhz=1500@1");
    rig.set("smt=off");
    EXPECT_THAT(rig.inForce(), ElementsAre("smt=off"));
    EXPECT_EQ(rig.os.text(policyNode(0, "scaling_max_freq")), "3800000");
}

TEST(Changes, OneOnACpuThatHasGoneOfflineGetsOnePlainNextStep) {
    Rig<Demo> rig("server:4");
    const NamedValues found = settingsOf(rig.os);
    rig.set("max-mhz=1500");
    rig.os.write(cpuFolder + "/cpu3/online", "0");
    rig.os.intercept = [](const std::string& node, const std::string& /*value*/) {
        return contains(node, "policy3") ? std::optional(EBUSY) : std::nullopt;
    };
    const std::string step =
        "max-mhz cannot be put back on CPU 3, which is offline: bring it online, then run turboscope-cli restore";
    EXPECT_EQ(errorOf([&] { rig.revert(); }), step);
    EXPECT_EQ(errorOf([&] { rig.revert(); }), "(no error)");
    EXPECT_EQ(errorOf([&] { rig.changer.recover(); }), step);
    rig.os.intercept = {};
    rig.os.write(cpuFolder + "/cpu3/online", "1");
    EXPECT_EQ(rig.changer.recover(), "put back what could not be put back earlier: max-mhz back to 3800");
    EXPECT_EQ(settingsOf(rig.os), found);
}

} // namespace
} // namespace turboscope
