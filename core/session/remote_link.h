#pragma once

#include "files/line_reader.h"
#include "samples/timeline.h"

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

enum class LinkPhase { Connecting, Up, Retrying, Failed };
/// Is told of each change, with sentences for the user.
using LinkSink = std::function<void(LinkPhase, const std::string&)>;

/// Another machine's samples, through ssh. A dropped link leaves a hole in time, with an event at each end.
class RemoteLink {
public:
    /// Throws what sshCommand() throws.
    RemoteLink(const RemoteTarget& target, UpdateSink sink, LinkSink states);

    /// Returns once it is cancelled or has failed for good. Called again, it goes on after the hole.
    void follow(ReadProgress& progress);

private:
    LinkEnd connectOnce(ReadProgress& progress);
    void pass(const Update& update);
    void markReturn(const Sample& first);

    std::string host_;
    Strings command_;
    UpdateSink sink_;
    LinkSink states_;
    std::string brand_;
    bool up_ = false;
    double lastTimeS_ = missing;
    double shiftS_ = 0; ///< Added to the other machine's times, after its clock was set back.
};

} // namespace turboscope
