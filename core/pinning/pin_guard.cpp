#include "pinning/pin_guard.h"

#include "base/quantities.h"
#include "os/native.h"
#include "os/process/identity.h"
#include "os/process/process.h"
#include "pinning/pin_journal.h"
#include "pinning/pinned_family.h"

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>

namespace turboscope {
namespace {

/// Without "turboscope" in it, so that pkill misses it.
constexpr const char* pinGuardName = "tscope-unpin";
constexpr int guardLifelineFd = STDIN_FILENO;
constexpr int guardLockFd = 3;

bool mainServesGuard = false;

/// Nothing if the journal is damaged, or from another boot.
std::optional<PinRecord> recordToUndo(Os& os, const PinJournal& journal) {
    auto record = PinJournal::read(journal.path());
    return record && record->boot == bootOf(os) ? record : std::nullopt;
}

void runPinGuard() {
    renameProcess(pinGuardName);
    setsid();
    closefrom(guardLockFd + 1);
    if (chdir("/") != 0 || writeAll(guardLifelineFd, "!") != 0) {
        return;
    }
    // The journal's path comes on the lifeline, because among the arguments pkill -f would find our name in it. If
    // Turboscope has done the undo itself, a zero byte and the record follow.
    std::string message;
    std::array<char, 512> buffer{};
    for (ssize_t count = 1; count > 0 || (count < 0 && errno == EINTR);) {
        count = read(guardLifelineFd, buffer.data(), buffer.size());
        message.append(buffer.data(), std::max<ssize_t>(count, 0));
    }
    Os& os = *nativeOs();
    std::string_view rest = message;
    PinJournal journal(std::string(takeUntil(rest, '\0')), Descriptor(guardLockFd));
    PinnedFamily family(os, (rest.empty() ? recordToUndo(os, journal) : parsePinRecord(rest)).value_or(PinRecord()));
    if (rest.empty() && !journal.path().empty()) {
        family.undo(true);
        journal.remove();
    }
    // No pin is left, so a logout or a shutdown may end us now.
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    while (family.returnAwaitedCpus()) {
        os.sleep(1);
    }
}

/// Returns 0 or an errno. The guard has every signal blocked from its first moment.
int spawnPinGuard(pid_t& pid, int lifeline, int lock) {
    // Copies above the numbers that they are given in the guard, so that neither overwrites the other.
    const Descriptor highLifeline(fcntl(lifeline, F_DUPFD_CLOEXEC, guardLockFd + 1));
    const Descriptor highLock(fcntl(lock, F_DUPFD_CLOEXEC, guardLockFd + 1));
    if (!highLifeline || !highLock) {
        return errno;
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, highLifeline.get(), guardLifelineFd);
    posix_spawn_file_actions_adddup2(&actions, highLock.get(), guardLockFd);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_setsigmask(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    const Strings words{pinGuardName};
    const int code =
        posix_spawn(&pid, ownProgramPath().c_str(), &actions, &attributes, argumentVector(words).data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

bool guardAnswers(int lifeline) {
    constexpr int patienceMs = 60'000;
    pollfd answer{lifeline, POLLIN, 0};
    while (poll(&answer, 1, patienceMs) < 0 && errno == EINTR) {
    }
    char ready = 0;
    return recv(lifeline, &ready, 1, MSG_DONTWAIT) == 1;
}

} // namespace

void serveIfPinGuard(int argc, char** argv) {
    if (argc == 1 && std::string_view(argv[0]) == pinGuardName) {
        runPinGuard();
        _exit(0);
    }
    mainServesGuard = true;
}

Strings restoreLeftPins(Os& os) {
    Strings notes;
    for (const std::string& path : os.origin() == Origin::Native ? PinJournal::list() : Strings()) {
        auto journal = PinJournal::take(path);
        if (!journal) {
            continue;
        }
        if (const auto record = recordToUndo(os, *journal)) {
            const UnpinReport report = PinnedFamily(os, *record).undo();
            if (report.freedThreads > 0) {
                notes.push_back(fmt::format("an earlier Turboscope left process {} pinned to {}; freed {}",
                                            record->program.pid, describeCpus(record->given),
                                            countOf(report.freedThreads, "thread")));
            }
            append(notes, report.notes);
        }
        journal->remove();
    }
    return notes;
}

PinGuard::PinGuard(const PinJournal& journal) {
    const auto failure = [](const std::string& why) {
        return Error("cannot start the guard that undoes the pin if Turboscope is killed: {}", why);
    };
    if (!mainServesGuard) {
        throw failure("this program has none");
    }
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw failure(errnoText(errno));
    }
    lifeline_ = Descriptor(ends[0]);
    Descriptor theirs(ends[1]);
    int code = writeAll(lifeline_.get(), journal.path());
    code = code != 0 ? code : spawnPinGuard(pid_, theirs.get(), journal.lock());
    if (code != 0) {
        throw failure(errnoText(code));
    }
    theirs.reset();
    if (!guardAnswers(lifeline_.get())) {
        dismiss();
        throw failure("it does not answer");
    }
}

bool PinGuard::alive() const {
    pollfd closed{lifeline_.get(), POLLIN, 0};
    return poll(&closed, 1, 0) <= 0;
}

void PinGuard::leaveWaiting(const PinRecord& record) {
    const std::string message = '\0' + toLine(pinRecordToJson(record));
    if (send(lifeline_.get(), message.data(), message.size(), MSG_NOSIGNAL) == std::ssize(message)) {
        pid_ = -1;
        lifeline_.reset();
    }
}

void PinGuard::dismiss() {
    if (pid_ < 0) {
        return;
    }
    // Where SIGCHLD is ignored, the id of a dead guard is free for another process.
    if (alive()) {
        kill(pid_, SIGKILL);
    }
    while (waitpid(pid_, nullptr, 0) < 0 && errno == EINTR) {
    }
    pid_ = -1;
}

} // namespace turboscope
