#include "os/native.h"
#include "os/posix_os.h"
#include "samples/sample_mean.h"
#include "sampling/monitor.h"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <csignal>
#include <future>
#include <random>

// Real processes on this machine. Other work may share its CPUs, so each is judged against what it counted itself.

namespace turboscope {
namespace {

double ownRunS() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

/// A process that spins, in stays of 2 to 17 ms, on the second CPU with this chance and else on the first.
class Hopper {
public:
    Hopper(std::array<int, 2> cpus, double chanceOfSecond)
        : seconds_(static_cast<std::atomic<double>*>(
              mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0))),
          pid_(fork()) {
        std::minstd_rand random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): tests are seeded.
        while (pid_ == 0 && getppid() != 1) {
            const std::size_t side = std::bernoulli_distribution(chanceOfSecond)(random) ? 1 : 0;
            pinThread(cpus.at(side));
            const double endS = ownRunS() + std::uniform_real_distribution(0.002, 0.017)(random);
            for (double lastS = ownRunS(); lastS < endS;) {
                const double beforeS = std::exchange(lastS, ownRunS());
                seconds_[side] = seconds_[side] + lastS - beforeS;
            }
        }
        if (pid_ == 0) {
            _exit(0);
        }
    }
    Hopper(const Hopper&) = delete;
    Hopper& operator=(const Hopper&) = delete;
    ~Hopper() {
        kill(pid_, SIGKILL);
        waitpid(pid_, nullptr, 0);
        munmap(seconds_, bytes);
    }

    [[nodiscard]] int pid() const { return pid_; }
    [[nodiscard]] std::array<double, 2> seconds() const { return {seconds_[0], seconds_[1]}; }

private:
    static constexpr std::size_t bytes = 2 * sizeof(std::atomic<double>);
    std::atomic<double>* seconds_;
    pid_t pid_;
};

class RealPrograms : public testing::Test {
protected:
    void SetUp() override {
        const CpuSet own = affinityOf(0);
        if (own.size() < 2) {
            GTEST_SKIP() << "it takes two CPUs";
        }
        cpus = {*own.begin(), *own.rbegin()};
    }

    /// The hopper's share on the second CPU as we count it, and as it does. The first sample is left out.
    std::pair<RunTime, double> measureHopper(Os& os, double runS) {
        const Hopper hopper(cpus, 0.25);
        ProgramFollower follower(os, {.pids = {hopper.pid()}, .looksPerS = 30});
        std::array<double, 2> start{};
        std::array<double, 2> end{};
        RunTime time;
        for (bool first = true; time.runS < runS; first = false) {
            const double dueS = os.steadyS() + 0.5;
            while (follower.glanceDueS() < dueS) {
                os.sleep(follower.glanceDueS() - os.steadyS());
                follower.glance();
            }
            os.sleep(dueS - os.steadyS());
            kill(hopper.pid(), SIGSTOP); // So that both counts are of the same moment.
            waitpid(hopper.pid(), nullptr, WUNTRACED);
            const ProgramsPtr programs = follower.take({}, {});
            (first ? start : end) = hopper.seconds();
            kill(hopper.pid(), SIGCONT);
            time.add(first ? RunTime()
                           : findBy(
                                 programs->programs, [](const ProgramUse& use) { return use.id.pid; }, hopper.pid())
                                 ->all);
        }
        return {time, 100 * (end[1] - start[1]) / (end[0] - start[0] + end[1] - start[1])};
    }

    std::array<int, 2> cpus{};
};

TEST_F(RealPrograms, PerfGivesTheSharesWithinHalfAPoint) {
    if (!nativeOs()->openThreadClocks(getpid(), cpus)) {
        GTEST_SKIP() << "perf is closed to this user";
    }
    const auto [time, truePct] = measureHopper(*nativeOs(), 4);
    EXPECT_NEAR(time.pctOn(CpuSet{cpus[1]}), truePct, 0.5);
    EXPECT_TRUE(time.sure());
}

TEST_F(RealPrograms, LooksGiveTheSharesWithinThreeStandardErrors) {
    PosixOs withoutPerf;
    const auto [time, truePct] = measureHopper(withoutPerf, 4);
    EXPECT_TRUE(time.sure());
    EXPECT_NEAR(time.pctOn(CpuSet{cpus[1]}), truePct, 3 * std::sqrt(truePct * (100 - truePct) / time.looks()));
}

TEST_F(RealPrograms, ANewProcessIsListedAndANewThreadIsNot) {
    Os& os = *nativeOs();
    if (os.platform() != Platform::Linux) {
        GTEST_SKIP() << "only Linux draws both kinds of id from one series";
    }
    ProgramFollower follower(os, {.most = everyProgram});
    follower.take({}, {});
    const Hopper hopper(cpus, 1);
    std::promise<int> threadId;
    const std::jthread spinner([&](const std::stop_token& stop) {
        threadId.set_value(listLinuxThreads(os, getpid()).back());
        while (!stop.stop_requested()) {
        }
    });
    const int thread = threadId.get_future().get();
    while (hopper.seconds()[1] < 0.05) {
        os.sleep(0.01);
    }
    const auto pids = mapped(follower.take({}, {})->programs, [](const ProgramUse& use) { return use.id.pid; });
    EXPECT_TRUE(contains(pids, hopper.pid()));
    EXPECT_FALSE(contains(pids, thread));
}

TEST_F(RealPrograms, TwoSpinnersOnOneCpuEachWaitForTheOther) {
    const Hopper first(cpus, 1);
    const Hopper second(cpus, 1);
    Os& os = *nativeOs();
    os.sleep(0.2);
    ProgramFollower follower(os, {.pids = {first.pid(), second.pid()}});
    os.sleep(3);
    const ProgramsPtr programs = follower.take({}, {});
    for (const int pid : {first.pid(), second.pid()}) {
        const RunTime& time = findBy(
                                  programs->programs, [](const ProgramUse& use) { return use.id.pid; }, pid)
                                  ->all;
        EXPECT_GT(time.waitPct(), 45);
        EXPECT_EQ(time.pctOn(CpuSet{cpus[1]}), 100);
        // It never sleeps, so it waits for all the time that it does not run: half, on an otherwise quiet machine.
        EXPECT_NEAR(time.waitPct(), 100 - programs->cpuPct(time), 10);
    }
}

} // namespace
} // namespace turboscope
