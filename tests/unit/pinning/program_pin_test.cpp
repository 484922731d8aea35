#include "pinning/program_pin.h"

#include "base/error.h"
#include "os/native.h"
#include "pinning/pinned_family.h"
#include "task_kernel.h"

#include <gmock/gmock.h>
#include <unistd.h>

namespace turboscope {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr int game = 100;
constexpr int gameWorker = 101;

/// A program whose first thread may use CPUs 0-2, and whose second only CPU 0.
class PinFixture {
public:
    explicit PinFixture(Platform platform) : os(platform) {
        os.fork(TaskKernel::init, game).mask = {0, 1, 2};
        os.startThread(game, gameWorker).mask = {0};
    }

    ProgramPin pinTo(const CpuSet& cpus, ProgramId program = {game}) { return {os, os.machine, program, cpus}; }

    std::string refusalOf(const CpuSet& cpus, ProgramId program = {game}) {
        try {
            pinTo(cpus, program);
        } catch (const Error& refusal) {
            return refusal.what();
        }
        return "it was pinned";
    }

    void expectOwnMasks() const {
        EXPECT_EQ(os.maskOf(game), (CpuSet{0, 1, 2}));
        EXPECT_EQ(os.maskOf(gameWorker), CpuSet{0});
    }

    TaskKernel os;
};

class Pin : public testing::TestWithParam<Platform>, public PinFixture {
public:
    Pin() : PinFixture(GetParam()) {}
};
INSTANTIATE_TEST_SUITE_P(On, Pin, testing::Values(Platform::Linux, Platform::FreeBsd),
                         [](const auto& each) { return std::string(platformNames.of(each.param)); });

class LinuxPin : public testing::Test, public PinFixture {
public:
    LinuxPin() : PinFixture(Platform::Linux) {}
};

TEST_P(Pin, MovesEveryThreadAndGivesEachItsOwnMaskBack) {
    {
        ProgramPin pin = pinTo({3});
        EXPECT_EQ(os.maskOf(game), CpuSet{3});
        EXPECT_EQ(os.maskOf(gameWorker), CpuSet{3});
        EXPECT_EQ(pin.cpus(), CpuSet{3});
        EXPECT_THAT(pin.warnings(), IsEmpty());
        EXPECT_THAT(pin.check(), IsEmpty());
        EXPECT_FALSE(pin.ended());
    }
    expectOwnMasks();
}

TEST_P(Pin, FreesNewcomersAndLeavesOthersWithTheSameMaskAlone) {
    os.fork(game, 110).mask = {3};
    os.startThread(game, 102).mask = {3};
    ProgramPin pin = pinTo({3});
    EXPECT_THAT(pin.warnings(), ElementsAre("the pin does not move the 1 program that it started earlier"));
    os.startThread(gameWorker, 103);
    --os.clock; // In the same tick as the last process before the pin.
    os.fork(game, 120).start = os.tasks.at(110).start;
    os.fork(120, 50); // The ids have wrapped around.
    os.startThread(50, 51);
    os.fork(110, 111);
    os.fork(game, 130).mask = {1};
    EXPECT_THAT(pin.undo(), IsEmpty());
    expectOwnMasks();
    for (const int newcomer : {103, 120, 50, 51}) {
        EXPECT_EQ(os.maskOf(newcomer), (CpuSet{0, 1, 2})) << newcomer;
    }
    for (const int other : {102, 110, 111}) {
        EXPECT_EQ(os.maskOf(other), CpuSet{3}) << other;
    }
    EXPECT_EQ(os.maskOf(130), CpuSet{1});
}

TEST_P(Pin, FreesNewcomersOfAFirstThreadThatHadThePinsMask) {
    os.tasks.at(game).mask = {3};
    ProgramPin pin = pinTo({3});
    os.startThread(gameWorker, 102);
    pin.undo();
    EXPECT_EQ(os.maskOf(game), CpuSet{3});
    EXPECT_EQ(os.maskOf(102), (CpuSet{0, 3}));
}

TEST_P(Pin, CatchesThreadsBornDuringThePinAndDuringTheUndo) {
    os.beforeChange = [&](int thread) {
        if (thread == gameWorker && !os.tasks.contains(102)) {
            os.startThread(gameWorker, 102); // From a thread that is not moved yet.
            os.startThread(game, 103);       // From one that is.
        }
    };
    ProgramPin pin = pinTo({3});
    EXPECT_EQ(os.maskOf(102), CpuSet{3});
    os.beforeChange = [&](int thread) {
        if (thread >= 103 && thread < 108) {
            os.startThread(thread, thread + 1);
        }
    };
    pin.undo();
    EXPECT_EQ(os.maskOf(102), CpuSet{0});
    for (int thread = 103; thread <= 108; ++thread) {
        EXPECT_EQ(os.maskOf(thread), (CpuSet{0, 1, 2})) << thread;
    }
}

TEST_P(Pin, CatchesThreadsThatHandTheirMaskOnAndEndBeforeTheyAreRead) {
    int runner = os.startThread(game, 200).id;
    int escapesLeft = 5;
    os.beforeRead = [&](int thread) {
        if (thread == runner && escapesLeft-- > 0) {
            os.startThread(thread, ++runner);
            os.tasks.erase(thread);
        }
    };
    ProgramPin pin = pinTo({3});
    EXPECT_EQ(os.maskOf(runner), CpuSet{3});
    escapesLeft = 5;
    pin.undo();
    EXPECT_EQ(runner, 210);
    EXPECT_EQ(os.maskOf(runner), (CpuSet{0, 1, 2}));
}

TEST_P(Pin, FreesOrphansAndNamesADaemonThatEscaped) {
    ProgramPin pin = pinTo({3});
    os.fork(game, 110);
    const auto daemonize = [&](int pid) {
        auto& daemon = os.fork(110, pid);
        daemon.group = daemon.session = pid;
    };
    daemonize(111);
    pin.check();
    daemonize(112);
    os.fork(110, 113);
    os.fork(110, 114).group = 114;
    os.end(110);
    EXPECT_THAT(pin.undo(),
                ElementsAre(HasSubstr("process 112 began meanwhile on the same CPUs, but cannot be traced")));
    EXPECT_EQ(os.maskOf(111), (CpuSet{0, 1, 2}));
    EXPECT_EQ(os.maskOf(112), CpuSet{3});
    EXPECT_EQ(os.maskOf(113), (CpuSet{0, 1, 2}));
    EXPECT_EQ(os.maskOf(114), (CpuSet{0, 1, 2}));
}

TEST_P(Pin, SaysNothingOfAnotherProgramsChildOnTheSameCpus) {
    os.fork(TaskKernel::init, 50).session = os.tasks.at(game).session;
    ProgramPin pin = pinTo({3});
    os.fork(50, 120).mask = {3};
    EXPECT_THAT(pin.undo(), IsEmpty());
    EXPECT_EQ(os.maskOf(120), CpuSet{3});
}

TEST_P(Pin, LeavesAMaskThatTheProgramChanged) {
    ProgramPin pin = pinTo({3});
    os.tasks.at(gameWorker).mask = {1};
    EXPECT_THAT(pin.check(), ElementsAre(HasSubstr("changed its own mask to CPU 1 for 1 of its 2 threads")));
    EXPECT_THAT(pin.check(), IsEmpty());
    os.fork(game, 110);
    os.tasks.at(game).mask = {2};
    EXPECT_THAT(pin.check(), ElementsAre(HasSubstr("the pin is over")));
    EXPECT_TRUE(pin.ended());
    EXPECT_EQ(os.maskOf(game), CpuSet{2});
    EXPECT_EQ(os.maskOf(gameWorker), CpuSet{1});
    EXPECT_EQ(os.maskOf(110), (CpuSet{0, 1, 2}));
}

TEST_P(Pin, FreesTheChildrenOfAProgramThatEnds) {
    ProgramPin pin = pinTo({3});
    os.fork(game, 110);
    pin.check();
    os.end(game);
    EXPECT_THAT(pin.check(), ElementsAre("process 100 has ended"));
    EXPECT_TRUE(pin.ended());
    EXPECT_FALSE(pin.leftPinned());
    EXPECT_EQ(os.maskOf(110), (CpuSet{0, 1, 2}));
}

TEST_P(Pin, NeverTouchesTheNextOwnerOfAnId) {
    ProgramPin pin = pinTo({3});
    os.fork(game, 110);
    pin.check();
    os.end(110);
    os.end(game);
    for (const int pid : {game, 110}) {
        os.fork(TaskKernel::init, pid).mask = {3};
    }
    os.fork(game, 120);
    os.beforeChange = [](int thread) { ADD_FAILURE() << thread; };
    EXPECT_THAT(pin.check().at(0), HasSubstr("has ended, and its id now belongs to another program"));
    EXPECT_THAT(refusalOf({2}, pin.program()), HasSubstr("its id now belongs to another program"));
}

TEST_P(Pin, UndoesItselfIfOneThreadIsRefused) {
    os.tasks.at(gameWorker).refusal = EPERM;
    EXPECT_THAT(refusalOf({3}), HasSubstr("does not let process 100 be moved"));
    expectOwnMasks();
}

TEST_P(Pin, SaysWhatItCannotFree) {
    ProgramPin pin = pinTo({3});
    os.fork(game, 110).refusal = EPERM;
    const char* cure = GetParam() == Platform::Linux ? "taskset -acp 0-2 110" : "cpuset -l 0-2 -p 110";
    EXPECT_THAT(pin.undo(), ElementsAre(testing::AllOf(HasSubstr("process 110 stays on CPU 3"), HasSubstr(cure))));
    EXPECT_TRUE(pin.leftPinned());
    expectOwnMasks();
}

TEST_P(Pin, WarnsOfMoreRunnableThreadsThanCpus) {
    os.tasks.at(game).runnable = os.tasks.at(gameWorker).runnable = true;
    EXPECT_THAT(pinTo({3}).warnings(), ElementsAre(HasSubstr("2 of its threads want to run, on 1 CPU")));
    EXPECT_THAT(pinTo({2, 3}).warnings(), IsEmpty());
}

TEST_P(Pin, RefusesWhatIsNoProgramOrNoCpu) {
    os.fork(TaskKernel::init, 2).ofKernel = true;
    os.fork(TaskKernel::init, 110).ended = true;
    EXPECT_THAT(whyNotPinnable(os, 2), HasSubstr("a thread of the kernel"));
    EXPECT_EQ(whyNotPinnable(os, 110), "process 110 has ended");
    EXPECT_EQ(whyNotPinnable(os, 999), "there is no process 999");
    EXPECT_EQ(whyNotPinnable(os, game), "");
    EXPECT_EQ(refusalOf({3, 4}), "CPU 4 does not exist; the online CPUs are 0-3");
    expectOwnMasks();
}

TEST_P(Pin, RefusesCpusOutsideTheCpuset) {
    os.cpuset = {0, 1, 2};
    EXPECT_THAT(refusalOf({3}), testing::AllOf(HasSubstr("the cpuset of process 100"), HasSubstr("CPU 3")));
    expectOwnMasks();
}

TEST_P(Pin, CanBeUndoneFromWhatWasSavedBeforeAnyChange) {
    std::string saved;
    os.beforeChange = [&](int thread) { EXPECT_THAT(saved, HasSubstr(fmt::format("\"id\":{},", thread))); };
    PinnedFamily family(os, {.program = {game, os.tasks.at(game).start}, .machineCpus = TaskKernel::all, .asked = {3}});
    family.pin([&](const PinRecord& record) { saved = toLine(pinRecordToJson(record)); });
    os.beforeChange = [](int) {};
    os.fork(game, 110);
    EXPECT_EQ(parsePinRecord(saved), family.record());
    EXPECT_EQ(PinnedFamily(os, parsePinRecord(saved).value()).undo().freedThreads, 3U);
    expectOwnMasks();
    for (const std::string& damaged : {saved.substr(0, 40), replaceAll(saved, "0-2", "x"), std::string("[]")}) {
        EXPECT_EQ(parsePinRecord(damaged), std::nullopt) << damaged;
    }
}

TEST_F(LinuxPin, RefusesAProgramWithACapabilityThatWeLack) {
    os.tasks.at(game).capabilities = "0000000000002000";
    EXPECT_THAT(refusalOf({3}), HasSubstr("holds a capability that Turboscope lacks"));
    os.define("/proc/self/status", "Name:\tx\nCapPrm:\t0000000000002001\nCapEff:\t0");
    EXPECT_EQ(whyNotPinnable(os, game), "");
}

TEST_F(LinuxPin, TellsOfACpusetThatNarrowsThePinAndLetsItGrowAfterwards) {
    os.cpuset = {0, 1, 2};
    ProgramPin pin = pinTo({2, 3});
    EXPECT_EQ(pin.cpus(), CpuSet{2});
    EXPECT_THAT(pin.warnings(), ElementsAre("the cpuset of process 100 does not allow CPU 3, so it gets only CPU 2"));
    EXPECT_THAT(pin.check(), IsEmpty());
    pin.undo();
    EXPECT_EQ(os.maskOf(game), TaskKernel::all);
    EXPECT_EQ(os.maskOf(gameWorker), CpuSet{0});
}

TEST_F(LinuxPin, LeavesNoPinWaitingInACpusetThatShrank) {
    ProgramPin pin = pinTo({3});
    os.cpuset = {0, 1};
    EXPECT_THAT(pin.check(), ElementsAre("the cpuset of process 100 has changed to CPUs 0-1, so the pin is undone"));
    expectOwnMasks();
}

TEST_F(LinuxPin, IsUndoneWhenSomeOrAllOfItsCpusGoOffline) {
    for (const CpuSet& cpus : {CpuSet{2, 3}, CpuSet{3}}) {
        os.online = TaskKernel::all;
        ProgramPin pin = pinTo(cpus);
        os.online = {0, 1, 2};
        EXPECT_THAT(pin.check(), ElementsAre("CPU 3 went offline, so the pin is undone"));
        EXPECT_TRUE(pin.ended());
        expectOwnMasks();
    }
    EXPECT_EQ(refusalOf({3}), "CPU 3 is offline; the online CPUs are 0-2");
}

TEST_F(LinuxPin, GivesBackCpusThatWereOfflineOrSaysThatTheKernelDidNot) {
    os.online = {0, 1, 3};
    EXPECT_THAT(pinTo({3}).undo(), IsEmpty());
    expectOwnMasks();
    os.dropsOfflineCpus = true;
    EXPECT_THAT(pinTo({3}).undo(), ElementsAre(HasSubstr("process 100 did not get CPU 2 back")));
}

TEST_F(LinuxPin, AGuardReturnsTheCpusThatAnOldKernelDropped) {
    os.dropsOfflineCpus = true;
    os.startThread(game, 102);
    PinnedFamily family(os, {.program = {game, os.tasks.at(game).start}, .machineCpus = TaskKernel::all, .asked = {3}});
    family.pin([](const PinRecord&) {});
    os.online = {0, 3};
    EXPECT_THAT(family.undo(true).notes, ElementsAre(HasSubstr("did not get CPUs 1-2 back; the pin's guard stays")));
    EXPECT_TRUE(family.returnAwaitedCpus());
    os.tasks.at(102).mask = {3};
    os.online.insert(1);
    EXPECT_TRUE(family.returnAwaitedCpus());
    EXPECT_EQ(os.maskOf(game), (CpuSet{0, 1}));
    os.online.insert(2);
    EXPECT_FALSE(family.returnAwaitedCpus());
    expectOwnMasks();
    EXPECT_EQ(os.maskOf(102), CpuSet{3});
}

TEST_F(LinuxPin, FreesAThreadWhoseOwnCpuHasGoneOffline) {
    ProgramPin pin = pinTo({3});
    os.online = {1, 2, 3};
    EXPECT_THAT(pin.undo(), ElementsAre(HasSubstr("had only CPU 0, now offline")));
    EXPECT_EQ(os.maskOf(gameWorker), TaskKernel::all);
}

TEST_F(LinuxPin, IsUndoneWhenHidepidComesToHideTheProgram) {
    os.define("/proc/self/mounts", "proc /proc proc rw,hidepid=invisible 0 0");
    os.tasks.at(TaskKernel::init).hidden = true;
    ProgramPin pin = pinTo({3});
    os.tasks.at(game).hidden = os.tasks.at(gameWorker).hidden = true;
    EXPECT_THAT(pin.check(), ElementsAre(HasSubstr("can no longer be seen, since /proc is mounted with hidepid")));
    expectOwnMasks();
    EXPECT_THAT(refusalOf({3}), HasSubstr("hidepid"));
}

TEST(NativePin, RefusesTurboscopeItself) {
    EXPECT_THAT(whyNotPinnable(*nativeOs(), getpid()), HasSubstr("is Turboscope itself"));
}

} // namespace
} // namespace turboscope
