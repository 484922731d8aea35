#include "os/process/identity.h"
#include "os/process/reaper.h"

// This comes before the other system headers, which depend on it.
#include <sys/param.h>

#include <sys/procctl.h>
#include <sys/sysctl.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <span>

// The behaviour of each procctl(2) command is in sys/kern/kern_procctl.c.
namespace turboscope {
namespace {

/// For a process that is not a reaper, the kernel answers for that process's own reaper, which is usually init.
bool isReaper(pid_t process) {
    procctl_reaper_status status{};
    return procctl(P_PID, process, PROC_REAP_STATUS, &status) == 0 && (status.rs_flags & REAPER_STATUS_OWNED) != 0;
}

/// Fills the front of `entries`, which must be zeroed.
void listDescendants(pid_t reaper, std::span<procctl_reaper_pidinfo> entries) {
    procctl_reaper_pids request{};
    request.rp_count = static_cast<unsigned>(entries.size());
    request.rp_pids = entries.data();
    procctl(P_PID, reaper, PROC_REAP_GETPIDS, &request);
}

} // namespace

void becomeReaper() {
    procctl(P_PID, getpid(), PROC_REAP_ACQUIRE, nullptr);
}

void killDescendants() {
    if (!isReaper(getpid())) {
        return;
    }
    procctl_reaper_kill request{};
    request.rk_sig = SIGKILL;
    procctl(P_PID, getpid(), PROC_REAP_KILL, &request);
    // That call skips processes which are already exiting, so its result does not say whether any is left. Each child
    // that ends hands its own children to us. A child that we may not signal is not waited for.
    for (bool collectedOne = true; collectedOne;) {
        std::array<procctl_reaper_pidinfo, 4096> entries{};
        listDescendants(getpid(), entries);
        collectedOne = false;
        for (const auto& entry : entries) {
            if ((entry.pi_flags & REAPER_PIDINFO_CHILD) != 0 && kill(entry.pi_pid, SIGKILL) == 0) {
                collectedOne = waitpid(entry.pi_pid, nullptr, 0) > 0 || collectedOne;
            }
        }
    }
}

std::vector<pid_t> descendantsOf(pid_t reaper) {
    if (!isReaper(reaper)) {
        return {};
    }
    std::vector<procctl_reaper_pidinfo> entries(4096);
    listDescendants(reaper, entries);
    std::vector<pid_t> found;
    for (const auto& entry : entries) {
        if ((entry.pi_flags & REAPER_PIDINFO_VALID) != 0) {
            found.push_back(entry.pi_pid);
        }
    }
    return found;
}

bool zombiesKeepAffinity() {
    return false; // cpuset_which() in sys/kern/kern_cpuset.c uses pfind(), which skips zombies.
}

std::optional<uid_t> otherOwnerOf(pid_t process) {
    const std::array mib{CTL_KERN, KERN_PROC, KERN_PROC_PID, process};
    kinfo_proc entry{};
    std::size_t length = sizeof entry;
    if (sysctl(mib.data(), mib.size(), &entry, &length, nullptr, 0) != 0 || length != sizeof entry) {
        return std::nullopt;
    }
    for (const uid_t user : {entry.ki_uid, entry.ki_ruid}) {
        if (user != geteuid()) {
            return user;
        }
    }
    return std::nullopt;
}

std::string ownProgramPath() {
    constexpr std::array mib{CTL_KERN, KERN_PROC, KERN_PROC_PATHNAME, -1};
    std::array<char, MAXPATHLEN + 1> path{};
    std::size_t length = path.size() - 1;
    sysctl(mib.data(), mib.size(), path.data(), &length, nullptr, 0);
    return path.data();
}

void renameProcess(const char* name) {
    setproctitle("-%s", name);
}

} // namespace turboscope
