#include "base/error.h"
#include "os/table_os.h"
#include "samples/sample_mean.h"
#include "sampling/monitor.h"
#include "support/watched_os.h"

#include <gmock/gmock.h>

namespace turboscope {
namespace {

using testing::ElementsAre;

/// A Linux whose threads do as the test says.
class ScriptedThreads : public TableOs {
public:
    struct Thread {
        int process = 0;
        std::string name = "worker";
        std::uint64_t start = 1;
        double runS = 0;
        double waitS = 0;
        int turns = 1;
        int migrations = 0;
        int cpu = 0;
    };

    std::map<int, Thread> threads;
    std::map<int, double> endedThreadsS; ///< By process.
    bool hasSchedstat = true;
    int fileReads = 0;

    ScriptedThreads() {
        sleep(100);
        define("/proc/2/task/2/stat", "2 (kthreadd) S 0 0 0 0 0 2097152 " + join(Strings(30, "0"), " "));
    }

    void add(int id, Thread thread) {
        threads[id] = std::move(thread);
        for (const std::string file : {"stat", "schedstat", "sched"}) {
            define(linuxThreadFile(threads[id].process, id, file), [=, this] { return textOf(id, file); });
        }
    }

    void run(int id, double seconds, int cpu) {
        Thread& thread = threads.at(id);
        thread.runS += seconds;
        thread.migrations += std::exchange(thread.cpu, cpu) != cpu ? 1 : 0;
        ++thread.turns;
    }

    double processRunS(int process) override {
        const double livingS =
            totalOf(threads, [&](const auto& each) { return each.second.process == process ? each.second.runS : 0; });
        return threads.contains(process) ? livingS + endedThreadsS[process] : missing;
    }

private:
    std::optional<std::string> textOf(int id, const std::string& file) {
        ++fileReads;
        if (!threads.contains(id) || (file != "stat" && !hasSchedstat)) {
            return std::nullopt;
        }
        const Thread& thread = threads.at(id);
        if (file == "schedstat") {
            return fmt::format("{:.0f} {:.0f} {}", 1e9 * thread.runS, 1e9 * thread.waitS, thread.turns);
        }
        if (file == "sched") {
            return fmt::format("{} (1, #threads: 1)\nse.nr_migrations   :   {}\n", thread.name, thread.migrations);
        }
        return fmt::format("{} ({}) S 1 {} {:.0f} 0 0 0 20 0 1 0 {} {} {}", id, thread.name, join(Strings(9, "0"), " "),
                           100 * thread.runS, thread.start, join(Strings(16, "0"), " "), thread.cpu);
    }
};

class ProgramLooks : public testing::Test {
protected:
    ProgramLooks() { os.add(10, {.process = 10, .name = "game", .runS = 500}); }

    void begin(ProgramFocus focus = {}) { follower.emplace(os, std::move(focus)); }

    /// CPU 0 runs at 2000 MHz and CPU 1 at 4000, and both are this busy.
    ProgramsPtr sampleSecond(float busyPct) {
        os.sleep(1);
        Sample sample{.durationS = 1, .cpus = std::vector<CpuSample>(2)};
        for (const int id : {0, 1}) {
            sample.cpus[id].cpu = id;
            sample.cpus[id].busyMhz = id == 0 ? 2000 : 4000;
            sample.cpus[id].busyPct = busyPct;
        }
        return follower->take({}, sample);
    }

    Programs second() {
        seconds.push_back(sampleSecond(100));
        return *seconds.back();
    }

    ScriptedThreads os;
    std::optional<ProgramFollower> follower;
    std::vector<ProgramsPtr> seconds;
};

TEST_F(ProgramLooks, WeighSharesAndTheClockByTheTimeOnEachCpu) {
    os.add(11, {.process = 10, .name = "render", .runS = 70});
    begin();
    os.run(10, 0.25, 0);
    os.run(11, 0.75, 1);
    os.threads[11].waitS += 0.25;
    const Programs programs = second();
    const ProgramUse& game = programs.programs.at(0);
    EXPECT_EQ(game.name, "game");
    EXPECT_NEAR(programs.cpuPct(game.all), 100, 1e-3);
    EXPECT_NEAR(game.all.pctOn(CpuSet{1}), 75, 1e-3);
    EXPECT_NEAR(game.all.busyMhz(), 3500, 0.1);
    EXPECT_NEAR(game.all.waitPct(), 20, 1e-3);
    EXPECT_EQ(game.busiestName, "render");
    EXPECT_NEAR(game.busiest.busyMhz(), 4000, 0.1);
    EXPECT_NEAR(programs.otherPct(), 100, 1e-3);
}

TEST_F(ProgramLooks, AtAThreadThatMovesAreUnsureUntilThereAreFifty) {
    begin();
    for (int look = 1; look <= 51; ++look) {
        os.run(10, 1, look % 2);
        second();
        const RunTime time = mergePrograms(seconds)->programs.at(0).all;
        EXPECT_NEAR(time.looks(), look, 1e-3);
        EXPECT_TRUE(look == 50 || time.sure() == (look > 50)) << look;
    }
}

TEST_F(ProgramLooks, AtAThreadThatNeverMigratedAreExact) {
    os.threads[10].name = "\nse.nr_migrations :7";
    begin();
    os.run(10, 1, 0);
    EXPECT_FALSE(second().programs.at(0).all.sure()); // Its count of migrations has been read only once.
    os.run(10, 1, 0);
    EXPECT_TRUE(second().programs.at(0).all.sure());
    os.run(10, 0.9, 1);
    os.run(10, 0.1, 0);
    EXPECT_FALSE(second().programs.at(0).all.sure());
}

TEST_F(ProgramLooks, CountAllOfANewProcessAndNoneOfThePastOfOneThatComesIntoView) {
    begin();
    os.add(20, {.process = 20, .name = "new", .start = 10050, .runS = 0.5});
    os.add(30, {.process = 30, .name = "unhidden", .start = 500, .runS = 90});
    const Programs programs = second();
    ASSERT_THAT(mapped(programs.programs, &ProgramUse::name), ElementsAre("new"));
    EXPECT_NEAR(programs.cpuPct(programs.programs[0].all), 50, 1e-3);
}

TEST_F(ProgramLooks, FindNewProcessesByTheNewestIdAlsoWhenItWraps) {
    int newest = 40;
    os.define("/proc/loadavg", [&] { return fmt::format("0.1 0.2 0.3 1/90 {}\n", newest); });
    begin();
    second();
    const auto namesAfterBirthOf = [&](int id) {
        os.add(id, {.process = id,
                    .name = std::to_string(id),
                    .start = static_cast<std::uint64_t>(100 * os.steadyS()),
                    .runS = 0.5});
        return mapped(second().programs, &ProgramUse::name);
    };
    newest = 42;
    EXPECT_THAT(namesAfterBirthOf(41), ElementsAre("41"));
    EXPECT_THAT(namesAfterBirthOf(42), ElementsAre("42")); // It had its id before it could be read.
    newest = 5;
    EXPECT_THAT(namesAfterBirthOf(5), ElementsAre("5"));
    newest = 9000;
    EXPECT_THAT(namesAfterBirthOf(8000), ElementsAre("8000"));
}

TEST_F(ProgramLooks, TellTwoOwnersOfOneIdApart) {
    os.threads[10].runS = 0.1;
    begin();
    os.run(10, 0.2, 0);
    second();
    os.threads[10] = {.process = 10, .name = "heir", .start = 10110, .runS = 0.8, .cpu = 1};
    second();
    const ProgramsPtr both = mergePrograms(seconds);
    ASSERT_THAT(mapped(both->programs, &ProgramUse::name), ElementsAre("heir", "game"));
    EXPECT_NEAR(both->programs[0].all.secondsOn(CpuSet{1}), 0.8, 1e-6);
    EXPECT_NEAR(both->programs[1].all.runS, 0.2, 1e-6);
}

TEST_F(ProgramLooks, GiveNoPlaceToTheTimeOfThreadsThatEnded) {
    begin();
    for (int i = 0; i < 3; ++i) {
        os.run(10, 0.1, 0);
        os.endedThreadsS[10] += 0.9;
        second();
    }
    const RunTime time = seconds.back()->programs.at(0).all;
    EXPECT_NEAR(time.runS, 1, 1e-6);
    EXPECT_NEAR(time.secondsOn(CpuScope::all()), 0.1, 1e-6);
    EXPECT_FALSE(time.sure());
}

TEST_F(ProgramLooks, WithoutSchedstatKnowNoWaiting) {
    os.hasSchedstat = false;
    begin();
    os.run(10, 0.5, 1);
    const RunTime time = second().programs.at(0).all;
    EXPECT_NEAR(time.secondsOn(CpuSet{1}), 0.5, 1e-6);
    EXPECT_FALSE(known(time.waitPct()));
    EXPECT_FALSE(time.sure());
}

TEST_F(ProgramLooks, KeepToOneOfEquallyBusyThreads) {
    os.add(11, {.process = 10});
    begin();
    for (int i = 0; i < 6; ++i) {
        os.run(10, i % 2 == 0 ? 0.48 : 0.52, 0); // It starts behind, but on the slower CPU.
        os.run(11, i % 2 == 0 ? 0.52 : 0.48, 1);
        second();
    }
    EXPECT_NEAR(mergePrograms(seconds)->programs.at(0).busiest.secondsOn(CpuSet{0}), 3, 1e-5);
}

TEST_F(ProgramLooks, ReadNoFileOfSleepingThreads) {
    for (int id = 100; id < 1600; ++id) {
        os.add(id, {.process = id < 1000 ? 10 : id - id % 20, .runS = 1});
    }
    begin();
    os.run(10, 1, 0);
    second();
    os.fileReads = 0;
    os.run(10, 1, 0);
    second();
    EXPECT_LE(os.fileReads, 4);

    os.run(500, 0.5, 1); // One of the program's 900 sleepers wakes.
    EXPECT_NEAR(second().programs.at(0).all.secondsOn(CpuSet{1}), 0.5, 1e-6);
}

TEST_F(ProgramLooks, ListAWantedProgramWhileItSleepsAndNotOnceItHasEnded) {
    begin({.pids = {10}});
    EXPECT_EQ(second().programs.at(0).all.runS, 0);
    os.threads.erase(10);
    EXPECT_TRUE(second().programs.empty());
}

TEST_F(ProgramLooks, KeepTheBusiestOfEachWorkingCpuBeyondTheFewBusiest) {
    os.add(20, {.process = 20, .name = "second"});
    os.add(30, {.process = 30, .name = "alone"});
    begin({.most = 1});
    os.run(10, 0.6, 0);
    os.run(20, 0.4, 0);
    os.run(30, 0.3, 1);
    const Programs programs = second();
    EXPECT_THAT(mapped(programs.programs, &ProgramUse::name), ElementsAre("game", "alone"));
    EXPECT_NEAR(programs.otherPct(), 110, 1e-3);
}

TEST_F(ProgramLooks, AreRarerAtIdleAndLoseNoTime) {
    begin({.idleSpacingS = 3});
    const auto lightSecond = [&] {
        os.run(10, 0.04, 1);
        return sampleSecond(5);
    };
    EXPECT_EQ(lightSecond(), nullptr);
    EXPECT_EQ(lightSecond(), nullptr);
    const ProgramsPtr three = lightSecond();
    ASSERT_NE(three, nullptr);
    EXPECT_EQ(three->durationS, 3);
    EXPECT_NEAR(three->cpuPct(three->programs.at(0).all), 4, 1e-6);
    EXPECT_NEAR(three->otherPct(), 6, 1e-6);
    EXPECT_EQ(lightSecond(), nullptr);
    EXPECT_EQ(second().durationS, 2); // Work is looked at at once.
}

TEST_F(ProgramLooks, TakeAnyNameAsText) {
    os.threads[10].name = "a) R 1 (\n\x1b[2J";
    begin();
    os.run(10, 1, 1);
    const ProgramUse use = second().programs.at(0);
    EXPECT_EQ(use.name, os.threads[10].name);
    EXPECT_EQ(use.all.cpus.at(0).cpu, 1);
    EXPECT_THAT(use.label(), testing::Not(testing::ContainsRegex("[\n\x1b]")));
}

TEST(HiddenPrograms, AreToldByTheirCause) {
    EXPECT_EQ(findHiddenTasks(*std::make_unique<ScriptedThreads>()), HiddenTasks::None);
    TableOs os;
    os.define("/proc/self/mounts", "proc /proc proc rw,nosuid 0 0\n");
    EXPECT_EQ(findHiddenTasks(os), HiddenTasks::Sandbox);
    os.define("/proc/self/mounts", "proc /proc proc rw 0 0\nproc /proc proc rw,hidepid=invisible 0 0\n");
    EXPECT_EQ(findHiddenTasks(os), HiddenTasks::HidePid);
    EXPECT_THAT([&] { requireProcess(os, 77); }, testing::ThrowsMessage<Error>(testing::HasSubstr("hidepid")));
}

ProgramsPtr programsOfDemo(Simulator& os, int seconds) {
    Timeline timeline;
    Monitor monitor(os, {}, 1, false, [&](const Update& update) { timeline.apply(update); });
    monitor.followPrograms(ProgramFocus());
    for (int i = 0; i < seconds; ++i) {
        os.sleep(monitor.secondsUntilDue());
        monitor.tick();
    }
    return programsOver(timeline.history.all());
}

TEST(SimulatedPrograms, MoveWhereTheirMasksSay) {
    Simulator os("desktop", Simulator::Clock::Fake);
    const CpuSet eCores = parseCpuList("16-23");
    const ProgramUse before = programsOfDemo(os, 5)->programs.at(0);
    EXPECT_EQ(before.name, "blender");
    EXPECT_NEAR(before.all.pctOn(eCores), 80, 1);
    EXPECT_NEAR(before.all.busyMhz(eCores), 4190, 15);
    EXPECT_EQ(before.all.allowed, CpuScope::all());

    for (const ThreadRecord& thread : threadsOf(os, before.id.pid)) {
        EXPECT_EQ(os.setThreadAffinity(thread.id, parseCpuList("0-15")), 0);
    }
    const ProgramUse after = programsOfDemo(os, 5)->programs.at(0);
    EXPECT_EQ(after.all.pctOn(eCores), 0);
    EXPECT_GT(after.all.busyMhz(), 5000);
    EXPECT_EQ(after.all.allowed, CpuScope(parseCpuList("0-15")));
}

TEST(SimulatedPrograms, FollowThePreferredDie) {
    Simulator os("x3d", Simulator::Clock::Fake);
    const CpuSet cacheDie = parseCpuList("0-15");
    EXPECT_EQ(programsOfDemo(os, 3)->programs.at(0).busiest.pctOn(cacheDie), 0);
    os.write("/sys/bus/platform/drivers/amd_x3d_vcache/AMDI0101:00/amd_x3d_mode", "cache");
    EXPECT_EQ(programsOfDemo(os, 3)->programs.at(0).busiest.pctOn(cacheDie), 100);
}

TEST(SimulatedPrograms, OnFreeBsdComeFromTheThreadTableWithoutWaiting) {
    Simulator os("i5-650", Simulator::Clock::Fake);
    os.setLoad(2, 0.5);
    const ProgramsPtr programs = programsOfDemo(os, 3);
    const ProgramUse& own = programs->programs.at(0);
    EXPECT_EQ(own.name, "turboscope");
    EXPECT_NEAR(programs->cpuPct(own.all), 50, 0.1);
    EXPECT_EQ(own.all.pctOn(CpuSet{2}), 100);
    EXPECT_FALSE(known(own.all.waitPct()));
}

} // namespace
} // namespace turboscope
