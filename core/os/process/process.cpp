#include "os/process/process.h"

#include "base/error.h"
#include "os/native.h"
#include "os/posix_os.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <array>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <filesystem>

namespace turboscope {
namespace {

constexpr int lifelineFd = 3;
constexpr int reportFd = 4;

double secondsSince(std::chrono::steady_clock::time_point start) {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double secondsIn(const timeval& time) {
    return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
}

/// How the command starts: in our process group, so that it keeps the terminal, and with no signal ignored or blocked.
class SpawnAttributes {
public:
    SpawnAttributes() {
        posix_spawnattr_init(&attributes_);
        sigset_t signals;
        sigemptyset(&signals);
        posix_spawnattr_setsigmask(&attributes_, &signals);
        sigaddset(&signals, SIGPIPE);
        sigaddset(&signals, SIGXFSZ);
        posix_spawnattr_setsigdefault(&attributes_, &signals);
        posix_spawnattr_setpgroup(&attributes_, getpgrp());
        // In a container the group's leader may be in another PID namespace, and then the group cannot be joined again.
        const int join = getpgrp() > 0 ? POSIX_SPAWN_SETPGROUP : 0;
        posix_spawnattr_setflags(&attributes_,
                                 static_cast<short>(join | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF));
    }
    SpawnAttributes(const SpawnAttributes&) = delete;
    SpawnAttributes& operator=(const SpawnAttributes&) = delete;
    ~SpawnAttributes() { posix_spawnattr_destroy(&attributes_); }
    [[nodiscard]] const posix_spawnattr_t* get() const { return &attributes_; }

private:
    posix_spawnattr_t attributes_{};
};

/// Waits for the command without collecting it, and passes signals on. False if the lifeline closed first.
/// Meanwhile it checks the command's affinity against `earlyCpus`, unless that is all, after waits of 1, 2, 4 ... 256
/// ms.
bool awaitCommand(pid_t command, const CpuScope& earlyCpus, CommandExit& exit) {
    constexpr long lastCheckNs = 256'000'000;
    timespec untilCheck{0, 1'000'000};
    sigset_t waitMask;
    sigfillset(&waitMask);
    sigdelset(&waitMask, SIGCHLD);
    for (;;) {
        siginfo_t paused{};
        if (waitid(P_PID, command, &paused, WSTOPPED | WCONTINUED | WNOHANG) == 0 && paused.si_pid != 0) {
            exit.wasStopped = true;
        }
        siginfo_t ended{};
        if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid != 0) {
            if (ended.si_pid == command) {
                return true;
            }
            waitpid(ended.si_pid, nullptr, 0); // An orphan that we adopted.
            continue;
        }
        pollfd lifeline{lifelineFd, POLLIN, 0};
        const bool checking = !earlyCpus.isAll() && !exit.leftItsCpus && untilCheck.tv_nsec <= lastCheckNs;
        const int ready = ppoll(&lifeline, 1, checking ? &untilCheck : nullptr, &waitMask);
        if (ready == 0) {
            exit.leftItsCpus = mayRunOutside(command, earlyCpus.listed());
            untilCheck.tv_nsec *= 2;
        } else if (unsigned char number = 0; ready > 0) {
            if (read(lifelineFd, &number, 1) != 1) {
                return false;
            }
            kill(command, number);
        }
    }
}

/// The guard process. It is a fork of a threaded program, so it must not allocate.
[[noreturn]] void runGuard(char* const* argv, const CpuScope& cpus, const CpuScope& earlyCpus,
                           const SpawnAttributes& attributes) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, nullptr);
    struct sigaction wake {};
    wake.sa_handler = [](int) {};
    sigaction(SIGCHLD, &wake, nullptr);
    if (getpgrp() > 0) {
        setpgid(0, 0); // Outlive a kill that is aimed at the whole group.
    }
    becomeReaper();
    restoreFileLimit();

    CommandExit exit;
    pid_t command = -1;
    const bool pinned = cpus.isAll() || pinThread(cpus.listed());
    // This spawn always fails. It pages in the spawning code, so that the page faults are not timed as the command's.
    if (posix_spawnp(&command, "/", nullptr, attributes.get(), argv, environ) == 0) {
        waitpid(command, nullptr, 0);
    }
    (void)std::chrono::steady_clock::now();
    const auto start = std::chrono::steady_clock::now();
    exit.startError = pinned ? posix_spawnp(&command, argv[0], nullptr, attributes.get(), argv, environ) : errno;
    if (exit.startError != 0) {
        exit.status = exit.startError == ENOENT ? 127 : 126;
    } else if (awaitCommand(command, earlyCpus, exit)) {
        exit.wallS = secondsSince(start);
        exit.leftItsCpus = exit.leftItsCpus || (!cpus.isAll() && mayRunOutside(command, cpus.listed()));
        int status = 0;
        rusage usage{};
        wait4(command, &status, 0, &usage);
        exit.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
        exit.cpuS = secondsIn(usage.ru_utime) + secondsIn(usage.ru_stime);
    }
    killDescendants();
    writeAll(reportFd, {reinterpret_cast<const char*>(&exit), sizeof exit});
    _exit(0);
}

/// Leaves the guard with the standard streams and its two pipes, and nothing else of ours.
void arrangeDescriptors(int lifeline, int report, int outputPipe, int streamPipe, CommandOutput output) {
    if (outputPipe >= 0) {
        dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
        dup2(outputPipe, STDERR_FILENO);
    }
    if (output != CommandOutput::Inherit) {
        dup2(streamPipe >= 0 ? streamPipe : STDERR_FILENO, STDOUT_FILENO);
    }
    const int spareLifeline = fcntl(lifeline, F_DUPFD, reportFd + 1);
    const int spareReport = fcntl(report, F_DUPFD, reportFd + 1);
    dup3(spareLifeline, lifelineFd, O_CLOEXEC);
    dup3(spareReport, reportFd, O_CLOEXEC);
    closefrom(reportFd + 1);
}

} // namespace

int checkRunnable(const Strings& command) {
    if (command.empty()) {
        return 0;
    }
    const char* path = std::getenv("PATH");
    // An empty entry, like a name with a slash, is relative to the working directory.
    const std::string folders =
        contains(command[0], '/') ? ":" : fmt::format("{}:", path != nullptr ? path : "/usr/bin:/bin");
    int code = ENOENT;
    for (std::string_view rest = folders; !rest.empty() && !command[0].empty();) {
        const auto program = std::filesystem::path(takeUntil(rest, ':')) / command[0];
        if (std::error_code ignored; std::filesystem::exists(program, ignored)) {
            if (std::filesystem::is_regular_file(program, ignored) && access(program.c_str(), X_OK) == 0) {
                return 0;
            }
            code = EACCES;
        }
    }
    return code;
}

std::vector<char*> argumentVector(const Strings& command) {
    std::vector<char*> argv(command.size() + 1);
    std::transform(command.begin(), command.end(), argv.begin(),
                   [](const std::string& word) { return const_cast<char*>(word.c_str()); });
    return argv;
}

GuardedCommand::GuardedCommand(const Strings& command, CpuScope cpus, CommandOutput output, bool checkEarly)
    : cpus_(std::move(cpus)) {
    if (command.empty()) {
        throw UsageError("no command was given");
    }
    const auto argv = argumentVector(command);
    const SpawnAttributes attributes;
    const CpuScope earlyCpus = checkEarly ? cpus_ : CpuScope::all();
    Pipe lifeline = makePipe();
    Pipe report = makePipe();
    Pipe stream = output == CommandOutput::Stream ? makePipe() : Pipe();
    Pipe captured = output == CommandOutput::Capture || output == CommandOutput::Stream ? makePipe() : Pipe();
    std::fflush(nullptr); // Or the guard would hold a copy of what we have yet to print.
    guard_ = fork();
    if (guard_ < 0) {
        throw Error("cannot start {}: {}", quote(command[0]), errnoText(errno));
    }
    if (guard_ == 0) {
        arrangeDescriptors(lifeline.reader.get(), report.writer.get(), captured.writer.get(), stream.writer.get(),
                           output);
        runGuard(argv.data(), cpus_, earlyCpus, attributes);
    }
    lifeline_ = std::move(lifeline.writer);
    report_ = std::move(report.reader);
    outputPipe_ = std::move(captured.reader);
    streamPipe_ = std::move(stream.reader);
    if (outputPipe_) {
        fcntl(outputPipe_.get(), F_SETFL, O_NONBLOCK);
    }
}

GuardedCommand::~GuardedCommand() {
    lifeline_.reset();
    while (waitpid(guard_, nullptr, 0) < 0 && errno == EINTR) {
    }
}

bool GuardedCommand::readOutput() {
    constexpr std::size_t keptBytes = std::size_t{1} << 20U;
    std::array<char, 65536> buffer; // NOLINT(cppcoreguidelines-pro-type-member-init): read() fills it.
    const ssize_t count = outputPipe_ ? read(outputPipe_.get(), buffer.data(), buffer.size()) : -1;
    if (count == 0) {
        outputPipe_.reset();
    }
    output_.append(buffer.data(), std::max<ssize_t>(count, 0));
    if (output_.size() > 2 * keptBytes) {
        // Cut at a blank, so that what is left does not start with a part of a number.
        output_.erase(0, output_.find_first_of(blanks, output_.size() - keptBytes));
    }
    return count > 0;
}

const std::optional<CommandExit>& GuardedCommand::wait(double timeoutS) {
    const auto start = std::chrono::steady_clock::now();
    while (!exit_) {
        std::array<pollfd, 2> inputs{{{report_.get(), POLLIN, 0}, {outputPipe_.get(), POLLIN, 0}}};
        const double leftS = std::clamp(timeoutS - secondsSince(start), 0.0, 1e6);
        if (poll(inputs.data(), inputs.size(), static_cast<int>(std::ceil(1000 * leftS))) <= 0) {
            break;
        }
        readOutput();
        if (inputs[0].revents != 0) {
            CommandExit exit;
            if (read(report_.get(), &exit, sizeof exit) != sizeof exit) {
                exit.status = 128 + SIGKILL; // Someone killed the guard.
            }
            // Bounded, because a process that we may not kill could keep writing.
            for (int reads = 0; reads < 32 && readOutput(); ++reads) {
            }
            leftItsCpus_ = exit.leftItsCpus = exit.leftItsCpus || leftItsCpus_;
            exit_ = exit;
        } else if (leftS == 0) {
            break;
        }
    }
    return exit_;
}

bool GuardedCommand::leftItsCpus() {
    if (!leftItsCpus_ && !exit_ && !cpus_.isAll()) {
        const auto processes = descendantsOf(guard_);
        leftItsCpus_ =
            std::ranges::any_of(processes, [&](pid_t process) { return mayRunOutside(process, cpus_.listed()); });
    }
    return leftItsCpus_;
}

void GuardedCommand::signal(int number) const {
    writeAll(lifeline_.get(), std::string(1, static_cast<char>(number)));
}

} // namespace turboscope
