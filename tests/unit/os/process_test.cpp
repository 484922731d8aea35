#include "os/native.h"
#include "os/process/process.h"
#include "support/files.h"

#include <csignal>

namespace turboscope {
namespace {

TEST(GuardedCommand, CollectsWhatTheCommandLeftRunning) {
    GuardedCommand command({"/bin/sh", "-c", "for n in 1 2 3; do sleep 1000 & echo $!; done"}, CpuScope::all(),
                           CommandOutput::Capture);
    ASSERT_TRUE(command.wait(100));
    const Strings children = wordList(command.takeOutput());
    ASSERT_EQ(children.size(), 3);
    for (const std::string& child : children) {
        EXPECT_NE(kill(std::stoi(child), 0), 0) << "even a zombie would take the signal";
    }
}

TEST(GuardedCommand, ItsFailureToStartCanBeForeseen) {
    const ScratchFolder folder;
    for (const std::string& program :
         Strings{"true", "/bin/sh", "no-such-command", folder.path(), folder.write("text", "")}) {
        GuardedCommand command({program}, CpuScope::all(), CommandOutput::Capture);
        EXPECT_EQ(checkRunnable({program}), command.wait(100).value().startError) << program;
    }
}

TEST(GuardedCommand, AFreshCommandHasNotLeftItsCpus) {
    for (int attempt = 0; attempt < 20; ++attempt) {
        GuardedCommand command({"sleep", "1000"}, CpuSet{*affinityOf(0).begin()}, CommandOutput::Capture);
        EXPECT_FALSE(command.leftItsCpus());
    }
}

TEST(GuardedCommand, EarlyChecksSeeWhatTheLastCheckCannot) {
    const CpuSet cpus = affinityOf(0);
    if (cpus.size() < 2 || access("/usr/bin/taskset", X_OK) != 0) {
        GTEST_SKIP() << "needs two CPUs and taskset";
    }
    // It is back on its own CPU when it ends, so its zombie shows nothing, as on FreeBSD.
    const std::string line =
        fmt::format("taskset -pc {} $$; sleep 0.6; taskset -pc {} $$", *cpus.rbegin(), *cpus.begin());
    for (const bool checkEarly : {false, true}) {
        GuardedCommand command({"/bin/sh", "-c", line}, CpuSet{*cpus.begin()}, CommandOutput::Capture, checkEarly);
        EXPECT_EQ(command.wait(100).value().leftItsCpus, checkEarly);
    }
}

} // namespace
} // namespace turboscope
