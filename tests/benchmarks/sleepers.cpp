#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <string>
#include <thread>
#include <vector>

// sleepers PROCESSES THREADS: prints a line once they all sleep, and ends them when its input closes.

int main(int argc, char** argv) { // NOLINT(bugprone-exception-escape): a benchmark may end on bad arguments.
    const std::vector<std::string> words(argv, argv + argc);
    std::array<int, 2> ready{};
    char byte = 0;
    if (pipe(ready.data()) != 0) {
        return 1;
    }
    for (int process = 0; process < std::stoi(words.at(1)); ++process) {
        if (fork() == 0) {
            for (int thread = 1; thread < std::stoi(words.at(2)); ++thread) {
                std::thread(pause).detach();
            }
            close(ready[1]);
            _exit(read(STDIN_FILENO, &byte, 1) == 0 ? 0 : 1);
        }
    }
    close(ready[1]);
    if (read(ready[0], &byte, 1) != 0 || write(STDOUT_FILENO, "\n", 1) != 1) {
        return 1;
    }
    while (wait(nullptr) > 0) {
    }
    return 0;
}
