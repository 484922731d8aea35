#include "helper/root_process.h"

#include "base/descriptor.h"
#include "base/error.h"

#include <fcntl.h>
#include <grp.h>
#include <sys/resource.h>
#include <sys/stat.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

namespace turboscope {
namespace {

void resetInheritedState() {
    *environ = nullptr;
    closefrom(STDERR_FILENO + 1);
    // If a standard stream were closed, the journal could take its place.
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd) {
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd) {
            throw Error("cannot open /dev/null: {}", errnoText(errno));
        }
    }
    umask(022);
    setsid(); // Outlive a kill that is aimed at the front end's whole group.
    // Every counter of every CPU stays open.
    rlimit files{};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

/// After a password prompt, FreeBSD's doas leaves standard output pointing at standard error (main() in its doas.c).
/// The front end's socket is still on standard input, and carries both directions.
int replyDescriptor() {
    struct stat input {};
    struct stat output {};
    struct stat errors {};
    const bool redirected = fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &errors) == 0 &&
                            output.st_dev == errors.st_dev && output.st_ino == errors.st_ino;
    return redirected && fstat(STDIN_FILENO, &input) == 0 && S_ISSOCK(input.st_mode) ? STDIN_FILENO : STDOUT_FILENO;
}

} // namespace

int runAsRoot(const char* name, const std::function<void(int replies)>& serve) {
    try {
        if (isatty(STDIN_FILENO) != 0) {
            throw UsageError("this program is started by turboscope and turboscope-cli, and not by hand");
        }
        if (geteuid() != 0) {
            throw Error("this program must run as root");
        }
        resetInheritedState();
        serve(replyDescriptor());
        return 0;
    } catch (const std::exception& failure) {
        writeAll(STDERR_FILENO, fmt::format("{}: {}\n", name, failure.what()));
        return dynamic_cast<const UsageError*>(&failure) != nullptr ? 2 : 1;
    }
}

void dropRoot() {
    constexpr unsigned nobody = 65534;
    bool dropped =
        setgroups(0, nullptr) == 0 && setresgid(nobody, nobody, nobody) == 0 && setresuid(nobody, nobody, nobody) == 0;
#ifdef __linux__
    // FreeBSD bars the debugging of a process that has changed its user. On Linux that depends on fs.suid_dumpable.
    dropped = dropped && prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0;
#endif
    if (!dropped) {
        throw Error("cannot give up root: {}", errnoText(errno));
    }
}

} // namespace turboscope
