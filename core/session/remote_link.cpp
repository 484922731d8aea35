#include "session/remote_link.h"

#include "base/error.h"
#include "base/quantities.h"
#include "machine/core_groups.h"
#include "os/process/process.h"
#include "samples/recording/recording.h"
#include "sampling/monitor.h"
#include "sampling/sources.h"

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

/// ssh may hand the host and the user to the shell of a ProxyCommand, so only plain characters pass.
void checkHost(std::string_view host) {
    constexpr std::size_t mostBytes = 400;
    constexpr std::string_view scheme = "ssh://";
    const auto plain = [](char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
               contains(std::string_view("._-@:"), c);
    };
    std::string name(host);
    if (host.starts_with(scheme)) {
        name.erase(0, scheme.size());
        std::erase_if(name, [](char c) { return c == '[' || c == ']'; }); // Around an IPv6 address.
    }
    if (name.empty() || name.size() > mostBytes || !std::ranges::all_of(name, plain) || name.starts_with('-') ||
        contains(name, "@-")) {
        throw UsageError("{} is not a host: give a name such as build1, me@build1 or ssh://me@build1:2222",
                         quote(host));
    }
    if (const auto place = host.substr(host.rfind('@') + 1);
        !host.starts_with(scheme) && std::ranges::count(place, ':') == 1) {
        throw UsageError("ssh takes a port only in this form: {}{}", scheme, host);
    }
}

/// For the user's shell there, which may be csh, so it holds only plain words and numbers.
std::string remoteCommand(const RemoteTarget& target) {
    checkInterval(target.intervalS);
    // A shell's start-up file may print something without a line ending, which echo supplies.
    std::string command = fmt::format("echo; turboscope-cli record -o - --interval {}", target.intervalS);
    if (const auto source = parseClockSource(target.source)) {
        command += fmt::format(" --source {}", clockSourceNames.of(*source));
    }
    if (target.untouched) {
        command += " --untouched " + checkedCpuText(*target.untouched);
    }
    return target.passive ? command + " --passive" : command;
}

/// A server's banner comes first, so the last line is the one that tells.
std::string lastLineOf(std::string_view errors) {
    constexpr std::size_t mostBytes = 300;
    const auto lines = words(errors, "\r\n");
    std::string line = lines.empty() ? "" : printable(trim(lines.back()).substr(0, mostBytes));
    return line.ends_with('.') ? line.substr(0, line.size() - 1) : line;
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

Strings sshCommand(const RemoteTarget& target) {
    checkHost(target.host);
    // No terminal, and neither the agent nor X11 is forwarded.
    Strings command{"ssh", "-T", "-a", "-x"};
    // A dead link shows within 20 s. A shared connection is used but not started, since it would end with ours.
    for (const char* option : {"BatchMode=yes", "ConnectTimeout=10", "ServerAliveInterval=5", "ServerAliveCountMax=3",
                               "RemoteCommand=none", "ClearAllForwardings=yes", "ControlMaster=no", "LogLevel=INFO"}) {
        command.insert(command.end(), {"-o", option});
    }
    command.insert(command.end(), {"--", target.host, remoteCommand(target)});
    return command;
}

LinkEnd explainLinkEnd(const std::string& host, const SshOutcome& outcome) {
    const auto& [status, errors, otherOutput, recorded] = outcome;
    constexpr int sshFailed = 255;
    constexpr int notFound = 127;
    const std::string last = lastLineOf(errors);
    const std::string said = last.empty() ? "" : fmt::format(" ({})", last);
    if (recorded) {
        return {status == sshFailed ? fmt::format("The link to {} is lost{}.", host, said)
                                    : fmt::format("turboscope-cli has ended on {}{}.", host, said),
                true};
    }
    if (status == sshFailed && contains(errors, "Host key verification failed")) {
        return {
            fmt::format("The host key of {0} is unknown or has changed. Run ssh {0} in a terminal to check it.", host)};
    }
    if (status == sshFailed &&
        (contains(errors, "Permission denied (") || contains(errors, "authentication failures"))) {
        return {fmt::format("The login to {0} failed{1}. Turboscope asks for no password, so ssh {0} must work without "
                            "one, as with a key in ssh-agent.",
                            host, said)};
    }
    if (status == sshFailed && contains(errors, "usage: ssh")) {
        return {fmt::format("ssh does not take {} as a host.", host)};
    }
    if (status == sshFailed) {
        return {fmt::format("There is no connection to {}{}.", host, said), true};
    }
    // A missing library gives the same status, and csh gives another.
    if ((status == notFound && !contains(last, ".so")) || contains(last, "Command not found")) {
        return {fmt::format("turboscope-cli is not installed on {}, or is not on the PATH that ssh gets there{}.", host,
                            said)};
    }
    return {fmt::format("{} sent no recording, and ended with status {}{}.{}", host, status, said,
                        otherOutput.empty() ? "" : fmt::format(" It printed: {}.", lastLineOf(otherOutput)))};
}

} // namespace turboscope
