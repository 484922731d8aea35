#include "os/posix_os.h"
#include "sampling/arithmetic.h"
#include "sampling/hardware/hardware_reader.h"
#include "support/files.h"
#include "support/made_up_machine.h"

namespace turboscope {
namespace {

/// The sample over one second in which a machine's nodes went from `before` to `after`.
Sample sampleBetween(const std::string& before, const std::string& after) {
    MadeUpMachine os(before);
    Sampler sampler(os, {});
    os.set(after);
    return sampleAfter(1, os, sampler);
}

TEST(LinuxReaders, TimeIsBusyIdleOrStolen) {
    const CpuSample cpu = sampleBetween("~/present:0\n/proc/stat:cpu 9 9 9 9\n/proc/stat:cpu0 0 0 0 0 0 0 0 0 0 0",
                                        "/proc/stat:cpu0 20 5 5 40 10 5 5 10 20 0")
                              .cpus.at(0);
    EXPECT_FLOAT_EQ(cpu.busyPct, 40);
    EXPECT_FLOAT_EQ(cpu.stolenPct, 10);
    EXPECT_FLOAT_EQ(cpu.idlePct(), 50);
}

TEST(LinuxReaders, InterruptsFollowTheHeaderAndWrap) {
    const auto table = [](std::uint32_t more) {
        return fmt::format(
            "/proc/interrupts: CPU0 CPU2\n/proc/interrupts: 24: 0 {} PCI-MSI 1-edge nvme0\n"
            "/proc/interrupts:LOC: 0 {} Local timer interrupts\n/proc/interrupts:TLB: 0 {} TLB shootdowns\n"
            "/proc/interrupts:ERR: {}\n",
            3 * more, UINT32_MAX + 10 * more, more, 100 * more);
    };
    const Sample sample = sampleBetween(table(0) + "~/online:0,2", table(7));
    EXPECT_EQ(sample.find(2)->timerPerS, 70);
    EXPECT_EQ(sample.find(2)->ipisPerS, 7);
    EXPECT_EQ(sample.find(2)->interruptsPerS, 98);
    EXPECT_EQ(sample.find(0)->interruptsPerS, 0);
    EXPECT_EQ(sample.busiestInterrupt, "nvme0");
}

const std::string twoPackages = "~/present:0-1\n~/cpu0/topology/physical_package_id:0\n~/cpu0/topology/core_id:4\n"
                                "~/cpu1/topology/physical_package_id:1\n~/cpu1/topology/core_id:4\n";

std::string hwmonSensor(int device, int input, const char* label, int celsius) {
    return fmt::format("/sys/class/hwmon/hwmon{0}/temp{1}_label:{2}\n/sys/class/hwmon/hwmon{0}/temp{1}_input:{3}000\n",
                       device, input, label, celsius);
}

TEST(LinuxReaders, CoretempIsMatchedByItsLabels) {
    const Sample sample =
        sampleBetween(twoPackages + "/sys/class/hwmon/hwmon0/name:nvme\n/sys/class/hwmon/hwmon1/name:coretemp\n" +
                          hwmonSensor(0, 1, "Composite", 99) + hwmonSensor(1, 1, "Package id 1", 61) +
                          hwmonSensor(1, 6, "Core 4", 58) + "~/cpu1/thermal_throttle/core_throttle_count:3",
                      "~/cpu1/thermal_throttle/core_throttle_count:4");
    EXPECT_EQ(sample.temperatureC(), 61);
    EXPECT_EQ(sample.find(1)->temperatureC, 58);
    EXPECT_FALSE(known(sample.find(0)->temperatureC));
    EXPECT_TRUE(sample.find(1)->throttled);
    EXPECT_FALSE(sample.find(0)->throttled);
}

TEST(LinuxReaders, K10tempPrefersTdieAndKeepsPackagesInOrder) {
    const Sample sample = sampleBetween(
        twoPackages + "/sys/class/hwmon/hwmon9/name:k10temp\n/sys/class/hwmon/hwmon10/name:k10temp\n" +
            hwmonSensor(9, 1, "Tctl", 77) + hwmonSensor(9, 2, "Tdie", 50) + hwmonSensor(10, 1, "Tctl", 40),
        hwmonSensor(10, 1, "Tctl", 45));
    ASSERT_EQ(sample.packages.size(), 2U);
    EXPECT_EQ(sample.packages[0].temperatureC, 50);
    EXPECT_EQ(sample.packages[1].temperatureC, 45);
}

TEST(LinuxReaders, PowercapEnergyWrapsAndAResetIsNoSpike) {
    const std::string zone = "/sys/class/powercap/intel-rapl:0/";
    const std::string start =
        fmt::format("~/present:0\n{0}name:package-0\n{0}max_energy_range_uj:262143000000\n{0}energy_uj:", zone);
    EXPECT_NEAR(sampleBetween(start + "262133000000", zone + "energy_uj:15000000").watts(), 25, 0.01);
    EXPECT_FALSE(known(sampleBetween(start + "200000000000", zone + "energy_uj:15000000").watts()));
}

TEST(LinuxReaders, CppcIsUsedOnlyIfItAgreesWithTheProbe) {
    for (const double probeMhz : {3000, 2000}) {
        MadeUpMachine os("~/present:0\n~/cpu0/acpi_cppc/reference_perf:10\n~/cpu0/acpi_cppc/nominal_perf:20\n"
                         "~/cpu0/acpi_cppc/nominal_freq:2000");
        os.define(cpuFolder + "/cpu0/acpi_cppc/feedback_ctrs", [reads = 0]() mutable {
            ++reads;
            return fmt::format("ref:{} del:{}", 100'000'000L * reads, 300'000'000L * reads);
        });
        os.probeMhz = probeMhz;
        Sampler sampler(os, {});
        const CpuSample cpu = sampleAfter(1, os, sampler).cpus.at(0);
        EXPECT_EQ(cpu.source, probeMhz == 3000 ? ClockSource::Cppc : ClockSource::Probe);
        EXPECT_EQ(cpu.busyMhz, probeMhz);
    }
}

TEST(LinuxReaders, CppcDoubtsOnlyTheClockOfANearlyIdleCpu) {
    const auto clockOf = [](double busyS, double mhz) {
        const Machine machine{.cpus = {{}}, .kinds = {{.turboMhz = 5000}}};
        const Counters before{.cpus = {{.online = true, .cppcReference = 0, .cppcDelivered = 0}}};
        const Counters after{.time = {1},
                             .cpus = {{.online = true,
                                       .cppcReference = busyS * 3e9,
                                       .cppcDelivered = busyS * mhz * 1e6,
                                       .cppcReferenceMhz = 3000}}};
        return formatFixed(computeSample(machine, ClockSource::Cppc, before, after).cpus.at(0).peakMhz, 0);
    };
    EXPECT_EQ(clockOf(0.1, 5100), "5100");
    EXPECT_EQ(clockOf(0.0002, 5100), "-");
    EXPECT_EQ(clockOf(0.01, 7000), "-");
    EXPECT_EQ(clockOf(0.1, 7000), "7000");
}

TEST(LinuxReaders, TheKernelsClockIsNotTakenWhereItMayBeARequest) {
    const auto clockOf = [](const char* driver, int busyTicks, int idleTicks, int khz) {
        MadeUpMachine os(
            cpuinfoOf("AuthenticAMD", 0x1A, 2, "aperfmperf") +
            fmt::format("/proc/stat:cpu0 0 0 0 0\n{0}affected_cpus:0\n{0}related_cpus:0\n{0}scaling_driver:{1}\n"
                        "{0}scaling_min_freq:1210811\n{0}scaling_cur_freq:{2}",
                        "~/cpufreq/policy0/", driver, khz));
        Sampler sampler(os, {ClockSource::Kernel});
        os.set(fmt::format("/proc/stat:cpu0 {} 0 0 {}", busyTicks, idleTicks));
        return formatFixed(sampleAfter(1, os, sampler).cpus.at(0).busyMhz, 0);
    };
    EXPECT_EQ(clockOf("amd-pstate-epp", 95, 5, 4123456), "4123");
    EXPECT_EQ(clockOf("amd-pstate-epp", 95, 5, 1210811), "-");
    EXPECT_EQ(clockOf("amd-pstate-epp", 497, 3, 1210811), "-");
    EXPECT_EQ(clockOf("acpi-cpufreq", 497, 3, 2200000), "-");
    EXPECT_EQ(clockOf("amd-pstate", 95, 5, 2345678), "-");
    EXPECT_EQ(clockOf("amd-pstate-epp", 100, 0, 1210811), "1211") << "a CPU that never idled is really there";
}

TEST(LinuxReaders, ThePackagesThrottleCountMarksItsCpus) {
    const Sample sample = sampleBetween(twoPackages + "~/cpu0/thermal_throttle/package_throttle_count:9\n"
                                                      "~/cpu1/thermal_throttle/package_throttle_count:3",
                                        "~/cpu1/thermal_throttle/package_throttle_count:4");
    EXPECT_FALSE(sample.find(0)->throttled);
    EXPECT_TRUE(sample.find(1)->throttled);
}

TEST(LinuxReaders, IdleMissesAreSharesOfAllEntriesAndOnlyEnteredStatesAreRead) {
    const auto state = [](int depth, int usage, int above, int below) {
        return fmt::format("{0}{1}/name:C{1}\n{0}{1}/time:{2}\n{0}{1}/usage:{2}\n{0}{1}/above:{3}\n{0}{1}/below:{4}\n",
                           "~/cpu0/cpuidle/state", depth, usage, above, below);
    };
    MadeUpMachine os("~/present:0\n" + state(0, 5, 0, 5) + state(1, 9, 2, 2) + state(2, 7, 3, 1) + state(3, 4, 4, 0));
    Sampler sampler(os, {});
    os.set(state(0, 25, 0, 15) + state(2, 87, 33, 6));
    os.log = {};
    const CpuSample cpu = sampleAfter(1, os, sampler).cpus.at(0);
    EXPECT_EQ(cpu.idleTooDeepPct, 30);
    EXPECT_EQ(cpu.idleTooShallowPct, 15);
    EXPECT_THAT(os.log.nodesRead, testing::Each(testing::Not(testing::ContainsRegex("state[13]/(above|below)"))));
    EXPECT_FALSE(known(sampleAfter(1, os, sampler).cpus.at(0).idleTooDeepPct)) << "there was no entry to miss";
}

TEST(LimitReasons, TheSameBitMeansDifferentThingsByModel) {
    constexpr std::uint64_t bit10 = 0x400;
    EXPECT_EQ(decodeLimitReasons(ReasonLayout::Skylake, bit10), limitBit(Limit::Power));
    EXPECT_EQ(decodeLimitReasons(ReasonLayout::HaswellXeon, bit10), limitBit(Limit::ActiveCores));
    EXPECT_EQ(decodeLimitReasons(ReasonLayout::Goldmont, bit10), limitBit(Limit::Thermal));
    EXPECT_EQ(decodeLimitReasons(ReasonLayout::Haswell, 0x101), limitBit(Limit::Prochot) | limitBit(Limit::Current));
    EXPECT_EQ(decodeLimitReasons(ReasonLayout::Skylake, 0xFFFF0000), 0U) << "the sticky log is not live";
}

TEST(LimitReasons, ReachTheSample) {
    WatchedSimulator os("hybrid");
    Sampler sampler(os, {});
    EXPECT_EQ(sampleAfter(1, os, sampler).packages.at(0).limits, 0U);
    for (int cpu = 0; cpu < 16; ++cpu) {
        os.setLoad(cpu, 1);
    }
    EXPECT_EQ(sampleAfter(1, os, sampler).packages.at(0).limits, limitBit(Limit::Power));
    os.setFaults({.overheated = true});
    EXPECT_TRUE(sampleAfter(1, os, sampler).packages.at(0).limitedBy(Limit::Thermal));
}

const std::string freeBsdStart =
    "hw.ncpu: 1\nkern.cp_times: 0 0 0 0 0 0 0 0 0 0\ndev.cpu.0.cx_supported: C1/1/1 C2/3/104\n"
    "dev.cpu.0.cx_usage_counters: 100 100\n";
const std::string freeBsdLater = "kern.cp_times: 10 0 10 5 75 0 0 0 0 0\ndev.cpu.0.cx_usage_counters: 110 130\n";

TEST(FreeBsdReaders, CountersGiveSharesOfEntriesBesideTheLoad) {
    const Sample sample = sampleBetween(
        freeBsdStart +
            "dev.cpu.0.temperature: 49.0C\ndev.cpu.0.freq_levels: 2501/35000 2500/35000\ndev.cpu.0.freq: 2501",
        freeBsdLater);
    ASSERT_EQ(sample.cpus.size(), 1U);
    EXPECT_EQ(sample.cpus[0].busyPct, 25);
    EXPECT_EQ(sample.cpus[0].wakeUpsPerS, 40);
    EXPECT_EQ(sample.cpus[0].statePct[1], 75);
    EXPECT_EQ(sample.cpus[0].temperatureC, 49);
    EXPECT_EQ(sample.cpus[0].requestedMhz, 2501);
}

TEST(FreeBsdReaders, DurationsGiveSharesOfTimeInTheirTwoUnits) {
    const CpuSample cpu = sampleBetween(freeBsdStart + "dev.cpu.0.cx_duration_counters: 0 0",
                                        freeBsdLater + "dev.cpu.0.cx_duration_counters: 262144 500000")
                              .cpus.at(0);
    EXPECT_NEAR(cpu.statePct[0], 25, 0.01);
    EXPECT_NEAR(cpu.statePct[1], 50, 0.01);
}

TEST(FreeBsdReaders, ZeroedCountersAndAnInvalidTemperatureAreMissing) {
    const CpuSample cpu =
        sampleBetween(freeBsdStart + "dev.cpu.0.temperature: -273.2C", "dev.cpu.0.cx_usage_counters: 5 200").cpus.at(0);
    EXPECT_FALSE(known(cpu.wakeUpsPerS) || known(cpu.statePct[1]) || known(cpu.temperatureC));
}

TEST(FreeBsdReaders, AnOldKernelListsItsStatesAndGivesOnlyTheLoad) {
    MadeUpMachine os("hw.ncpu: 1\nkern.cp_times: 0 0 0 0 0\ndev.cpu.0.cx_supported: C1/1 C2/85\n"
                     "dev.cpu.0.cx_usage: 100.00% 0.00%");
    Sampler sampler(os, {});
    os.set("kern.cp_times: 1 0 0 0 3");
    EXPECT_EQ(sampleAfter(1, os, sampler).cpus.at(0).busyPct, 25);
    EXPECT_EQ(sampler.machine()->idleBasis, IdleBasis::None);
    EXPECT_EQ(sampler.machine()->cpus.at(0).idleStates.at(1).latencyUs, 85);
}

TEST(FreeBsdReaders, TheI5DemoGrantsItsSecondStepOnlyWithDeepSleep) {
    WatchedSimulator os("i5-650");
    os.setLoad(0, 1);
    Sampler sampler(os, {});
    const CpuSample shallow = sampleAfter(1, os, sampler).cpus.at(0);
    EXPECT_EQ(sampler.machine()->turboSteps(0, shallow.busyMhz), 1);
    EXPECT_NEAR(shallow.timerPerS, 250, 1);
    os.write("dev.cpu.2.cx_lowest", "C2");
    os.write("dev.cpu.3.cx_lowest", "C2");
    EXPECT_EQ(sampler.machine()->turboSteps(0, sampleAfter(1, os, sampler).cpus.at(0).busyMhz), 2);
}

TEST(FreeBsdReaders, ASuspendIsAJumpOfTheWallClock) {
    WallClockJumps jumps;
    EXPECT_EQ(jumps.add(10, 1000, 10), 0);
    EXPECT_EQ(jumps.add(11, 1001.25, 11), 0) << "a small correction";
    EXPECT_EQ(jumps.add(12, 1007.25, 17), 0) << "a stall between the clocks";
    EXPECT_EQ(jumps.add(18, 900, 18), 0) << "a step back";
    EXPECT_EQ(jumps.add(19, 1501, 19), 600);
    EXPECT_EQ(jumps.add(20, 1502, 20), 600);
}

} // namespace
} // namespace turboscope
