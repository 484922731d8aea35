#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>
#include <vector>

// bare_ping_pong CPU CPU: prints the nanoseconds that one cache line takes between them. It shares no code with
// Turboscope: one counter, which one thread raises from even to odd and the other from odd to even.

namespace {

constexpr long batches = 400;
constexpr long stepsPerBatch = 2000;
alignas(128) std::atomic<long> counter;

void moveTo(const char* cpu) {
    cpu_set_t mask;
    CPU_ZERO(&mask);
    CPU_SET(std::strtoul(cpu, nullptr, 10), &mask);
    if (sched_setaffinity(0, sizeof mask, &mask) != 0) {
        std::perror("sched_setaffinity");
        std::_Exit(1);
    }
}

void raiseEveryOther(long from, long to) {
    for (long step = from; step < to; step += 2) {
        for (long seen = step; !counter.compare_exchange_strong(seen, step + 1); seen = step) {
        }
    }
}

} // namespace

int main(int argc, char** argv) {
    if (argc != 3) {
        return 2;
    }
    std::thread odd([&] {
        moveTo(argv[2]);
        raiseEveryOther(1, batches * stepsPerBatch);
    });
    moveTo(argv[1]);
    std::vector<double> stepNs(batches);
    for (long batch = 0; batch < batches; ++batch) {
        const auto start = std::chrono::steady_clock::now();
        raiseEveryOther(batch * stepsPerBatch, (batch + 1) * stepsPerBatch);
        const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
        stepNs[batch] = taken.count() / stepsPerBatch;
    }
    odd.join();
    std::ranges::sort(stepNs);
    std::printf("%.2f\n", stepNs[batches / 2]);
    return 0;
}
