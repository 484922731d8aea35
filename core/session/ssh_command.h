#pragma once

#include "base/text.h"

// How another machine is asked for its samples through the user's own ssh, and what it means when that ends.
namespace turboscope {

/// The machine, and the sampling options as the command line spells them.
struct RemoteTarget {
    std::string host;
    double intervalS = 1;
    std::string source = "auto";
    bool passive = false;
    std::optional<std::string> untouched;
};

/// The words to run, without a local shell. Throws a UsageError for a host that ssh or a shell could take for something
/// else, and for a bad option.
Strings sshCommand(const RemoteTarget& target);

struct LinkEnd {
    std::string reason; ///< Whole sentences.
    /// True where only the link failed. A refused login is never tried again unasked, since servers ban for that.
    bool worthRetrying = false;
};

struct SshOutcome {
    int status = 0;
    std::string errors;      ///< What it printed on standard error.
    std::string otherOutput; ///< The last line before the recording, or in its place.
    bool recorded = false;   ///< The recording had begun.
};

LinkEnd explainLinkEnd(const std::string& host, const SshOutcome& outcome);

} // namespace turboscope
