#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

namespace turboscope {

/// Whether we are root on behalf of another user, through sudo, doas or pkexec.
bool elevatedFromUser();
/// Becomes that user permanently, with their groups and home. Does nothing unless elevatedFromUser().
void returnToUser();

/// The user's name, or "user 1234" where there is none.
std::string userName(uid_t user);
std::string hostName();
/// "user@host", for a report that is asked to name them.
std::string userAtHost();

// The build picks native_linux.cpp or native_freebsd.cpp for the rest.

/// The real or effective user of a process, if either is not ours. Nothing if it is ours, or gone.
std::optional<uid_t> otherOwnerOf(pid_t process);
/// A path that starts this program again.
std::string ownProgramPath();
/// Changes the name that ps shows for this process. On FreeBSD that is only its title, and pkill still finds it.
void renameProcess(const char* name);

} // namespace turboscope
