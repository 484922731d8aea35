#include "machine/detect/detect.h"
#include "os/native.h"
#include "sampling/hardware/hardware_reader.h"
#include "sampling/live_monitor.h"
#include "support/files.h"
#include "support/watched_os.h"

#include <future>

namespace turboscope {
namespace {

TEST(Sampler, EverySourceGivesTheClockFromTheFirstSample) {
    using enum ClockSource;
    for (const ClockSource source : {Perf, Msr, Kernel, Probe}) {
        WatchedSimulator os("hybrid");
        os.setLoad(0, 1);
        Sampler sampler(os, {source});
        const Sample sample = sampleAfter(1, os, sampler);
        EXPECT_EQ(sample.cpus.at(0).source, source);
        EXPECT_NEAR(sample.cpus.at(0).busyMhz, 4800, 20);
        EXPECT_GT(sample.watts(), 4);
    }
}

TEST(Sampler, AnIdleLoopThatPollsIsNoWork) {
    const auto busyPctAfterBoot = [](const char* commandLine) {
        WatchedSimulator os("server:3");
        os.setLoad(0, 1); // As MPERF sees it.
        os.define("/proc/cmdline", commandLine);
        os.define("/proc/stat", [&] {
            return fmt::format("cpu0 0 0 0 {0:.0f} 0 0 0 0\ncpu1 0 0 0 {0:.0f} 0 0 0 0\ncpu2 0 0 0 {0:.0f} 0 0 0 0\n",
                               100 * os.steadyS());
        });
        Sampler sampler(os, {ClockSource::Msr});
        return sampleAfter(1, os, sampler).cpus.at(0).busyPct;
    };
    EXPECT_NEAR(busyPctAfterBoot("quiet idle=poll"), 0, 1);
    EXPECT_NEAR(busyPctAfterBoot("quiet"), 100, 1);
}

TEST(Sampler, WithoutPrivilegeTheProbeFillsInForTheKernelOnIdleCpus) {
    WatchedSimulator os("server:3");
    os.hasRegisters = false;
    os.setLoad(1, 1);
    Sampler sampler(os, {});
    os.log = {};
    const Sample sample = sampleAfter(1, os, sampler);
    EXPECT_EQ(sample.find(0)->source, ClockSource::Probe);
    EXPECT_EQ(sample.find(1)->source, ClockSource::Kernel);
    EXPECT_EQ(os.log.wokenCpus, (CpuSet{0, 2}));
}

TEST(Sampler, RegistersThatReadZeroArePassedOver) {
    WatchedSimulator os("i5-650");
    os.registersReadZero = true;
    const Sampler sampler(os, {});
    EXPECT_EQ(sampler.source(), ClockSource::Probe);
    EXPECT_TRUE(sampler.machine()->kinds.front().ladder.empty());
    EXPECT_THAT(errorOf([&] { Sampler(os, {ClockSource::Msr}); }), testing::HasSubstr("the source msr cannot be used"));
}

TEST(Sampler, PassiveModeAndUntouchedCpusWakeNothing) {
    for (const ClockSource source : {ClockSource::Perf, ClockSource::Probe}) {
        WatchedSimulator os("server:4");
        os.define(cpuFolder + "/cpu0/acpi_cppc/feedback_ctrs", "ref:1 del:1");
        Sampler sampler(os, {.source = source, .untouched = CpuSet{0, 1}, .registers = ModelRegisters()});
        sampleAfter(1, os, sampler);
        EXPECT_EQ(os.log.wokenCpus, (CpuSet{2, 3}));

        os.log = {};
        sampler.reconfigure({.passive = true, .registers = ModelRegisters()});
        EXPECT_TRUE(known(sampleAfter(1, os, sampler).cpus.at(0).busyPct));
        EXPECT_THAT(os.log.wokenCpus, testing::IsEmpty());
        EXPECT_THAT(os.log.nodesRead, testing::Each(testing::Not(testing::ContainsRegex("_input|feedback_ctrs"))));
    }
}

TEST(Sampler, OpensNothingOnceRunning) {
    for (const char* model : {"i5-650", "hybrid"}) {
        WatchedSimulator os(model);
        Sampler sampler(os, {});
        os.log = {};
        for (int i = 0; i < 5; ++i) {
            sampleAfter(1, os, sampler);
        }
        EXPECT_EQ(os.log.opens, 0);
    }
}

TEST(Sampler, ReopensTheNodesOfACpuThatWentAndCameBackUnseen) {
    WatchedSimulator os("server:2");
    Sampler sampler(os, {});
    ++os.nodeGeneration;
    sampleAfter(1, os, sampler);
    EXPECT_GT(totalStatePct(sampleAfter(1, os, sampler).cpus.at(1)), 90);
}

void expectNoAllocations(Os& os, std::initializer_list<ReaderPtr> readers) {
    const auto hardware = openHardware(os);
    Counters counters;
    counters.cpus.resize(detectMachine(os).cpus.back().id + 1);
    const auto allocationsOfOneReading = [&] {
        os.sleep(0.03);
        os.now();
        const std::size_t start = threadAllocations();
        hardware->read({}, counters.hardware);
        for (const ReaderPtr& reader : readers) {
            if (reader) {
                reader->read(counters);
            }
        }
        return threadAllocations() - start;
    };
    EXPECT_GT(allocationsOfOneReading(), 0U) << "allocations are not being counted";
    EXPECT_EQ(allocationsOfOneReading() + allocationsOfOneReading(), 0U);
}

TEST(Readers, AllocateNothingOnceRunning) {
    WatchedSimulator hybrid("hybrid");
    WatchedSimulator freeBsd("i5-650");
    for (Os* os : std::initializer_list<Os*>{nativeOs().get(), &hybrid, &freeBsd}) {
        const Machine machine = detectMachine(*os);
        expectNoAllocations(*os, {openProcStat(*os), openProcInterrupts(*os), openCpuidle(*os, machine),
                                  openCpufreq(*os, machine), openKernelClock(*os, machine),
                                  openThrottleCounts(*os, machine), openHwmon(*os, machine, machine.online()),
                                  openCpTimes(*os, machine), openInterruptCounts(*os), openCxCounters(*os, machine),
                                  openFrequencyLevel(*os, machine), openCpuTemperatures(*os, machine.online())});
    }
}

/// Perf events that die as the kernel's do: without an error, and frozen at their last values.
class FreezingPerf : public WatchedSimulator {
public:
    using WatchedSimulator::WatchedSimulator;
    int generation = 0;

    std::unique_ptr<PerfGroup> openPerf(int cpu, std::span<const PerfEvent> events) override {
        struct Group : PerfGroup {
            bool read(std::span<std::uint64_t> values) override {
                if (born == *current) {
                    last.resize(values.size());
                    living->read(last);
                }
                std::copy(last.begin(), last.end(), values.begin());
                return true;
            }
            std::unique_ptr<PerfGroup> living;
            const int* current = nullptr;
            int born = 0;
            std::vector<std::uint64_t> last;
        };
        auto group = std::make_unique<Group>();
        group->living = WatchedSimulator::openPerf(cpu, events);
        group->current = &generation;
        group->born = generation;
        return group;
    }
};

TEST(Perf, DeadEventsAreReopened) {
    FreezingPerf os("server:2");
    os.define("/sys/bus/event_source/devices/power/type", "11");
    os.define("/sys/bus/event_source/devices/power/events/energy-pkg", fmt::format("event={:#x}", msr::packageEnergy));
    Sampler sampler(os, {});
    ++os.generation;
    const Sample dead = sampleAfter(1, os, sampler);
    EXPECT_FALSE(known(dead.cpus.at(0).busyMhz) || known(dead.watts()));
    sampleAfter(1, os, sampler);
    const Sample revived = sampleAfter(1, os, sampler);
    EXPECT_TRUE(known(revived.cpus.at(0).busyMhz) && known(revived.cpus.at(1).busyMhz) && known(revived.watts()));
}

TEST(Perf, CountsTheRealTscOrGivesNothing) {
    Os& os = *nativeOs();
    RawCounters counters(os, EnergyDetail::None);
    const std::array queries{CounterQuery{CounterSet::Clocks, *os.allowedCpus()->begin()}};
    std::array<CounterReading, 1> first;
    std::array<CounterReading, 1> second;
    counters.read(queries, first);
    os.sleep(0.01);
    counters.read(queries, second);
    // The event needs privilege, and not every kernel has it. The guest tests always do.
    const bool opened = first[0].values[0].has_value();
    EXPECT_EQ(second[0].values[0].has_value(), opened);
    EXPECT_EQ(second[0].values[0] > first[0].values[0], opened);
}

TEST(LiveMonitor, RunsTasksOnItsThreadAndTurnsTheirFailuresIntoNotes) {
    WatchedSimulator os("i5-650");
    std::promise<std::string> note;
    auto noted = note.get_future();
    LiveMonitor live(
        std::make_unique<Monitor>(os, SamplerOptions(), longestIntervalS, false, [&](const Update& update) {
            if (const auto* event = std::get_if<Event>(&update)) {
                note.set_value(event->text);
            }
        }));
    live.setQuiet(true);
    live.post([](Monitor&) { throw Error("no luck"); });
    EXPECT_EQ(noted.get(), "no luck");
}

} // namespace
} // namespace turboscope
