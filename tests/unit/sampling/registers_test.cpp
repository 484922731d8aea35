#include "sampling/arithmetic.h"
#include "sampling/hardware/hardware_reader.h"
#include "support/files.h"
#include "support/made_up_machine.h"

// What differs between models and kernels in the privileged counters.
namespace turboscope {
namespace {

using testing::HasSubstr;

/// One CPU whose registers count at given rates.
class CountingCpu : public MadeUpMachine {
public:
    CountingCpu(const char* vendor, int family, int model, const std::string& more = "")
        : MadeUpMachine(cpuinfoOf(vendor, family, model, "aperfmperf constant_tsc") + more) {
        sleep(1);
    }

    std::optional<std::uint64_t> readMsr(int cpu, std::uint32_t address) override {
        if (!hasRegisters || !countsPerS.contains(address)) {
            return MadeUpMachine::readMsr(cpu, address);
        }
        const std::uint64_t count = std::llround(countsPerS[address] * now().steadyS);
        return address == 0x613 || address == 0xC001029A ? bits(count + 0xFFFFFC00, 31, 0) : count; // These soon wrap.
    }
    [[nodiscard]] bool privileged() const override { return root; }

    Sample oneSecond() {
        Sampler sampler(*this, {});
        return sampleAfter(1, *this, sampler);
    }
    SourceStatus source(std::string_view name) { return sourceNamed(*Sampler(*this, {}).machine(), name); }

    std::map<std::uint32_t, double> countsPerS{{msr::tsc, 2e9}, {msr::mperf, 2e9}, {msr::aperf, 3e9}};
    bool root = true;
};

TEST(Registers, MperfRunsAtTheBaseClockOnClientsFromSkylakeOn) {
    for (const bool statesItsRates : {true, false}) {
        for (const int model : {0x8C, 0x9E, 0x9C}) {
            CountingCpu os("GenuineIntel", 6, model, statesItsRates ? "" : "/proc/cpuinfo:bogomips : 4838.40");
            if (statesItsRates) {
                os.defineCpuid(0, 0x15, 0, {2, 126, 38'400'000, 0});
                os.defineMsr(0, msr::platformInfo, 24 << 8);
            }
            os.countsPerS = {{msr::tsc, 2419.2e6}, {msr::mperf, 2400e6}, {msr::aperf, 4200e6}};
            const CpuSample cpu = os.oneSecond().cpus.at(0);
            EXPECT_NEAR(cpu.busyMhz, 4200, 0.1) << model;
            EXPECT_NEAR(cpu.busyPct, 100, 0.02) << model;
        }
    }
    CountingCpu xeon("GenuineIntel", 6, 0x55, "/proc/cpuinfo:bogomips : 4788.00");
    xeon.countsPerS = {{msr::tsc, 2394e6}, {msr::mperf, 2394e6}, {msr::aperf, 2992.5e6}};
    EXPECT_NEAR(xeon.oneSecond().cpus.at(0).busyMhz, 2992.5, 0.1);
}

TEST(Registers, OnlyAnECoresC6HoldsItsC7) {
    const auto reachedC6 = [](const Machine& machine) {
        Counters before{.cpus = {{.online = true}}, .hardware = {.cpus = {{0, 0, 0, 0, 0, {0, 0, 0, 0}}}}};
        Counters after = before;
        after.time.steadyS = 1;
        after.hardware.cpus[0] = {1, 1e9, 1e8, 1e8, 0, {0, 0, 5e8, 4e8}};
        return computeSample(machine, ClockSource::Msr, before, after).cpus.at(0).reachedPct[2];
    };
    EXPECT_EQ(reachedC6({.identity = {Vendor::Intel, 6, 0x97}, .cpus = {{.kind = 0}}, .kinds = {{}, {}}}), 50);
    EXPECT_EQ(reachedC6({.identity = {Vendor::Intel, 6, 0x97}, .cpus = {{.kind = 1}}, .kinds = {{}, {}}}), 10);
    EXPECT_EQ(reachedC6({.identity = {Vendor::Intel, 6, 0xBE}, .cpus = {{}}}), 10);
}

TEST(Registers, ThrottledTimeAndTheUncoreAreReadWhereTheModelHasThem) {
    for (const int model : {0x9E, 0x8F, 0x3C}) {
        CountingCpu os("GenuineIntel", 6, model);
        os.defineMsr(0, msr::raplUnits, 0xA0E03);
        os.defineMsr(0, 0x621, 0x1B);
        os.countsPerS[0x613] = 768;
        const PackageSample package = os.oneSecond().packages.at(0);
        EXPECT_EQ(formatFixed(package.powerLimitedPct, 0), model == 0x3C ? "-" : "75");
        EXPECT_EQ(formatFixed(package.uncoreMhz, 0), model == 0x3C ? "-" : "2700");
    }
}

TEST(Registers, TheUncoreDriverIsPreferred) {
    for (const char* files : {"~/intel_uncore_frequency/package_00_die_00/current_freq_khz:1800000",
                              "~/intel_uncore_frequency/uncore00/package_id:1\n"
                              "~/intel_uncore_frequency/uncore00/current_freq_khz:900000\n"
                              "~/intel_uncore_frequency/uncore01/package_id:0\n"
                              "~/intel_uncore_frequency/uncore01/current_freq_khz:1800000"}) {
        CountingCpu os("GenuineIntel", 6, 0x8F, files);
        os.defineMsr(0, 0x621, 0x1B);
        EXPECT_EQ(os.oneSecond().packages.at(0).uncoreMhz, 1800);
    }
}

TEST(Registers, ZenGivesEachCoresWatts) {
    CountingCpu os("AuthenticAMD", 0x19, 0x61);
    os.defineMsr(0, msr::amdRaplUnits, 0xA1003);
    os.countsPerS[0xC001029A] = 12.5 * 65536;
    EXPECT_NEAR(os.oneSecond().cpus.at(0).coreWatts, 12.5, 0.01);
}

TEST(Registers, TheZonesOfDiesAddUpOnlyOnIntel) {
    for (const bool intel : {true, false}) {
        CountingCpu os(intel ? "GenuineIntel" : "AuthenticAMD", intel ? 6 : 0x19, 0x55);
        for (const int die : {0, 1}) {
            const std::string zone = fmt::format("/sys/class/powercap/intel-rapl:{}/", die);
            os.define(zone + "name", fmt::format("package-0-die-{}", die));
            os.define(zone + "energy_uj", [&] { return fmt::format("{:.0f}", 100e6 * os.now().steadyS); });
        }
        EXPECT_NEAR(os.oneSecond().watts(), intel ? 200 : 100, 0.01);
    }
}

TEST(Registers, PackageSleepIsReadFromTheDiesPmuWhereThatIsItsName) {
    WatchedSimulator os("server:2");
    os.define("/sys/bus/event_source/devices/cstate_die/type", "12");
    os.define("/sys/bus/event_source/devices/cstate_die/events/c6-residency", "event=0x3fd");
    Sampler sampler(os, {});
    EXPECT_GT(sampleAfter(1, os, sampler).packages.at(0).reachedPct[2], 50);
}

TEST(Registers, ALateReadDoesNotChangeTheWatts) {
    struct LateOnce : HardwareSource {
        explicit LateOnce(Os& machine) : os(machine), reader(openHardware(machine)) {}
        void read(const CpuSet& untouched, HardwareCounters& counters) override {
            os.sleep(std::exchange(delayS, 0));
            reader->read(untouched, counters);
        }
        Os& os;
        std::shared_ptr<HardwareSource> reader;
        double delayS = 0;
    };
    CountingCpu os("GenuineIntel", 6, 0x9E);
    os.defineMsr(0, msr::raplUnits, 0xA0E03);
    os.countsPerS[msr::packageEnergy] = 50 * 16384;
    const auto late = std::make_shared<LateOnce>(os);
    Sampler sampler(os, {.hardware = late});
    late->delayS = 0.5;
    EXPECT_NEAR(sampleAfter(1, os, sampler).watts(), 50, 0.01);
    EXPECT_NEAR(sampleAfter(0.5, os, sampler).watts(), 50, 0.01);
}

/// The demo, on which a read of the limit reasons always finds that one more core has lowered the clock.
class SelfLimiting : public WatchedSimulator {
public:
    using WatchedSimulator::WatchedSimulator;
    int reasonsReadOn = -1;

    std::optional<std::uint64_t> readMsr(int cpu, std::uint32_t address) override {
        reasonsReadOn = address == msr::limitReasons ? cpu : reasonsReadOn;
        return address == msr::limitReasons ? 0x1000 : WatchedSimulator::readMsr(cpu, address);
    }
};

TEST(LimitReasons, StandOnlyWhileAWorkingCpuIsBelowItsTop) {
    for (const ClockSource source : {ClockSource::Perf, ClockSource::Kernel}) {
        SelfLimiting os("hybrid");
        Sampler sampler(os, {source});
        EXPECT_EQ(sampleAfter(1, os, sampler).packages.at(0).limits, 0U);
        os.setLoad(2, 1);
        EXPECT_EQ(sampleAfter(1, os, sampler).packages.at(0).limits, 0U);
        os.setLoad(4, 1);
        EXPECT_EQ(sampleAfter(1, os, sampler).packages.at(0).limits, limitBit(Limit::ActiveCores));
    }
}

TEST(LimitReasons, AreReadOnTheBusiestCpu) {
    SelfLimiting os("hybrid");
    os.setLoad(6, 1);
    Sampler sampler(os, {});
    sampleAfter(1, os, sampler);
    sampleAfter(1, os, sampler);
    EXPECT_EQ(os.reasonsReadOn, 6);
}

TEST(LimitReasons, CostOneWakeUpWithTheKernelsClock) {
    WatchedSimulator os("hybrid");
    Sampler sampler(os, {ClockSource::Kernel});
    os.log = {};
    sampleAfter(1, os, sampler);
    EXPECT_EQ(os.log.wokenCpus, CpuSet{0});
}

TEST(Sources, NameTheMissingModule) {
    for (const bool root : {true, false}) {
        CountingCpu os("GenuineIntel", 6, 0x9E);
        os.hasRegisters = false;
        os.root = root;
        for (const char* name : {"msr", "energy"}) {
            EXPECT_THAT(os.source(name).reason, HasSubstr("modprobe msr"));
            EXPECT_EQ(contains(os.source(name).reason, "privilege"), !root);
        }
        os.define("/sys/class/msr/msr0/dev", "202:0");
        EXPECT_EQ(contains(os.source("msr").reason, "modprobe"), root);
    }
    WatchedSimulator freeBsd("i5-650");
    freeBsd.hasRegisters = false;
    EXPECT_THAT(sourceNamed(*Sampler(freeBsd, {}).machine(), "msr").reason, HasSubstr("kldload cpuctl"));
}

TEST(Sources, PromiseNoEnergyThatTheCpuLacks) {
    CountingCpu westmere("GenuineIntel", 6, 0x25);
    westmere.hasRegisters = westmere.root = false;
    EXPECT_THAT(westmere.source("energy").reason, HasSubstr("no RAPL counters"));
}

/// What the helper is to a sampler: the counters and registers of an OS that the sampler itself may not read.
struct StandInHelper : HardwareSource {
    explicit StandInHelper(Os& privileged) : os(privileged), reader(openHardware(privileged)) {}
    void read(const CpuSet& untouched, HardwareCounters& counters) override { reader->read(untouched, counters); }
    ModelRegisters modelRegisters() override { return readModelRegisters(os, {0}); }
    Os& os;
    std::shared_ptr<HardwareSource> reader;
};

TEST(Sources, TheMsrDeviceIsUsableThroughAHelperThatUsesPerf) {
    WatchedSimulator os("hybrid");
    Sampler sampler(os, {.hardware = std::make_shared<StandInHelper>(os)});
    EXPECT_EQ(sampler.source(), ClockSource::Perf);
    EXPECT_TRUE(sampler.machine()->sourceUsable("msr"));
}

TEST(Sources, LoadingTheModuleTakesEffectWithoutARestart) {
    for (const bool throughHelper : {false, true}) {
        WatchedSimulator os("i5-650");
        os.hasRegisters = false;
        Sampler sampler(os, throughHelper ? SamplerOptions{.hardware = std::make_shared<StandInHelper>(os),
                                                           .registers = ModelRegisters()}
                                          : SamplerOptions());
        EXPECT_EQ(sampleAfter(3, os, sampler).cpus.at(0).source, ClockSource::Probe);
        EXPECT_TRUE(sampler.machine()->kinds.front().ladder.empty());
        os.hasRegisters = true;
        sampleAfter(3, os, sampler);
        EXPECT_EQ(sampleAfter(1, os, sampler).cpus.at(0).source, ClockSource::Msr);
        EXPECT_TRUE(sampler.machine()->sourceUsable("msr"));
        EXPECT_EQ(sampler.machine()->kinds.front().ladder.size(), 2U);
    }
}

TEST(Sources, TheProbeFillsInWherePowerdZeroesTheCounters) {
    WatchedSimulator os("i5-650");
    os.define("dev.cpufreq.0.freq_driver", "hwpstate_intel0");
    os.defineProcess("powerd");
    os.setLoad(0, 1);
    Sampler sampler(os, {});
    EXPECT_EQ(sampleAfter(5, os, sampler).cpus.at(0).source, ClockSource::Msr);
    os.resetCounters();
    const CpuSample zeroed = sampleAfter(1, os, sampler).cpus.at(0);
    EXPECT_EQ(zeroed.source, ClockSource::Probe);
    EXPECT_NEAR(zeroed.busyMhz, 3333, 1);
    EXPECT_THAT(sampler.machine()->remark, HasSubstr("powerd"));
}

} // namespace
} // namespace turboscope
