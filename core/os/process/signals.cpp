#include "os/process/signals.h"

#include "os/process/process.h"

#include <poll.h>

#include <atomic>
#include <cmath>
#include <csignal>

namespace turboscope {
namespace {

std::atomic<int> lastStopSignal = 0;
std::atomic<int> continueCount = 0;
Pipe stopPipe;

void noteStopSignal(int number) {
    const int interruptedErrno = errno;
    if (lastStopSignal.exchange(number) == 0) {
        writeAll(stopPipe.writer.get(), "!");
    }
    errno = interruptedErrno;
}

} // namespace

void catchStopSignals() {
    stopPipe = makePipe();
    struct sigaction action {};
    action.sa_handler = noteStopSignal;
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction given {};
        sigaction(number, nullptr, &given);
        if (number != SIGHUP || given.sa_handler != SIG_IGN) { // nohup keeps its meaning.
            sigaction(number, &action, nullptr);
        }
    }
    action.sa_handler = [](int) { ++continueCount; };
    action.sa_flags = SA_RESTART;
    sigaction(SIGCONT, &action, nullptr);
    action.sa_handler = SIG_IGN;
    sigaction(SIGPIPE, &action, nullptr);
    sigaction(SIGXFSZ, &action, nullptr);
}

int stopSignal() {
    return lastStopSignal;
}

int timesContinued() {
    return continueCount;
}

int stopDescriptor() {
    return stopPipe.reader.get();
}

bool sleepUnlessStopped(double seconds) {
    double whole = 0;
    const double fraction = std::modf(std::clamp(seconds, 0.0, 1e9), &whole);
    const timespec timeout{static_cast<time_t>(whole), static_cast<long>(fraction * 1e9)};
    pollfd stop{stopDescriptor(), POLLIN, 0};
    ppoll(&stop, 1, &timeout, nullptr);
    return stopSignal() == 0;
}

} // namespace turboscope
