#pragma once

#include "files/line_reader.h"
#include "samples/timeline.h"
#include "session/ssh_command.h"

namespace turboscope {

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
