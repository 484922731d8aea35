#include "base/descriptor.h"
#include "os/native.h"
#include "os/process/identity.h"
#include "os/process/reaper.h"
#include "os/process/status_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

namespace turboscope {

void becomeReaper() {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_NAME, "tscope-guard");
}

void killDescendants() {
    // Each child that dies hands its own children to us, so repeat until none is left.
    for (bool killedOne = true; killedOne;) {
        const Descriptor file(open("/proc/thread-self/children", O_RDONLY));
        std::array<char, 4096> buffer{};
        const ssize_t count = read(file.get(), buffer.data(), buffer.size());
        std::string_view children(buffer.data(), std::max<ssize_t>(count, 0));
        children = children.substr(0, children.rfind(' ') + 1); // A full buffer may end in part of a number.
        killedOne = false;
        while (const auto child = parseUnsigned(takeWord(children))) {
            if (kill(static_cast<pid_t>(*child), SIGKILL) == 0) {
                killedOne = waitpid(static_cast<pid_t>(*child), nullptr, 0) > 0;
            }
        }
    }
}

std::vector<pid_t> descendantsOf(pid_t reaper) {
    std::vector<pid_t> found{reaper};
    for (std::size_t i = 0; i < found.size(); ++i) {
        const std::string tasks = fmt::format("/proc/{}/task", found[i]);
        for (const std::string& task : nativeOs()->list(tasks)) {
            for (const auto& child : wordList(nativeOs()->text(fmt::format("{}/{}/children", tasks, task)))) {
                found.push_back(static_cast<pid_t>(parseUnsigned(child).value_or(0)));
            }
        }
    }
    return {found.begin() + 1, found.end()};
}

bool zombiesKeepAffinity() {
    return true;
}

std::optional<uid_t> otherOwnerOf(pid_t process) {
    const std::string status = nativeOs()->text(fmt::format("/proc/{}/status", process));
    std::string_view users = statusLine(status, "\nUid:");
    const auto real = parseUnsigned(takeWord(users));
    const auto effective = parseUnsigned(takeWord(users));
    for (const auto& user : {effective, real}) {
        if (user && *user != geteuid()) {
            return static_cast<uid_t>(*user);
        }
    }
    return std::nullopt;
}

std::string ownProgramPath() {
    return "/proc/self/exe"; // It works even after an upgrade has replaced the file.
}

void renameProcess(const char* name) {
    prctl(PR_SET_NAME, name);
}

} // namespace turboscope
