#include "simulator/scheduler.h"

#include "simulator/noise.h"

namespace turboscope {
namespace {

std::size_t partOfPool(const std::vector<std::size_t>& pool, double share) {
    return std::max<std::size_t>(std::lround(share * static_cast<double>(pool.size())), 1);
}

CpuPool withDiesSwapped(CpuPool pool) {
    switch (pool) {
    case CpuPool::FastCores: return CpuPool::SlowCores;
    case CpuPool::SlowCores: return CpuPool::FastCores;
    default: return pool;
    }
}

/// Of `count` threads, each keeps to every count-th place, so that two of them never meet.
std::size_t placeInPool(const SimulatedThreads& threads, std::size_t index, std::size_t count, std::size_t reach,
                        Noise ofThread, std::int64_t ageS) {
    const std::uint64_t moves = (ageS + ofThread.below(threads.stayS)) / threads.stayS;
    const std::size_t choices = (reach - index + count - 1) / count;
    return index + count * (moves == 0 ? 0 : ofThread.of(moves).below(choices));
}

} // namespace

SimulatedScheduler::SimulatedScheduler(const SimulatedModel& model, const std::vector<Seat>& seats) : seats_(seats) {
    auto& [fast, slow, cores, cpus] = pools_;
    for (std::size_t cpu = 0; cpu < seats.size(); ++cpu) {
        cpus.push_back(cpu);
        if (seats[cpu].first) {
            cores.push_back(cpu);
        }
    }
    // The favoured cores first, and the packages in turn.
    const int coresPerPackage = static_cast<int>(cores.size()) / model.packages;
    std::ranges::stable_sort(cores, {}, [&](std::size_t cpu) {
        return std::pair(!contains(model.favouredCores, seats[cpu].core), seats[cpu].core % coresPerPackage);
    });
    for (const std::size_t cpu : cores) {
        (seats[cpu].kind == model.fastestKind() ? fast : slow).push_back(cpu);
    }
    if (slow.empty()) {
        slow.assign(fast.begin() + std::ssize(fast) / 2, fast.end());
    }
}

std::vector<PlacedThread> SimulatedScheduler::threadsAt(Story story, std::int64_t second, bool slowCoresFirst) const {
    std::vector<PlacedThread> placed;
    for (const ProgramRun& run : programsAt(story, second)) {
        std::size_t number = 0;
        for (const SimulatedThreads& threads : run.program->threads) {
            const CpuPool wanted = slowCoresFirst ? withDiesSwapped(threads.pool) : threads.pool;
            const std::vector<std::size_t>& pool = pools_.at(static_cast<std::size_t>(wanted));
            const std::size_t count = partOfPool(pool, threads.share);
            const std::size_t reach = std::max(partOfPool(pool, threads.reach), count);
            for (std::size_t index = 0; index < count; ++index, ++number) {
                const Noise ofThread = Noise(0x5EED).of(run.id).of(number);
                const Noise now = ofThread.of(-1).of(second);
                const double size = std::pow(now.of(0).share(), threads.chance < 1 ? 3 : 1);
                const double duty =
                    now.share() < threads.chance ? std::lerp(threads.leastDuty, threads.mostDuty, size) : 0;
                // The same busy time may be one stretch, which raises the clock, or many short ones, which do not.
                const double urge = std::min(duty * now.of(1).between(4, 11), 1.0);
                placed.push_back({run, number,
                                  pool[placeInPool(threads, index, count, reach, ofThread, second - run.fromS)], duty,
                                  urge});
            }
        }
    }
    return placed;
}

std::size_t SimulatedScheduler::bestCpu(const CpuSet& mask, std::span<const double> busyThreads) const {
    std::vector<double> onCore(seats_.back().core + 1);
    for (std::size_t cpu = 0; cpu < seats_.size(); ++cpu) {
        onCore[seats_[cpu].core] += busyThreads[cpu];
    }
    return *std::ranges::min_element(
        mask, {}, [&](int cpu) { return std::tuple(busyThreads[cpu], onCore[seats_[cpu].core], seats_[cpu].kind); });
}

} // namespace turboscope
