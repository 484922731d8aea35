#include "experiment/run/run_clock.h"
#include "os/native.h"
#include "support/rig.h"
#include "support/watched_os.h"

namespace turboscope {
namespace {

void capAll(Os& os, const Machine& machine, double mhz) {
    for (const FrequencyPolicy& policy : machine.policies) {
        os.write(policy.folder + "scaling_max_freq", formatFixed(1000 * mhz, 0));
    }
}

/// A simulated machine, and the clock of a command that may use its first four CPUs.
struct ClockedJob {
    explicit ClockedJob(ClockSource source, const CpuSet& untouched = {})
        : clock(os, *machine, cpus, source, untouched) {
        clock.start();
    }

    void work(double seconds, double mhz, double duty = 1, bool stillRuns = true) {
        capAll(os, *machine, mhz);
        os.setLoad(2, duty);
        for (int ms = 0; ms < 1000 * seconds; ++ms) {
            os.sleep(0.001);
            clock.readIfDue([&] { return stillRuns; });
        }
    }

    WatchedSimulator os{"hybrid"};
    MachinePtr machine = Sampler(os, {}).machine();
    CpuSet cpus{0, 1, 2, 3};
    CommandClock clock;
};

TEST(CommandClock, IsTheMeanOverTheRunAndWakesAtMostTheBusyCpu) {
    for (const ClockSource source : {ClockSource::Kernel, ClockSource::Probe}) {
        ClockedJob job(source);
        job.os.log = {};
        job.work(1.5, 1500);
        job.work(0.1, 4500);
        EXPECT_NEAR(job.clock.meanOn({2}).mhz, 1690, 100);
        EXPECT_EQ(job.clock.meanOn({2}).source, source);
        EXPECT_EQ(job.os.log.wokenCpus, source == ClockSource::Probe ? CpuSet{2} : CpuSet());
    }
}

TEST(CommandClock, IsUnknownForAShortRunAndForOneThatSleeps) {
    for (const ClockSource source : {ClockSource::Kernel, ClockSource::Probe}) {
        ClockedJob brief(source);
        brief.work(0.1, 1500);
        EXPECT_FALSE(known(brief.clock.meanOn({2}).mhz));
        ClockedJob asleep(source);
        asleep.work(1, 1500, 0);
        EXPECT_EQ(asleep.clock.meanOn({2}).source, ClockSource::None);
    }
}

TEST(CommandClock, DropsWhatWasReadOnceTheCommandHadEnded) {
    ClockedJob job(ClockSource::Probe);
    job.work(0.3, 1500);
    job.work(0.05, 4500, 1, false);
    EXPECT_NEAR(job.clock.meanOn({2}).mhz, 1500, 1);
}

TEST(CommandClock, IsUnknownWhereTheKernelMissedMuchOfTheWork) {
    ClockedJob job(ClockSource::Kernel);
    job.work(2, 1500, 0.3);
    job.work(0.5, 4500);
    EXPECT_TRUE(job.clock.meanOn({2}).needsProbe);
    EXPECT_FALSE(known(job.clock.meanOn({2}).mhz));
}

TEST(CommandClock, NeverProbesAnUntouchedCpu) {
    ClockedJob job(ClockSource::Probe, {2});
    job.os.log = {};
    job.work(1, 1500);
    EXPECT_FALSE(job.os.log.wokenCpus.contains(2));
    EXPECT_FALSE(known(job.clock.meanOn({2}).mhz));
}

/// A simulator behind another type, so that a real command may run beside it.
class SimulatorInDisguise : public Os {
public:
    Simulator inner{"hybrid", Simulator::Clock::Fake};
    bool hasPrivilege = true;

    [[nodiscard]] Platform platform() const override { return inner.platform(); }
    [[nodiscard]] Origin origin() const override { return inner.origin(); }
    std::unique_ptr<Node> open(const std::string& name) override { return inner.open(name); }
    Strings list(const std::string& parent) override { return inner.list(parent); }
    int write(const std::string& name, const std::string& value) override { return inner.write(name, value); }
    std::optional<CpuidLeaf> cpuid(int cpu, std::uint32_t leaf, std::uint32_t subleaf) override {
        return inner.cpuid(cpu, leaf, subleaf);
    }
    std::optional<std::uint64_t> readMsr(int cpu, std::uint32_t address) override {
        return hasPrivilege ? inner.readMsr(cpu, address) : std::nullopt;
    }
    std::unique_ptr<PerfGroup> openPerf(int cpu, std::span<const PerfEvent> events) override {
        return hasPrivilege ? inner.openPerf(cpu, events) : nullptr;
    }
    std::optional<CpuSet> allowedCpus() override { return inner.allowedCpus(); }
    void probe(std::span<const int> cpus, std::span<double> mhz, double (&measure)()) override {
        inner.probe(cpus, mhz, measure);
    }
    Strings processNames(const std::string& path) override { return inner.processNames(path); }
    [[nodiscard]] bool privileged() const override { return hasPrivilege; }
    Instant now() override { return inner.now(); }
    void sleep(double seconds) override { inner.sleep(seconds); }
};

/// An experiment on a command that waits while the simulator plays its work: a step of 50 ms at each look.
class PlayedCommand {
public:
    explicit PlayedCommand(Measure measure = Measure::Work) {
        const Plan plan{.shellCommand =
                            fmt::format("touch {0}; while [ -e {0} ]; do sleep 0.01; done", shellQuote(running_)),
                        .cpus = std::to_string(cpu_),
                        .measure = measure,
                        .runs = 3,
                        .warmUpRuns = 0,
                        .settleS = 0};
        Machine asReal = *result_.machine;
        asReal.origin = Origin::Native;
        result_.plan = resolvePlan(plan, asReal, {});
    }

    void dropPrivilege() { os_.hasPrivilege = false; }

    /// Adds a run that takes some steps at 1500 MHz, and then two at 3000.
    Run runOnce(std::optional<ClockSource> source, int slowSteps, double duty = 1) {
        const std::size_t runsBefore = result_.runs.size();
        int step = 0;
        const auto play = [&] {
            if (const bool runs = std::filesystem::exists(running_); runs && step < slowSteps + 2) {
                capAll(os_, *result_.machine, step++ < slowSteps ? 1500 : 3000);
                os_.inner.setLoad(cpu_, duty);
                os_.sleep(0.05);
            } else if (runs) {
                std::filesystem::remove(running_);
                step = 0;
            }
            return result_.runs.size() > runsBefore;
        };
        runExperiment({os_, {.source = source}, nullptr, play, [](const Run& /*run*/, double /*secondsLeft*/) {}},
                      result_);
        return result_.runs.back();
    }

private:
    ScratchFolder folder_;
    std::string running_ = folder_.path("running");
    int cpu_ = *nativeOs()->allowedCpus().value().begin();
    SimulatorInDisguise os_;
    Result result_{{}, Sampler(os_, {}).machine(), std::make_shared<Settings>(), {}};
};

TEST(CommandClock, ARunHasItAndAConfigurationKeepsToItsFirstSource) {
    PlayedCommand command;
    for (const std::optional<ClockSource> source : {std::optional(ClockSource::Kernel), {ClockSource::Probe}, {}}) {
        const turboscope::Run run = command.runOnce(source, 18);
        EXPECT_NEAR(run.busyMhz, 1650, 20);
        EXPECT_EQ(run.source, ClockSource::Kernel);
    }
}

TEST(CommandClock, WorkThatIsTooLightForTheKernelIsProbed) {
    PlayedCommand command(Measure::Clock);
    command.dropPrivilege();
    const turboscope::Run run = command.runOnce({}, 8, 0.4);
    EXPECT_NEAR(run.value, 1800, 100);
    EXPECT_EQ(run.source, ClockSource::Probe);
}

TEST(CommandClock, AConfigurationThatBeganWithCountersTakesNoSampledClock) {
    PlayedCommand command;
    EXPECT_TRUE(coversInterval(command.runOnce({}, 1).source));
    EXPECT_FALSE(known(command.runOnce(ClockSource::Probe, 6).busyMhz));
}

TEST(CommandClock, AsTheMeasureItRefusesARunThatIsTooShort) {
    EXPECT_THAT(errorOf([] { PlayedCommand(Measure::Clock).runOnce(ClockSource::Probe, 0); }),
                AllOf(HasSubstr("gave no clock"), HasSubstr("give it more work")));
}

TEST(CommandClock, AComparisonWarnsOfClocksFromUnlikeSources) {
    Result result = Rig("hybrid").run({.cpus = "0"});
    EXPECT_THAT(compareConfigurations(result).notes, IsEmpty());
    result.runs.back().source = ClockSource::Probe;
    EXPECT_THAT(compareConfigurations(result).notes, ElementsAre(HasSubstr("different sources")));
}

} // namespace
} // namespace turboscope
