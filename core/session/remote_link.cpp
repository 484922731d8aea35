#include "session/remote_link.h"

#include "base/quantities.h"
#include "os/process/process.h"
#include "samples/recording/recording.h"

#include <thread>

namespace turboscope {
namespace {

/// Passes over whatever the login printed, and keeps its last line. False if the output ends first.
bool findRecording(LineReader& lines, std::string& lastLine) {
    while (!startsRecording(lines)) {
        const auto line = lines.next();
        if (!line) {
            return false;
        }
        lastLine = *line;
    }
    return lines.lineIsWhole();
}

/// A name may come to stand for another machine, whose samples must not join this one's history.
struct OtherMachine {
    std::string brand;
};

void waitUnlessCancelled(std::chrono::seconds time, const ReadProgress& progress) {
    const auto end = std::chrono::steady_clock::now() + time;
    while (!progress.cancelled && std::chrono::steady_clock::now() < end) {
        std::this_thread::sleep_for(std::chrono::milliseconds(250));
    }
}

} // namespace

RemoteLink::RemoteLink(const RemoteTarget& target, UpdateSink sink, LinkSink states)
    : host_(target.host), command_(sshCommand(target)), sink_(std::move(sink)), states_(std::move(states)) {}

void RemoteLink::follow(ReadProgress& progress) {
    constexpr std::chrono::seconds firstWait(1);
    constexpr std::chrono::seconds longestWait(30);
    states_(LinkPhase::Connecting, fmt::format("Connecting to {}…", host_));
    for (auto wait = firstWait; !progress.cancelled; wait = std::min(2 * wait, longestWait)) {
        const LinkEnd end = connectOnce(progress);
        if (progress.cancelled) {
            return;
        }
        if (up_) {
            up_ = false;
            sink_(Event{lastTimeS_, EventKind::Gap, "link lost"});
            wait = firstWait;
        }
        // A machine that never answered is more likely mistyped than down.
        if (!end.worthRetrying || !known(lastTimeS_)) {
            states_(LinkPhase::Failed, end.reason);
            return;
        }
        states_(LinkPhase::Retrying, fmt::format("{} Trying again after {} s.", end.reason, wait.count()));
        waitUnlessCancelled(wait, progress);
    }
}

LinkEnd RemoteLink::connectOnce(ReadProgress& progress) {
    if (const int code = checkRunnable(command_); code != 0) {
        return {fmt::format("ssh cannot be run on this machine ({}). Install OpenSSH's client.", errnoText(code))};
    }
    try {
        GuardedCommand ssh(command_, CpuScope::all(), CommandOutput::Stream);
        LineReader lines = LineReader::fromPipe(host_, ssh.takeStream(), progress);
        SshOutcome outcome;
        outcome.recorded = findRecording(lines, outcome.otherOutput);
        if (outcome.recorded) {
            states_(LinkPhase::Connecting, fmt::format("Waiting for a sample from {}…", host_));
            readRecording(lines, [&](const Update& update) {
                ssh.wait(0); // Or ssh would stall once its standard error has filled the pipe.
                pass(update);
            });
        }
        while (!ssh.wait(0.25) && !progress.cancelled) {
        }
        outcome.status = ssh.wait(0).value_or(CommandExit()).status;
        outcome.errors = ssh.takeOutput();
        return explainLinkEnd(host_, outcome);
    } catch (const OtherMachine& other) {
        return {fmt::format("{} now has another CPU ({}). Watch it in a new window.", host_, printable(other.brand))};
    } catch (const std::exception& failure) {
        return {fmt::format("What {} sends cannot be read: {}.", host_, failure.what())};
    }
}

void RemoteLink::pass(const Update& update) {
    if (const auto* machine = std::get_if<MachinePtr>(&update)) {
        if (known(lastTimeS_) && (*machine)->identity.brand != brand_) {
            throw OtherMachine{(*machine)->identity.brand};
        }
        brand_ = (*machine)->identity.brand;
        sink_(update);
    } else if (const auto* sample = std::get_if<SamplePtr>(&update)) {
        if (!up_) {
            up_ = true;
            markReturn(**sample);
            states_(LinkPhase::Up, "");
        }
        auto shifted = std::make_shared<Sample>(**sample);
        lastTimeS_ = shifted->timeS += shiftS_;
        sink_(SamplePtr(std::move(shifted)));
    } else if (const auto* event = std::get_if<Event>(&update)) {
        sink_(Event{event->timeS + shiftS_, event->kind, event->text});
    } else {
        sink_(update);
    }
}

void RemoteLink::markReturn(const Sample& first) {
    if (!known(lastTimeS_)) {
        return;
    }
    const double startS = first.timeS - first.durationS;
    // A history takes only later samples, so without this the charts would stand still.
    shiftS_ = startS < lastTimeS_ ? lastTimeS_ + first.durationS - startS : 0;
    sink_(Event{startS + shiftS_, EventKind::Gap,
                shiftS_ == 0 ? "link back"
                             : fmt::format("link back; the clock there went back, so times are {} ahead of it",
                                           formatDuration(shiftS_))});
}

} // namespace turboscope
