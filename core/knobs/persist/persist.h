#pragma once

#include "knobs/control.h"

// Settings as a file for the system's own tools. Nothing here installs or changes anything.
namespace turboscope {

enum class KeepFormat { Tmpfiles, Tuned, Tlp, Systemd, Sysctl, Shell, Udev };
inline constexpr EnumNames<KeepFormat, 7> keepFormatNames{
    {"tmpfiles", "tuned", "tlp", "systemd", "sysctl", "shell", "udev"}};

struct PersistentSettings {
    std::string path; ///< Where the text belongs. Empty for commands.
    std::string text; ///< Its comments say where to put it, how to undo it, and the warnings.
    Strings warnings;
};

std::vector<KeepFormat> keepFormatsOf(Platform platform);

/// Checks the changes as `with` would without those `inForce`. Throws a UsageError for one that the format cannot
/// express.
PersistentSettings keepSettings(Os& os, const Machine& machine, const Settings& settings,
                                const std::vector<Change>& changes, KeepFormat format,
                                const std::vector<ChangeInForce>& inForce = {});

} // namespace turboscope
