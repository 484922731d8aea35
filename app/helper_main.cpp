#include "base/error.h"
#include "os/native.h"
#include "os/process.h"
#include "tuning/helper_server.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <csignal>

extern "C" char** environ; // NOLINT(readability-redundant-declaration): FreeBSD's headers do not declare it.

namespace {

using namespace turboscope;

int stopWriter = -1;
std::array<char, 4096> ownPath{};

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
    execl(ownPath.data(), ownPath.data(), static_cast<char*>(nullptr));
    _exit(1);
}

void handleSignals() {
    struct sigaction action {};
    for (int number = 1; number <= SIGRTMAX; ++number) {
        const bool fault = holds(std::array{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGSYS, SIGTRAP}, number);
        const bool harmless = holds(std::array{SIGPIPE, SIGCHLD, SIGCONT, SIGWINCH, SIGURG}, number);
        action.sa_handler = harmless ? SIG_IGN : fault ? restartToRestore : askToStop;
        sigaction(number, &action, nullptr); // It fails for the few that cannot be caught.
    }
}

} // namespace

int main(int argc, char** /*argv*/) {
    try {
        *environ = nullptr;
        if (argc != 1 || isatty(STDIN_FILENO) != 0) {
            throw UsageError("this program is started by turboscope and turboscope-cli, and takes no arguments");
        }
        if (geteuid() != 0) {
            throw Error("this program must run as root");
        }
        closeDescriptorsFrom(STDERR_FILENO + 1);
        umask(022);
        setsid(); // Outlive a kill that is aimed at the front end's whole group.
        executablePath().copy(ownPath.data(), ownPath.size() - 1);
        const Pipe stop = makePipe();
        stopWriter = stop.writer.get();
        fcntl(stopWriter, F_SETFL, O_NONBLOCK);
        handleSignals();
        FileJournal journal(systemJournalFolder());
        serveHelper(*nativeOs(), journal, {STDIN_FILENO, STDOUT_FILENO, stop.reader.get()});
        return 0;
    } catch (const std::exception& failure) {
        writeAll(STDERR_FILENO, std::string("turboscope-helper: ") + failure.what() + '\n');
        return dynamic_cast<const UsageError*>(&failure) != nullptr ? 2 : 1;
    }
}
