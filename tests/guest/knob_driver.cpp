#include "session/session.h"

#include <iostream>

// Makes changes in any order through one helper, as the window does. Each line is "set KNOB=VALUE[@CPUS]" or "revert",
// and is answered with "ok" or the error. It is for the guest alone.
int main() { // NOLINT(bugprone-exception-escape): the test then fails, with the exception's text.
    using namespace turboscope;
    if (std::getenv("GUEST_BOOT") == nullptr) {
        std::cerr << "this program changes settings, and runs only in the guest\n";
        return 2;
    }
    Session session({});
    session.authenticate(Prompt::Terminal);
    for (std::string line; std::getline(std::cin, line);) {
        try {
            if (line == "revert") {
                session.control()->revert("");
            } else {
                session.control()->set(parseChange(line.substr(line.find(' ') + 1)));
            }
            std::cout << "ok\n" << std::flush;
        } catch (const Error& failure) {
            std::cout << failure.what() << '\n' << std::flush;
        }
    }
}
