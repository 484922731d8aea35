#pragma once

#include "machine/settings.h"

namespace turboscope {

/// `settings` without the CPUs that `other` lacks, so that a CPU going offline does not read as a change of its
/// settings.
Settings onCpusSharedWith(Settings settings, const Settings& other);

struct NamedDifference {
    std::string name;
    std::string before; ///< This and the next are "none" where there is no entry.
    std::string after;
};
std::vector<NamedDifference> listDifferences(const NamedValues& before, const NamedValues& after);
/// "turbo: on -> off" for each of those.
Strings describeDifferences(const NamedValues& before, const NamedValues& after);

} // namespace turboscope
