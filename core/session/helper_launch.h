#pragma once

#include "base/text.h"

namespace turboscope {

/// Where the user can be asked for a password.
enum class Prompt { Desktop, Terminal };

/// The ways to start the helper as root, in the order in which to try them.
struct HelperLaunch {
    std::vector<Strings> commands;
    std::string advice; ///< What the user can do if all of them fail.
};

/// Root starts the helper directly. Others use the program that $TURBOSCOPE_ELEVATE names, or else each of pkexec,
/// sudo and doas that is installed.
HelperLaunch helperCommand(Prompt prompt);
/// For root alone: a helper that reads and traces, and has no way to change a setting.
HelperLaunch readOnlyHelperCommand();

/// Whether a package has installed the reader with its polkit action, and $TURBOSCOPE_READER is not "off".
bool readerIsInstalled();
/// The command that starts the installed reader, if polkit allows that without a password just now.
std::optional<Strings> readerCommand();

/// The same for a user who is not root, with the programs sought in `folders`. `chosen` is empty, a name or a path.
HelperLaunch elevatedLaunch(const std::string& helper, Prompt prompt, const std::string& chosen,
                            const Strings& folders);

} // namespace turboscope
