#include "os/native/native_reader.h"
#include "samples/recording/machine_json.h"
#include "samples/sample_mean.h"
#include "sampling/wakers/waker_counts.h"
#include "support/watched_os.h"
#include "unit/freebsd/replayed_kernel.h"

namespace turboscope {
namespace {

using FreeBsdSampling = FreeBsdOutput;

/// The readings were not timed, so the tests choose how far apart they are.
constexpr double betweenReadingsS = 10;

Sample sampleUpTo(const std::string& reading, ReplayedKernel& kernel, Sampler& sampler) {
    kernel.advanceTo(reading);
    return sampleAfter(betweenReadingsS, kernel, sampler);
}

struct ReadingsUnderLoad {
    const char* machine;
    int loadedCpu;
    // How far CPU 0's counts grew.
    double idleEntries;
    double timerInterrupts; ///< -1 where the LAPIC is not the event timer.
    double busyTicks;
    double idleTicks;
};

void expectFiguresOf(const ReadingsUnderLoad& readings, const Sample& sample) {
    const CpuSample& first = sample.cpus.at(0);
    EXPECT_EQ(sample.cpus.at(readings.loadedCpu).busyPct, 100);
    EXPECT_EQ(sample.cpus.at(readings.loadedCpu).wakeUpsPerS, 0);
    EXPECT_NEAR(first.busyPct, 100 * readings.busyTicks / (readings.busyTicks + readings.idleTicks), 0.01);
    EXPECT_NEAR(first.wakeUpsPerS * betweenReadingsS, readings.idleEntries, 0.01);
    EXPECT_EQ(first.statePct[0], 100);
    EXPECT_NEAR(knownOr(first.timerPerS * betweenReadingsS, -1), readings.timerInterrupts, 0.01);
    EXPECT_NEAR(knownOr(first.interruptsPerS * betweenReadingsS, -1), readings.timerInterrupts, 0.01);
    EXPECT_FALSE(known(first.ipisPerS));
}

TEST_F(FreeBsdSampling, GivesTheGrowthOfTheKernelsCounters) {
    for (const ReadingsUnderLoad& readings : {ReadingsUnderLoad{"hwp-intel", 2, 975, 1035, 343, 1781},
                                              {"hwp-intel-nosmt", 1, 297, 635, 62, 345},
                                              {"hwp-hybrid-hz100", 2, 1201, 256, 120, 394},
                                              {"est-intel", 2, 1007, 845, 328, 1650},
                                              {"hwpstate-amd", 2, 3378, -1, 73, 459},
                                              {"vm-2socket", 2, 174, 128, 4, 402}}) {
        SCOPED_TRACE(readings.machine);
        ReplayedKernel kernel(readings.machine);
        Sampler sampler(kernel, {});
        const Sample idle = sampleUpTo("idle-2", kernel, sampler);
        EXPECT_EQ(idle.cpus.size(), sampler.machine()->cpus.size());
        EXPECT_LT(meanOverAll(idle).busyPct, busyFromPct);
        sampleUpTo("load-1", kernel, sampler);
        expectFiguresOf(readings, sampleUpTo("load-2", kernel, sampler));
    }
}

TEST_F(FreeBsdSampling, GivesTheTemperatureAndTheLevelThatWasAskedFor) {
    ReplayedKernel kernel("est-intel");
    Sampler sampler(kernel, {});
    const CpuSample cpu = sampleUpTo("load-2", kernel, sampler).cpus.at(0);
    EXPECT_EQ(cpu.temperatureC, 56);
    EXPECT_EQ(cpu.requestedMhz, 3601);
}

TEST_F(FreeBsdSampling, KnowsNoInterruptsForAnIntervalWithAnotherEventTimer) {
    ReplayedKernel kernel("hwp-intel");
    Sampler sampler(kernel, {});
    kernel.write("kern.eventtimer.timer", "HPET");
    EXPECT_FALSE(known(sampleAfter(1, kernel, sampler).cpus.at(0).interruptsPerS));
    EXPECT_FALSE(known(sampleUpTo("load-1", kernel, sampler).cpus.at(0).interruptsPerS)); // It ends under the LAPIC.
    EXPECT_FLOAT_EQ(sampleUpTo("load-2", kernel, sampler).cpus.at(0).interruptsPerS, 103.5);
}

TEST_F(FreeBsdSampling, PutsWakeUpsDownToATimerThatIsADevice) {
    ReplayedKernel kernel("hwpstate-amd");
    const auto countDevices = [&](int hpet, int disk) {
        kernel.define("hw.intrs", fmt::format("irq1::1 @cpu0(domain0): 0\nirq16: hpet0:31 @cpu0(domain0): {}\n"
                                              "irq21: virtio_pci0:41 @cpu1(domain0): {}\n",
                                              hpet, disk));
    };
    kernel.advanceTo("load-1");
    countDevices(5599, 2995);
    const auto source = openWakerCounts(kernel, Sampler(kernel, {}).machine());
    kernel.advanceTo("load-2");
    countDevices(8784, 3935);
    kernel.sleep(betweenReadingsS);
    const WakersPtr wakers = source->take(5);
    const CpuWakers& first = wakers->cpus.at(0);
    EXPECT_EQ(first.causes.at(0).cause.kind, WakeKind::Timer);
    EXPECT_GT(first.causes.at(0).perS, 0.8 * first.wakeUpsPerS);
    EXPECT_EQ(wakers->cpus.at(1).causes.at(0).cause.kind, WakeKind::Unknown);
}

TEST_F(FreeBsdSampling, WeighsSharesOfIdleEntriesByTheEntries) {
    const Timeline recorded = timelineOf("hwp-intel-chatty.tscope");
    double inC1 = 0;
    double all = 0;
    for (const SamplePtr& sample : recorded.history.all()) {
        for (const CpuSample& cpu : sample->cpus) {
            inC1 += knownOr(cpu.statePct[0], 0) * cpu.wakeUpsPerS * sample->durationS;
            all += cpu.wakeUpsPerS * sample->durationS;
        }
    }
    const float pct = totalOfCpus(*recorded.machine, mergeSamples(recorded.history.all())).statePct[0];
    EXPECT_NEAR(pct, inC1 / all, 0.01);
    EXPECT_GT(pct, 90);

    ReplayedKernel kernel("hwp-intel-nosmt");
    kernel.write("dev.cpu.0.cx_usage_counters", "0 0 0");
    kernel.write("dev.cpu.1.cx_usage_counters", "0 0 0");
    Sampler sampler(kernel, {});
    kernel.write("dev.cpu.0.cx_usage_counters", "980 0 0");
    kernel.write("dev.cpu.1.cx_usage_counters", "0 0 20");
    EXPECT_FLOAT_EQ(meanOverAll(sampleAfter(1, kernel, sampler)).statePct[0], 98);
}

TEST_F(FreeBsdSampling, TellsAUserToLoadCpuctlOnlyIfItIsNotLoaded) {
    for (const bool loaded : {false, true}) {
        ReplayedKernel kernel("hwp-intel");
        kernel.root = false;
        if (loaded) {
            kernel.define("/dev/cpuctl0", "");
        }
        const MachinePtr machine = Sampler(kernel, {}).machine();
        EXPECT_THAT(sourceNamed(*machine, "msr").reason, HasSubstr("privilege"));
        EXPECT_EQ(contains(sourceNamed(*machine, "msr").reason, "kldload"), !loaded);
        const Machine recorded = machineFromJson(machineToJson(*machine, kernel.settings()));
        const std::string advice = explain(recorded, kernel.settings(), nullptr).unseen;
        EXPECT_THAT(advice, HasSubstr("sudo"));
        EXPECT_EQ(contains(advice, "kldload"), !loaded);
    }
}

TEST(FreeBsdCounters, AreSaidToBeZeroedOnlyByPowerdOnAKernelThatDoesIt) {
    const auto remarkOf = [](const char* release, const char* process) {
        WatchedSimulator os("i5-650");
        os.define("dev.cpufreq.0.freq_driver", "hwpstate_intel0");
        os.define("kern.osrelease", release);
        os.defineProcess(process);
        return Sampler(os, {}).machine()->remark;
    };
    EXPECT_THAT(remarkOf("15.0-RELEASE", "powerd"), HasSubstr("zeroed"));
    EXPECT_EQ(remarkOf("15.0-RELEASE", "sshd"), "");
    EXPECT_EQ(remarkOf("15.1-RELEASE-p1", "powerd"), "");
}

TEST(FreeBsdCounters, GiveWayToTheProbeWhileCpuctlIsUnloaded) {
    WatchedSimulator os("i5-650");
    os.setLoad(2, 1);
    Sampler sampler(os, {});
    os.hasRegisters = false;
    EXPECT_EQ(sampleAfter(1, os, sampler).cpus.at(2).source, ClockSource::Probe);
    os.hasRegisters = true;
    sampleAfter(1, os, sampler);
    EXPECT_EQ(sampleAfter(1, os, sampler).cpus.at(2).source, ClockSource::Msr);
}

TEST(FreeBsdCounters, OfASpinningIdleLoopAreNoWork) {
    Rig rig("i5-650");
    rig.load({0, 1, 2, 3}); // As MPERF sees it.
    rig.os.define("machdep.idle", "spin");
    rig.os.define("kern.cp_times", [&] {
        return fmt::format("{0:.0f} 0 0 0 0  0 0 0 0 {0:.0f}  0 0 0 0 {0:.0f}  0 0 0 0 {0:.0f}",
                           127 * rig.os.steadyS());
    });
    const Timeline timeline = rig.watch();
    const Sample& sample = *timeline.history.latest();
    EXPECT_THAT(mapped(sample.cpus, &CpuSample::busyPct), ElementsAre(100, 0, 0, 0));
    EXPECT_EQ(sample.cpus.at(2).source, ClockSource::Msr);
    const Explanation explanation = explainSpan(timeline, {});
    EXPECT_EQ(explanation.busyCores, 1);
    EXPECT_EQ(stateOf(explanation, "idle-limit"), CheckState::Found);
}

/// Stands in for a module's device: a pipe that holds one value for each read, and is dead once it is empty.
Descriptor openOneValueDevice(int cpu) {
    Pipe pipe = makePipe();
    const std::uint64_t value = 100 + cpu;
    return ::write(pipe.writer.get(), &value, sizeof value) > 0 ? std::move(pipe.reader) : Descriptor();
}

std::optional<std::uint64_t> readOneValueDevice(int device, std::uint32_t address) {
    std::uint64_t value = 0;
    if (address != 0 && ::read(device, &value, sizeof value) > 0) {
        return value;
    }
    errno = address == 0 ? EFAULT : ENXIO;
    return std::nullopt;
}

TEST(MsrDevices, AreOpenedAnewOnceTheirModuleWasUnloaded) {
    MsrDevices devices(openOneValueDevice, readOneValueDevice);
    const int descriptor = devices.descriptorOf(3);
    EXPECT_EQ(devices.read(3, msr::aperf), 103U);
    EXPECT_EQ(devices.read(3, 0), std::nullopt);
    EXPECT_EQ(devices.read(3, msr::aperf), 103U);
    EXPECT_EQ(devices.descriptorOf(3), descriptor);
}

} // namespace
} // namespace turboscope
