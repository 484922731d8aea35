#include "session/privileged_program.h"

#include "base/json.h"
#include "os/process/process.h"
#include "os/process/signals.h"

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

namespace turboscope {
namespace {

/// The program that was to start the helper ended without doing so, and the user did not cancel it.
class NotStarted : public Error {
public:
    using Error::Error;
};

/// The greeting's place in a line, or npos. A prompt without a line ending may come before it.
std::size_t greetingStart(std::string_view line) {
    const auto key = line.find("\"protocol\"");
    const auto start = key == std::string_view::npos ? key : line.rfind('{', key);
    return start != std::string_view::npos && Json::accept(line.substr(start)) ? start : std::string_view::npos;
}

/// A program that has ended must not end this one by a SIGPIPE.
bool sendAll(int socket, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t sent = send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) {
            return false;
        }
        bytes.remove_prefix(std::max<ssize_t>(sent, 0));
    }
    return true;
}

} // namespace

PrivilegedProgram::PrivilegedProgram(const HelperLaunch& launch, const std::atomic<bool>& cancelled) {
    Strings failures;
    for (const Strings& command : launch.commands) {
        try {
            spawn(command);
            awaitGreeting(command, cancelled);
            return;
        } catch (const NotStarted& failure) {
            failures.emplace_back(failure.what());
        }
    }
    throw Error("not permitted: {}{}", join(failures, "; "), launch.advice.empty() ? "" : ". " + launch.advice);
}

void PrivilegedProgram::spawn(const Strings& command) {
    // One socket carries both directions, because FreeBSD's doas passes on only standard input after a password prompt.
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw Error("cannot make a socket: {}", errnoText(errno));
    }
    socket_ = Descriptor(ends[0]);
    const Descriptor helpersEnd(ends[1]);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, helpersEnd.get(), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, helpersEnd.get(), STDOUT_FILENO);
    const int code =
        posix_spawn(&process_, command[0].c_str(), &actions, nullptr, argumentVector(command).data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (code != 0) {
        throw NotStarted("cannot start {}: {}", command[0], errnoText(code));
    }
}

void PrivilegedProgram::awaitGreeting(const Strings& command, const std::atomic<bool>& cancelled) {
    std::string lastMessage;
    Channel messages(socket_.get(), socket_.get(), [&](pollfd wanted) {
        while (poll(&wanted, 1, 100) <= 0) {
            if (cancelled) {
                return false;
            }
        }
        return true;
    });
    while (const auto line = messages.receive()) {
        const std::size_t start = greetingStart(*line);
        // OpenDoas prints PAM's messages, such as a request for a fingerprint, on standard output.
        if (const auto message = trim(std::string_view(*line).substr(0, start)); !message.empty()) {
            lastMessage = fmt::format(" (it said {})", quote(message));
            writeAll(STDERR_FILENO, printable(message) + '\n');
        }
        if (start != std::string::npos) {
            if (trim(std::string_view(*line).substr(start)) != greeting) {
                reap();
                throw Error("the privileged program belongs to another release: {}", join(command, " "));
            }
            // The program says no more until it is asked, so `messages` has read nothing beyond the greeting.
            replies_.emplace(socket_.get(), socket_.get(), [](pollfd wanted) { return waitFor(wanted); });
            return;
        }
    }
    if (cancelled) {
        kill(process_, SIGTERM); // It still waits for a password. If it is root's already, the closed socket ends it.
        throw Error("authentication was cancelled");
    }
    constexpr int dialogDismissed = 126; // See pkexec(1).
    const int status = reap();
    if (WIFEXITED(status) && WEXITSTATUS(status) == dialogDismissed) {
        throw Error("not permitted: the password dialog was cancelled");
    }
    if (stopSignal() != 0 || (WIFSIGNALED(status) && WTERMSIG(status) == SIGINT)) {
        throw Error("not permitted: the password prompt was cancelled");
    }
    throw NotStarted("{} did not start the helper{}", command[0], lastMessage);
}

PrivilegedProgram::~PrivilegedProgram() {
    reap();
}

int PrivilegedProgram::reap() {
    shutdown(socket_.get(), SHUT_WR); // At the end of its input, the helper restores the settings and exits.
    int status = 0;
    while (process_ > 0 && waitpid(process_, &status, 0) < 0 && errno == EINTR) {
    }
    process_ = -1;
    return status;
}

Message PrivilegedProgram::ask(const Message& request) {
    const std::lock_guard guard(mutex_);
    const auto line =
        !lost_ && sendAll(socket_.get(), encodeMessage(request) + '\n') ? replies_->receive() : std::nullopt;
    if (!line) {
        lost_ = true;
        reap();
        throw HelperLost();
    }
    Message reply = decodeMessage(*line);
    const Record& head = reply.front();
    if (head[0] == "usage") {
        throw UsageError("{}", printable(head.back()));
    }
    if (head[0] != "ok") {
        throw Error("{}", printable(head.back()));
    }
    reply.erase(reply.begin());
    return reply;
}

Message counterRequest(std::span<const CounterQuery> queries) {
    Message request{recordOf("counters")};
    for (const auto& [set, cpu, index] : queries) {
        request.push_back(recordOf(static_cast<int>(set), cpu, index));
    }
    return request;
}

Cost takeReadings(const Message& reply, std::span<CounterReading> readings) {
    for (std::size_t i = 0; i < readings.size(); ++i) {
        readings[i].timeS = parseNumber(reply.at(i)[0]);
        for (std::size_t place = 0; place < readings[i].values.size(); ++place) {
            readings[i].values.at(place) = parseUnsigned(reply[i].at(place + 1));
        }
    }
    const Record& cost = reply.at(readings.size());
    return {parseNumber(cost[0]), parseNumber(cost.at(1))};
}

} // namespace turboscope
