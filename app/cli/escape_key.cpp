#include "cli/escape_key.h"

#include <termios.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <string_view>

namespace turboscope {
namespace {

/// Those that would leave the terminal as it is. The stop signals end the program in the ordinary way.
constexpr std::array abruptSignals{SIGTSTP, SIGQUIT, SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGUSR1, SIGUSR2};

termios usersModes{};
std::atomic<bool> modesChanged = false;

void putModesBack() {
    if (modesChanged.exchange(false) && EscapeKey::canBeRead()) {
        tcsetattr(STDIN_FILENO, TCSANOW, &usersModes);
    }
}

/// The handler is reset as it is entered, so the signal then has its usual effect.
void putModesBackAndObey(int number) {
    const int interruptedErrno = errno;
    putModesBack();
    raise(number);
    errno = interruptedErrno;
}

/// A signal that is ignored, or that has another handler, is left alone.
void replaceHandlers(void (*from)(int), void (*to)(int)) {
    for (const int number : abruptSignals) {
        struct sigaction action {};
        if (sigaction(number, nullptr, &action) == 0 && action.sa_handler == from) {
            action.sa_handler = to;
            action.sa_flags = static_cast<int>(SA_RESETHAND | SA_NODEFER | SA_RESTART);
            sigaction(number, &action, nullptr);
        }
    }
}

/// Keys then arrive at once and unseen, and reading does not wait for one.
bool readKeysAtOnce() {
    termios modes{};
    if (!EscapeKey::canBeRead() || tcgetattr(STDIN_FILENO, &modes) != 0) {
        return false;
    }
    if (modesChanged && (modes.c_lflag & ICANON) == 0 && modes.c_cc[VMIN] == 0) {
        return true;
    }
    usersModes = modes;
    modes.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
    modes.c_cc[VMIN] = 0;
    modes.c_cc[VTIME] = 0;
    replaceHandlers(SIG_DFL, putModesBackAndObey);
    modesChanged = true;
    return tcsetattr(STDIN_FILENO, TCSANOW, &modes) == 0;
}

/// Arrows, function keys and the mouse wheel send Esc too, followed by [ or O.
bool holdsEscape(std::string_view typed) {
    for (auto at = typed.find('\x1b'); at != std::string_view::npos; at = typed.find('\x1b', at + 1)) {
        if (const std::string_view next = typed.substr(at + 1, 1); next != "[" && next != "O") {
            return true;
        }
    }
    return false;
}

} // namespace

EscapeKey::EscapeKey() {
    readKeysAtOnce();
}

EscapeKey::~EscapeKey() {
    putModesBack();
    replaceHandlers(putModesBackAndObey, SIG_DFL);
}

bool EscapeKey::canBeRead() {
    return tcgetpgrp(STDIN_FILENO) == getpgrp();
}

bool EscapeKey::pressed() {
    // The modes are set again after Ctrl-Z and fg.
    if (!pressed_ && readKeysAtOnce()) {
        std::array<char, 4096> typed{}; // All that a terminal holds, so that no key's bytes are split.
        const ssize_t length = read(STDIN_FILENO, typed.data(), typed.size());
        pressed_ = length > 0 && holdsEscape({typed.data(), static_cast<std::size_t>(length)});
    }
    return pressed_;
}

} // namespace turboscope
