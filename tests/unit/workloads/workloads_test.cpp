#include "os/native.h"
#include "support/rig.h"
#include "workloads/loads.h"

#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <csignal>
#include <thread>

namespace turboscope {
namespace {

class RealLoad : public testing::Test {
protected:
    /// Waits for work, not for a time, since the machine may be busy.
    Tally firstWork(const LoadSpec& spec) {
        const auto load = startLoad(*os, *machine, spec);
        const auto idle = [](const WorkerTally& worker) { return worker.count == 0; };
        Tally tally = load->tally();
        for (int waits = 0; waits < 3000 && std::any_of(tally.begin(), tally.end(), idle); ++waits) {
            os->sleep(0.01);
            tally = load->tally();
        }
        EXPECT_FALSE(load->leftItsCpus());
        return tally;
    }

    std::shared_ptr<Os> os = nativeOs();
    MachinePtr machine = Sampler(*os, {}).machine();
    CpuSet usable = machine->usable();
    CpuSet one{*usable.begin()};
    CpuSet two{*usable.begin(), *usable.rbegin()};
};

TEST_F(RealLoad, EveryWorkloadGivesAPositiveFigure) {
    for (const Workload& workload : builtInWorkloads()) {
        for (const CpuSet& cpus : {one, two}) {
            EXPECT_GT(figureOf(workload, firstWork({.workload = std::string(workload.name), .cpus = cpus})), 0)
                << workload.name;
        }
    }
}

TEST_F(RealLoad, EachVectorWidthFillsItsOwnLanes) {
    const std::vector<int> widths = vectorWidths(*os);
    ASSERT_EQ(widths.at(0), 128);
    for (const int bits : widths) {
        EXPECT_EQ(makeVectorStep(bits)().count / makeVectorStep(128)().count, bits / 128);
        EXPECT_GT(total(firstWork({.workload = "vector", .cpus = one, .vectorBits = bits, .probeClock = true})).count,
                  0);
    }
    EXPECT_EQ(makeVectorStep(0)().count, makeVectorStep(widths.back())().count);
    EXPECT_THAT(errorOf([&] { firstWork({.workload = "vector", .cpus = one, .vectorBits = 2 * widths.back()}); }),
                HasSubstr("has no vectors of"));
}

TEST_F(RealLoad, ThereIsAWorkerForEachCpuOrEachThread) {
    EXPECT_EQ(firstWork({.workload = "integer", .cpus = two}).size(), two.size());
    EXPECT_EQ(firstWork({.workload = "integer", .cpus = one, .threads = 3}).size(), 3);
}

TEST_F(RealLoad, ACpuThatIsNotThereIsRefusedAndNotDropped) {
    EXPECT_THAT(errorOf([&] {
                    startLoad(*os, *machine, {.workload = "integer", .cpus = {*one.begin(), 8191}});
                }),
                HasSubstr("CPU 8191 does not exist"));
}

TEST_F(RealLoad, ACommandThatPinsItselfElsewhereIsFlagged) {
    if (two.size() < 2 || machine->platform != Platform::Linux) {
        GTEST_SKIP() << "needs two CPUs and taskset";
    }
    for (const int cpu : two) {
        GuardedCommand command({"taskset", "-c", std::to_string(cpu), "true"}, one, CommandOutput::Capture);
        EXPECT_EQ(command.wait(60).value_or(CommandExit()).leftItsCpus, !one.contains(cpu));
    }
}

#ifdef __linux__
TEST(WakeWorkload, TimesATimerThatHasNoSlack) {
    std::thread([] {
        ASSERT_EQ(prctl(PR_SET_TIMERSLACK, 50000UL), 0);
        makeCostStep({.workload = "wake"}, {})();
        EXPECT_EQ(prctl(PR_GET_TIMERSLACK), 1);
    }).join();
}
#endif

TEST(GuardedCommand, GivesStatusesAsAShellDoes) {
    for (const auto& [words, status] : std::vector<std::pair<Strings, int>>{{{"sh", "-c", "exit 7"}, 7},
                                                                            {{"sh", "-c", "kill $$"}, 128 + SIGTERM},
                                                                            {{"/nonexistent"}, 127},
                                                                            {{"/"}, 126}}) {
        EXPECT_EQ(
            GuardedCommand(words, CpuScope::all(), CommandOutput::Capture).wait(60).value_or(CommandExit()).status,
            status);
    }
}

TEST(GuardedCommand, KeepsTheEndOfAFloodOfOutput) {
    GuardedCommand command({"sh", "-c", "yes | head -c 5000000; echo end >&2"}, CpuScope::all(),
                           CommandOutput::Capture);
    ASSERT_TRUE(command.wait(60));
    const std::string output = command.takeOutput();
    EXPECT_TRUE(output.ends_with("y\nend\n"));
    EXPECT_LT(output.size(), 3000000);
}

TEST(GuardedCommand, TakesItsGrandchildrenWithIt) {
    pid_t grandchild = 0;
    {
        GuardedCommand command({"sh", "-c", "(sleep 600 & echo $!); sleep 600"}, CpuScope::all(),
                               CommandOutput::Capture);
        for (int waits = 0; waits < 3000 && grandchild == 0; ++waits) {
            command.wait(0.01);
            grandchild = static_cast<pid_t>(parseUnsigned(command.takeOutput()).value_or(0));
        }
        ASSERT_GT(grandchild, 0);
        EXPECT_EQ(kill(grandchild, 0), 0);
    }
    EXPECT_EQ(kill(grandchild, 0), -1);
}

TEST(SimulatedLoad, EachModelHasItsOwnVectorWidths) {
    const auto widthsOf = [](const char* model) {
        Rig rig(model);
        return vectorWidths(rig.os);
    };
    EXPECT_THAT(widthsOf("i5-650"), ElementsAre(128));
    EXPECT_THAT(widthsOf("desktop"), ElementsAre(128, 256));
    EXPECT_THAT(widthsOf("x3d"), ElementsAre(128, 256, 512));
    EXPECT_THAT(widthsOf("server:8"), ElementsAre(128, 256, 512));
}

TEST(SimulatedLoad, WiderVectorsDoMoreWorkAndDrawMore) {
    const auto workAndWatts = [](int bits) {
        Rig rig("server:8");
        const auto load = startLoad(rig.os, *rig.machine(), {.workload = "vector", .cpus = {0}, .vectorBits = bits});
        const double watts = rig.watch(1).history.latest()->packages.at(0).watts;
        return std::pair(figureOf(findWorkload("vector"), load->tally()), watts);
    };
    EXPECT_EQ(workAndWatts(0), workAndWatts(512));
    EXPECT_NEAR(workAndWatts(512).first / workAndWatts(128).first, 4, 0.01);
    EXPECT_GT(workAndWatts(512).second, workAndWatts(256).second);
}

TEST(SimulatedLoad, DifferentLoadsRunOnDifferentCoresAndEndWithTheirOwners) {
    Rig rig("hybrid");
    const auto steady = startLoad(rig.os, *rig.machine(), {.workload = "vector", .cpus = {0}});
    auto bursts = startLoad(rig.os, *rig.machine(), {.workload = "bursty", .cpus = {8}, .duty = 0.25});
    EXPECT_NEAR(rig.watch(1).history.latest()->find(8)->busyPct, 25, 1);
    bursts.reset();
    const SamplePtr sample = rig.watch(1).history.latest();
    EXPECT_LT(sample->find(8)->busyPct, 3);
    EXPECT_GT(sample->find(0)->busyPct, 99);
}

} // namespace
} // namespace turboscope
