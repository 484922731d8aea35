#include "base/json.h"
#include "base/quantities.h"
#include "machine/machine.h"
#include "machine/summary.h"
#include "sampling/monitor.h"
#include "support/files.h"
#include "support/made_up_machine.h"

#include <clocale>

// What users have seen other monitors get wrong.
namespace turboscope {
namespace {

struct Watching {
    Watching(Os& watched, double intervalS, SamplerOptions options = {})
        : os(watched),
          monitor(os, std::move(options), intervalS, true, [this](const Update& update) { seen.apply(update); }) {}

    const Sample& tick(int count = 1) {
        for (; count > 0; --count) {
            os.sleep(monitor.secondsUntilDue());
            monitor.tick();
        }
        return *seen.history.latest();
    }

    [[nodiscard]] Strings events() const {
        Strings texts;
        for (const Event& event : seen.events) {
            texts.push_back(event.text);
        }
        return texts;
    }

    Os& os;
    Timeline seen;
    Monitor monitor;
};

/// One Skylake CPU whose counters the test moves by hand.
class HandDrivenCpu : public MadeUpMachine {
public:
    explicit HandDrivenCpu(const std::string& more = "")
        : MadeUpMachine(cpuinfoOf("GenuineIntel", 6, 0x5E, "aperfmperf") +
                        "~/cpu0/cpuidle/state0/name:C1\n~/cpu0/cpuidle/state1/name:C6\n" + more) {
        run(1, 0.5, 1000);
    }

    std::optional<std::uint64_t> readMsr(int cpu, std::uint32_t address) override {
        return address == msr::tsc ? std::llround(tscMhz * 1e6 * now().steadyS) : MadeUpMachine::readMsr(cpu, address);
    }

    void run(double seconds, double busy, double mhz, bool booksSleep = true) {
        sleep(seconds);
        busyS_ += busy * seconds;
        idleS_ += (1 - busy) * seconds;
        cycles_ += busy * seconds * mhz * 1e6;
        defineMsr(0, msr::aperf, std::llround(cycles_));
        defineMsr(0, msr::mperf, std::llround(busyS_ * tscMhz * 1e6));
        set(fmt::format("/proc/stat:cpu0 {:.0f} 0 0 {:.0f} 0 0 0 0", 100 * busyS_, 100 * idleS_));
        if (booksSleep) {
            set(fmt::format("~/cpu0/cpuidle/state0/time:0\n~/cpu0/cpuidle/state0/usage:0\n"
                            "~/cpu0/cpuidle/state1/time:{:.0f}\n~/cpu0/cpuidle/state1/usage:{}",
                            idleS_ * 1e6, ++sleeps_));
        }
    }

    static constexpr double tscMhz = 1200;

private:
    double busyS_ = 0;
    double idleS_ = 0;
    double cycles_ = 0;
    int sleeps_ = 0;
};

TEST(FieldCase, ABarelyBusyCoreHasABusyClockAndAnAverageAndIsFlagged) {
    HandDrivenCpu os;
    Sampler sampler(os, {});
    os.run(1, 0.01, 4000);
    const CpuSample cpu = sampler.take().cpus.at(0);
    EXPECT_NEAR(cpu.busyMhz, 4000, 1);
    EXPECT_NEAR(cpu.avgMhz, 40, 0.1);
    EXPECT_TRUE(cpu.thinEvidence());
}

TEST(FieldCase, ANominalClockIsNeverCalledMeasured) {
    MadeUpMachine os(
        "~/present:0\n~/cpufreq/policy0/scaling_driver:cpufreq-dt\n~/cpufreq/policy0/scaling_cur_freq:2600000");
    Sampler sampler(os, {});
    const CpuSample cpu = sampleAfter(1, os, sampler).cpus.at(0);
    EXPECT_EQ(cpu.requestedMhz, 2600);
    EXPECT_FALSE(known(cpu.busyMhz));
    EXPECT_THAT(errorOf([&] { Sampler(os, {ClockSource::Kernel}); }),
                testing::HasSubstr("only the clock that it asked for"));
}

TEST(FieldCase, ThreeTimesBaseIsStillAHundredPercentBusy) {
    HandDrivenCpu os;
    Sampler sampler(os, {});
    os.run(1, 1, 3 * HandDrivenCpu::tscMhz);
    const CpuSample cpu = sampler.take().cpus.at(0);
    EXPECT_NEAR(cpu.busyMhz, 3600, 1);
    EXPECT_NEAR(cpu.busyPct, 100, 0.01);
    EXPECT_NEAR(totalStatePct(cpu), 0, 0.01);
}

TEST(FieldCase, ASleepThatIsBookedLateIsIdleThroughout) {
    HandDrivenCpu os;
    Sampler sampler(os, {.passive = true});
    for (const bool booked : {false, false, false, true, false}) {
        os.run(1, 0, 0, booked);
        const CpuSample cpu = sampler.take().cpus.at(0);
        EXPECT_EQ(cpu.busyPct, 0);
        EXPECT_NEAR(cpu.statePct[1], 100, 0.01);
    }
}

TEST(FieldCase, AmdsStatesAreRequestedNotReached) {
    HandDrivenCpu os;
    os.set(cpuinfoOf("AuthenticAMD", 0x19, 0x61, "aperfmperf cpb") + "msr 0 0x3fd 0x1");
    Sampler sampler(os, {});
    os.run(1, 0.5, 5000);
    const CpuSample cpu = sampler.take().cpus.at(0);
    EXPECT_EQ(sampler.machine()->idleBasis, IdleBasis::Requested);
    EXPECT_NEAR(cpu.statePct[1], 50, 0.1);
    EXPECT_TRUE(std::none_of(cpu.reachedPct.begin(), cpu.reachedPct.end(), known));
}

TEST(FieldCase, ThreeKindsOfCoreEachHaveTheirOwnClocksAndSiblings) {
    MadeUpMachine os(cpuinfoOf("GenuineIntel", 6, 0xAA, "ida") + "~/present:0-3");
    for (const auto& [cpu, siblings, baseMhz, maxMhz] :
         {std::tuple(0, "0-1", 1100, 4800), {1, "0-1", 1100, 4800}, {2, "2", 700, 3800}, {3, "3", 400, 2100}}) {
        os.set(fmt::format("~/cpu{0}/topology/physical_package_id:0\n"
                           "~/cpu{0}/topology/thread_siblings_list:{1}\n~/cpufreq/policy{0}/base_frequency:{2}000\n"
                           "~/cpufreq/policy{0}/cpuinfo_max_freq:{3}000",
                           cpu, siblings, baseMhz, maxMhz));
    }
    const Machine machine = *Sampler(os, {}).machine();
    EXPECT_THAT(machine.cores(), testing::UnorderedElementsAre(CpuSet{0, 1}, CpuSet{2}, CpuSet{3}));
    EXPECT_EQ(machine.kindOf(3).name, "LP-E");
    EXPECT_EQ(machine.kindOf(2).turboMhz, 3800);
    EXPECT_EQ(machine.turboSteps(1, 2100), 10);
    EXPECT_EQ(machine.turboSteps(3, 2100), 17);
}

TEST(FieldCase, AnOverstatedTopClockShowsItsOrigin) {
    MadeUpMachine os(cpuinfoOf("AuthenticAMD", 0x19, 0x61, "cpb") +
                     "~/cpufreq/policy0/cpuinfo_max_freq:7000000\n~/cpu0/acpi_cppc/nominal_freq:4500");
    EXPECT_THAT(
        machineFacts(*Sampler(os, {}).machine()),
        testing::Contains(testing::Pair("Max clock", testing::StartsWith("7000 MHz, from sysfs cpuinfo_max_freq"))));
}

TEST(FieldCase, ASuspendIsAMarkedGapAndSamplingGoesOn) {
    WatchedSimulator os("hybrid");
    os.setLoad(0, 1);
    Watching watching(os, 1);
    const double beforeS = watching.tick().timeS;
    os.resetCounters(3600);
    ++os.nodeGeneration;
    EXPECT_TRUE(watching.tick().gap);
    const Sample& after = watching.tick();
    EXPECT_THAT(watching.events(), testing::ElementsAre("suspend", "resumed"));
    EXPECT_NEAR(after.timeS - beforeS, 3602, 0.1);
    EXPECT_NEAR(after.cpus.at(0).busyMhz, 4800, 20);
    EXPECT_GT(totalStatePct(after.cpus.at(5)), 90);
}

TEST(FieldCase, CountersZeroedByAnotherToolGiveNoSpike) {
    WatchedSimulator os("i5-650");
    os.setLoad(0, 1);
    Sampler sampler(os, {});
    for (int i = 0; i < 4; ++i) {
        os.sleep(i % 2 == 0 ? 0.9 : 0.5); // So that every other reset does not show as a fall.
        os.resetCounters();
        const CpuSample cpu = sampleAfter(i % 2 == 0 ? 0.1 : 0.5, os, sampler).cpus.at(0);
        EXPECT_EQ(cpu.source, ClockSource::Probe);
        EXPECT_NEAR(cpu.peakMhz, 3333, 1);
    }
    EXPECT_NEAR(sampleAfter(1, os, sampler).cpus.at(0).busyMhz, 3333, 1);
}

TEST(FieldCase, TheEnergyCounterWrapsInALongRun) {
    WatchedSimulator os("hybrid");
    for (int cpu = 0; cpu < 16; ++cpu) {
        os.setLoad(cpu, 1);
    }
    Sampler sampler(os, {});
    for (int i = 0; i < 50; ++i) { // At 45 W it wraps every 97 minutes.
        ASSERT_NEAR(sampleAfter(300, os, sampler).watts(), 45, 0.01);
    }
    EXPECT_FALSE(known(sampleAfter(7200, os, sampler).watts())) << "a whole turn cannot be seen";
}

TEST(FieldCase, OfflineCpusAndASwitchOfSmtKeepTheirNumbers) {
    WatchedSimulator os("hybrid");
    os.write(cpuFolder + "/cpu0/online", "0");
    os.setLoad(8, 1);
    Watching watching(os, 1);
    EXPECT_EQ(watching.tick().cpus.front().cpu, 1);
    os.write(cpuFolder + "/smt/control", "off");
    EXPECT_TRUE(watching.tick().gap);
    EXPECT_EQ(watching.tick().find(3), nullptr);
    EXPECT_NEAR(watching.tick().find(8)->busyMhz, 3600, 1);
    EXPECT_EQ(watching.seen.machine->find(3)->firstSibling, 2);
    os.write(cpuFolder + "/smt/control", "on");
    EXPECT_TRUE(known(watching.tick(2).find(0)->busyMhz));
    EXPECT_THAT(watching.events(), testing::IsSupersetOf({"CPUs 1,3,5,7 offline", "CPUs 0-1,3,5,7 online"}));
}

TEST(FieldCase, AContainersOtherCpusAreNotOursToProbeOrLoad) {
    WatchedSimulator os("server:4");
    os.hasRegisters = false;
    os.setAllowedCpus({2, 3});
    Sampler sampler(os, {});
    const Sample sample = sampleAfter(1, os, sampler);
    EXPECT_EQ(os.log.wokenCpus, (CpuSet{2, 3}));
    EXPECT_TRUE(known(sample.find(0)->busyPct));
    EXPECT_THAT(errorOf([&] { requireUsable(*sampler.machine(), {0}); }), testing::HasSubstr("CPU 0 is not allowed"));
}

TEST(FieldCase, SlowReadsOnManyCpusMakeSamplingBackOffAndSaySo) {
    WatchedSimulator os("server:256");
    Watching watching(os, 1);
    os.secondsPerRead = 0.015;
    watching.tick(3);
    EXPECT_THAT(watching.events(), testing::ElementsAre(testing::HasSubstr("sampling slows to every")));
    EXPECT_GT(watching.monitor.secondsUntilDue(), 10);
    os.secondsPerRead = 0;
    EXPECT_NEAR(watching.tick(3).durationS, 1, 0.01);
}

TEST(FieldCase, ALocaleWithDecimalCommasChangesNoFigure) {
    struct Commas : std::numpunct<char> {
        [[nodiscard]] char do_decimal_point() const override { return ','; }
    };
    const std::locale usual = std::locale::global(std::locale(std::locale::classic(), new Commas));
    std::setlocale(LC_NUMERIC, "de_DE.UTF-8"); // Where it is installed.
    EXPECT_EQ(toLine(jsonNumber(parseNumber("3.25"), 2)), "3.25");
    EXPECT_EQ(csvLine({formatFixed(3.25, 2), formatClock(3250)}), "3.25,3.25 GHz\n");
    std::locale::global(usual);
}

TEST(FieldCase, WatchingWritesNothing) {
    for (const char* model : {"i5-650", "hybrid"}) {
        WatchedSimulator os(model);
        Watching(os, 1).tick(5);
        EXPECT_EQ(os.log.writes, 0);
    }
}

TEST(FieldCase, AChangeOfClocksourceIsMarked) {
    WatchedSimulator os("hybrid");
    Watching watching(os, 1);
    os.write(clocksourceFolder + "current_clocksource", "hpet");
    watching.tick(3);
    EXPECT_THAT(watching.events(), testing::ElementsAre("Clocksource: tsc → hpet"));
}

TEST(FieldCase, ALiftedLimitIsMarkedAtTheFirstSampleThatShowsIt) {
    struct Case {
        std::string node;
        const char* limited;
        const char* lifted;
        const char* mark;
    };
    WatchedSimulator plain("hybrid");
    const std::string deepest = std::to_string(Sampler(plain, {}).machine()->idleStates.size() - 1);
    for (const Case& each : {Case{"/intel_pstate/no_turbo", "1", "0", "Turbo: off → on"},
                             {"/cpufreq/policy0/scaling_max_freq", "2000000", "3000000", "Highest clock: 2000 on"},
                             {"/cpu4/cpuidle/state" + deepest + "/disable", "1", "0", "Deepest C-state: "}}) {
        WatchedSimulator os("hybrid");
        os.setLoad(0, 1);
        ASSERT_EQ(os.write(cpuFolder + each.node, each.limited), 0);
        Watching watching(os, 0.25);
        watching.tick(2);
        ASSERT_EQ(os.write(cpuFolder + each.node, each.lifted), 0);
        watching.tick();
        EXPECT_THAT(watching.events(), testing::ElementsAre(testing::HasSubstr(each.mark))) << each.node;
    }
}

TEST(FieldCase, HwpstateIntelsFreqIsNeverRead) {
    for (const char* driver : {"dev.cpufreq.0.freq_driver: hwpstate_intel0\ndev.cpu.0.freq_levels: 2592/-1 1296/-1",
                               "dev.cpu.0.freq_levels: 2592/-1"}) {
        MadeUpMachine os(std::string("hw.ncpu: 1\ndev.cpu.0.freq: 3688\n") + driver);
        Watching watching(os, 1);
        watching.tick(3);
        writeCapture(os, *watching.seen.machine);
        EXPECT_FALSE(os.log.nodesRead.contains("dev.cpu.0.freq"));
    }
}

TEST(FieldCase, PowerdsLevelsAreNotMarked) {
    for (const bool powerd : {true, false}) {
        WatchedSimulator os("i5-650");
        if (powerd) {
            os.defineProcess("powerd");
        }
        Watching watching(os, 1);
        for (const char* level : {"1200", "3201", "1200"}) {
            os.write("dev.cpu.0.freq", level);
            watching.tick(3);
        }
        EXPECT_EQ(watching.events().size(), powerd ? 0U : 3U);
    }
}

TEST(FieldCase, FollowingTheSettingsWakesNoUntouchedCpu) {
    const auto wakingReads = [](auto& os, const SamplerOptions& options) {
        Watching watching(os, 1, options);
        os.log = {};
        watching.tick(5);
        return std::count_if(os.log.nodesRead.begin(), os.log.nodesRead.end(), [](const std::string& node) {
            return node.ends_with("energy_performance_preference") || node.ends_with(".epp") ||
                   node.ends_with("power_limit_uw");
        });
    };
    WatchedSimulator server("server:4");
    EXPECT_EQ(wakingReads(server, {.passive = true}), 0);
    EXPECT_EQ(wakingReads(server, {.untouched = CpuSet{2, 3}}), wakingReads(server, {}) - 2);
    MadeUpMachine freeBsd("hw.ncpu: 2\ndev.cpufreq.0.freq_driver: hwpstate_intel0\n"
                          "dev.hwpstate_intel.0.epp: 50\ndev.hwpstate_intel.1.epp: 50");
    EXPECT_EQ(wakingReads(freeBsd, {.passive = true}), 0);
    EXPECT_EQ(wakingReads(freeBsd, {.untouched = CpuSet{1}}), 1);
}

} // namespace
} // namespace turboscope
