#include "base/descriptor.h"
#include "base/error.h"
#include "helper/helper_server.h"
#include "helper/root_process.h"
#include "os/native/native_kernel.h"

#include <fcntl.h>

#include <array>
#include <csignal>

namespace {

using namespace turboscope;

int stopWriter = -1;
/// Opened at the start, because the path may later name another file, which must not run as root.
int ownProgram = -1;

void askToStop(int /*number*/) {
    const int interruptedErrno = errno;
    writeAll(stopWriter, "!");
    errno = interruptedErrno;
}

/// After a fault nothing in this process can be trusted. A fresh helper finds the journal, restores and ends.
void restartToRestore(int /*number*/) {
    const int nothing = open("/dev/null", O_RDWR);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    const std::array<char*, 2> arguments{const_cast<char*>("turboscope-helper"), nullptr};
    fexecve(ownProgram, arguments.data(), environ);
    _exit(1);
}

bool isFault(int number) {
    return contains(std::array{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGSYS, SIGTRAP}, number);
}

void handleSignals(bool mayWrite) {
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, nullptr, &blocked);
    for (int number = 1; number <= SIGRTMAX; ++number) {
        struct sigaction action {};
        if (isFault(number)) {
            // A fault that has restarted us stays blocked, so that a second one ends us.
            action.sa_handler = mayWrite ? restartToRestore : SIG_DFL;
        } else {
            sigdelset(&blocked, number);
            const bool harmless = contains(std::array{SIGPIPE, SIGCONT, SIGWINCH, SIGURG}, number);
            action.sa_handler = harmless ? SIG_IGN : askToStop;
        }
        sigaction(number, &action, nullptr); // It fails for the few that cannot be caught.
    }
    std::signal(SIGCHLD, SIG_DFL); // The tracer's process id stays ours until we have waited for it.
    sigprocmask(SIG_SETMASK, &blocked, nullptr);
}

} // namespace

int main(int argc, char** argv) {
    return runAsRoot("turboscope-helper", [&](int replies) {
        const bool readOnly = argc == 2 && argv[1] == std::string_view("--read-only");
        if (argc != 1 && !readOnly) {
            throw UsageError("this program takes no argument but --read-only");
        }
        ownProgram = open(executablePath().c_str(), O_RDONLY | O_CLOEXEC);
        const Pipe stop = makePipe();
        stopWriter = stop.writer.get();
        fcntl(stopWriter, F_SETFL, O_NONBLOCK);
        handleSignals(!readOnly);
        NativeKernel<Kernel> kernel;
        FileJournal journal(systemJournalFolder());
        serveHelper(kernel, readOnly ? nullptr : &journal, {STDIN_FILENO, replies, stop.reader.get()});
    });
}
