#include "helper/tracer_process.h"

#include "base/error.h"
#include "helper/root_process.h"
#include "helper/wake_tracer.h"
#include "os/own_cost.h"

#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>

namespace turboscope {
namespace {

/// Empties the rings as they fill. False if a stopped front end no longer asks for the totals.
bool traceUntilReady(WakeTracer& tracer, pollfd wanted) {
    constexpr int longestUnreadS = 150;
    std::vector<pollfd> waits{wanted};
    for (const int ring : tracer.descriptors()) {
        waits.push_back({ring, POLLIN, 0});
    }
    while (waits.front().revents == 0 && tracer.secondsUnread() < longestUnreadS) {
        poll(waits.data(), waits.size(), 1000 * longestUnreadS);
        if (std::any_of(waits.begin() + 1, waits.end(), [](pollfd ring) { return ring.revents != 0; })) {
            tracer.drain();
        }
    }
    return waits.front().revents != 0;
}

[[noreturn]] void runTracer(Kernel& kernel, int socket) {
    for (int number = 1; number <= SIGRTMAX; ++number) {
        std::signal(number, SIG_DFL);
    }
    dup2(socket, STDIN_FILENO);
    dup2(socket, STDOUT_FILENO);
    dup2(socket, STDERR_FILENO);
    closefrom(STDERR_FILENO + 1);
    std::optional<WakeTracer> tracer;
    Channel channel(STDIN_FILENO, STDOUT_FILENO,
                    [&](pollfd wanted) { return tracer ? traceUntilReady(*tracer, wanted) : waitFor(wanted); });
    answerRequests(channel, [&](const Message& /*request*/) {
        if (!tracer) {
            OpenTrace trace(kernel);
            dropRoot();
            tracer.emplace(kernel, std::move(trace));
        }
        Message totals = tracer->take();
        const Cost cost = processCost();
        totals.push_back(recordOf("cost", cost.cpuS, cost.wakeUps));
        return okReply(std::move(totals));
    });
    _exit(0);
}

} // namespace

TracerProcess::TracerProcess(Kernel& kernel, std::vector<pollfd> interruptions) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw Error("cannot make a socket: {}", errnoText(errno));
    }
    socket_ = Descriptor(ends[0]);
    const Descriptor childsEnd(ends[1]);
    child_ = fork();
    if (child_ < 0) {
        throw Error("cannot start the tracer: {}", errnoText(errno));
    }
    if (child_ == 0) {
        runTracer(kernel, childsEnd.get());
    }
    channel_.emplace(socket_.get(), socket_.get(),
                     [others = std::move(interruptions)](pollfd wanted) { return waitFor(wanted, others); });
}

TracerProcess::~TracerProcess() {
    kill(child_, SIGKILL);
    while (waitpid(child_, nullptr, 0) < 0 && errno == EINTR) {
    }
}

std::optional<std::string> TracerProcess::askForTotals() {
    return channel_->send("wakers") ? channel_->receive() : std::nullopt;
}

} // namespace turboscope
