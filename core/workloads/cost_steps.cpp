#include "os/native.h"
#include "workloads/loads.h"

#include <sys/mman.h>

#include <condition_variable>
#include <numeric>
#include <random>
#include <thread>

namespace turboscope {
namespace {

/// Long enough for an idle CPU to choose its deepest state.
constexpr std::chrono::milliseconds deepSleep(3);

/// A thread that sleeps on another CPU until it is given something to do.
class Sleeper {
public:
    explicit Sleeper(int cpu) : thread_([this, cpu] { serve(cpu); }) {}
    ~Sleeper() {
        run([this] { stopping_ = true; });
        thread_.join();
    }

    /// Returns when the job is done.
    void run(std::function<void()> job) {
        std::unique_lock lock(mutex_);
        job_ = std::move(job);
        lock.unlock();
        wake_.notify_one();
        lock.lock();
        done_.wait(lock, [this] { return !job_; });
    }

private:
    void serve(int cpu) {
        pinThread(cpu);
        for (std::unique_lock lock(mutex_); !stopping_;) {
            wake_.wait(lock, [this] { return static_cast<bool>(job_); });
            std::exchange(job_, nullptr)();
            done_.notify_one();
        }
    }

    std::mutex mutex_;
    std::condition_variable wake_;
    std::condition_variable done_;
    std::function<void()> job_;
    bool stopping_ = false;
    std::thread thread_;
};

using Sleepers = std::vector<std::shared_ptr<Sleeper>>;

StepResult timeWake(const Sleepers& sleepers) {
    const double dueS = steadySeconds() + std::chrono::duration<double>(deepSleep).count();
    sleepExactly(deepSleep);
    StepResult result{1, steadySeconds() - dueS}; // With no other CPU: how late the timer woke us.
    if (!sleepers.empty()) {
        result = {static_cast<double>(sleepers.size()), 0};
    }
    for (const auto& sleeper : sleepers) {
        const double startS = steadySeconds();
        sleeper->run([&] { result.seconds += steadySeconds() - startS; });
    }
    return result;
}

StepResult timeShootdown(const Sleepers& sleepers) {
    // Large enough to own a page table: only freeing one obliges Linux to interrupt idle CPUs.
    constexpr std::size_t regionBytes = std::size_t{4} << 20U;
    void* region = mmap(nullptr, regionBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (region == MAP_FAILED) {
        return {0, 0};
    }
    volatile char* page = static_cast<char*>(region) + regionBytes / 2;
    *page = 1;
    for (const auto& sleeper : sleepers) {
        sleeper->run([page] { *page = 1; });
    }
    std::this_thread::sleep_for(deepSleep);
    const double startS = steadySeconds();
    munmap(region, regionBytes);
    return {1, steadySeconds() - startS};
}

Step refillStep() {
    // One word of each cache line, chained in a random order so that prefetching cannot hide a miss.
    constexpr std::size_t wordsPerLine = 16;
    std::vector<std::uint32_t> order(4096);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), std::mt19937(1));
    std::vector<std::uint32_t> chain(order.size() * wordsPerLine);
    for (std::size_t i = 0; i < order.size(); ++i) {
        chain[order[i] * wordsPerLine] = order[(i + 1) % order.size()] * wordsPerLine;
    }
    return [chain] {
        const auto timePass = [&] {
            const double startS = steadySeconds();
            std::uint32_t at = 0;
            do {
                at = chain[at];
                asm volatile("" : "+r"(at));
            } while (at != 0);
            return steadySeconds() - startS;
        };
        std::this_thread::sleep_for(deepSleep);
        const double coldS = timePass();
        return StepResult{timePass(), coldS};
    };
}

} // namespace

Step makeCostStep(const LoadSpec& spec, const CpuSet& partners) {
    if (spec.workload == "refill") {
        return refillStep();
    }
    const Sleepers sleepers = mapped(partners, [](int cpu) { return std::make_shared<Sleeper>(cpu); });
    return [sleepers, time = spec.workload == "wake" ? timeWake : timeShootdown] { return time(sleepers); };
}

} // namespace turboscope
