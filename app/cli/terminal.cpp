#include "cli/commands.h"
#include "os/process/signals.h"

#include <csignal>

namespace turboscope {

void print(std::string_view text) {
    const int code = writeAll(STDOUT_FILENO, text);
    if (code == EPIPE) {
        throw OutputClosed();
    }
    if (code != 0) {
        throw Error("cannot write standard output: {}", errnoText(code));
    }
}

void warn(const Strings& lines) {
    for (const std::string& line : lines) {
        writeAll(STDERR_FILENO, fmt::format("turboscope-cli: {}\n", printable(line)));
    }
}

std::optional<int> awaitStatus(GuardedCommand& command, const Strings& words, double seconds) {
    if (!command.wait(stopSignal() == 0 ? seconds : 0) && stopSignal() != 0) {
        // A terminal's Ctrl-C has reached the command already. Give it time to clean up, but not for ever.
        constexpr double graceS = 3;
        if (stopSignal() != SIGINT || !command.wait(0.2)) {
            command.signal(stopSignal());
        }
        if (!command.wait(graceS)) {
            return 128 + stopSignal();
        }
    }
    const auto& exit = command.wait(0);
    if (exit && exit->startError != 0) {
        warn({fmt::format("cannot run {}: {}", quote(words[0]), errnoText(exit->startError))});
    }
    return exit ? std::optional(exit->status) : std::nullopt;
}

} // namespace turboscope
