#pragma once

#include "machine/settings.h"

namespace turboscope {

/// Replaces each {name} in a line for sh, quoted to suit its place, so that the value arrives whole and is never run.
/// Throws a UsageError where that cannot be done: for a value with special characters in backquotes, say.
std::string fillInShellLine(std::string_view line, const NamedValues& values);

} // namespace turboscope
