#pragma once

#include "knobs/knobs.h"

// Settings as a file for the system's own tools. Nothing here installs or changes anything.
namespace turboscope {

enum class KeepFormat { Tmpfiles, Tuned, Tlp, Systemd, Sysctl, Shell };
inline constexpr EnumNames<KeepFormat, 6> keepFormatNames{{"tmpfiles", "tuned", "tlp", "systemd", "sysctl", "shell"}};

struct KeptSettings {
    std::string path; ///< Where the text belongs. Empty for commands.
    std::string text; ///< Its comments say where to put it, how to undo it, and the warnings.
    Strings warnings;
};

std::vector<KeepFormat> keepFormatsOf(Platform platform);

/// Checks the changes as `with` does. Throws a UsageError for one that the format cannot express.
KeptSettings keepSettings(Os& os, const Machine& machine, const Settings& settings, const std::vector<Change>& changes,
                          KeepFormat format);

} // namespace turboscope
