#include "os/process/identity.h"

#include "base/error.h"
#include "base/text.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include <array>

namespace turboscope {
namespace {

std::optional<std::uint64_t> numberInEnvironment(const char* name) {
    const char* text = std::getenv(name);
    return text != nullptr ? parseUnsigned(text) : std::nullopt;
}

uid_t invokingUser() {
    const char* doasUser = std::getenv("DOAS_USER");
    const passwd* entry = doasUser != nullptr ? getpwnam(doasUser) : nullptr;
    const auto fallback = numberInEnvironment("PKEXEC_UID").value_or(entry != nullptr ? entry->pw_uid : 0);
    return static_cast<uid_t>(numberInEnvironment("SUDO_UID").value_or(fallback));
}

} // namespace

bool elevatedFromUser() {
    return geteuid() == 0 && invokingUser() != 0;
}

void returnToUser() {
    if (!elevatedFromUser()) {
        return;
    }
    const uid_t user = invokingUser();
    const passwd* entry = getpwuid(user);
    const auto group =
        entry != nullptr ? entry->pw_gid : static_cast<gid_t>(numberInEnvironment("SUDO_GID").value_or(user));
    if (entry != nullptr) {
        setenv("HOME", entry->pw_dir, 1);
        setenv("USER", entry->pw_name, 1);
        setenv("LOGNAME", entry->pw_name, 1);
    }
    const int groupsSet = entry != nullptr ? initgroups(entry->pw_name, group) : setgroups(1, &group);
    if (groupsSet != 0 || setgid(group) != 0 || setuid(user) != 0) {
        throw Error("cannot give up root for user {}: {}", user, errnoText(errno));
    }
}

std::string userName(uid_t user) {
    passwd entry{};
    passwd* found = nullptr;
    std::array<char, 4096> buffer{};
    getpwuid_r(user, &entry, buffer.data(), buffer.size(), &found);
    return found != nullptr ? printable(found->pw_name) : fmt::format("user {}", user);
}

std::string hostName() {
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    return host.data();
}

std::string userAtHost() {
    const passwd* entry = getpwuid(getuid());
    return fmt::format("{}@{}", entry != nullptr ? entry->pw_name : "?", hostName());
}

} // namespace turboscope
