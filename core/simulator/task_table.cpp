#include "simulator/task_table.h"

#include "os/tasks.h"

namespace turboscope {

namespace {

struct BackgroundTask {
    std::string_view name;
    double sleepsPerIdleS;
};

/// Two to a CPU. Together they make most of the wake-ups that the chip makes up for an idle CPU.
constexpr auto backgroundTasks = std::to_array<BackgroundTask>({{"compositor", 24},
                                                                {"terminal", 5},
                                                                {"audio-mixer", 28},
                                                                {"clock-applet", 1},
                                                                {"browser", 20},
                                                                {"file-indexer", 9},
                                                                {"chat-client", 17},
                                                                {"backup-agent", 11}});

constexpr int firstBackgroundId = 1200;
constexpr std::size_t mostBackgroundTasks = 32;
constexpr int firstProgramId = 2000;
/// Our own process. The thread that loads CPU n has the id that is n + 1 higher.
constexpr int ownId = 4100000;

void runOn(SimulatedTask& task, std::size_t cpu, double runS, double waitS) {
    constexpr double turnsPerRunS = 50;
    task.migrations += task.lastCpu >= 0 && task.lastCpu != static_cast<int>(cpu) ? 1 : 0;
    task.turns += turnsPerRunS * runS + (task.lastCpu != static_cast<int>(cpu) ? 1 : 0);
    task.lastCpu = static_cast<int>(cpu);
    task.runS += runS;
    task.waitS += waitS;
}

} // namespace

SimulatedTasks::SimulatedTasks(std::size_t cpuCount, bool theyWork) : cpuCount_(cpuCount), backgroundWorks_(theyWork) {
    for (std::size_t i = 0; i < std::min(2 * cpuCount, mostBackgroundTasks); ++i) {
        const int id = firstBackgroundId + static_cast<int>(i);
        start(id, id, backgroundTasks.at(i % backgroundTasks.size()).name, 0).lastCpu = static_cast<int>(i / 2);
    }
    start(ownId, ownId, "turboscope", 0);
}

SimulatedTask& SimulatedTasks::start(int id, int process, std::string_view name, double timeS) {
    const auto [entry, isNew] = tasks_.try_emplace(id);
    if (isNew) {
        entry->second = {{.id = id,
                          .process = process,
                          .parent = 1,
                          .start = 1 + static_cast<std::uint64_t>(timeS * linuxTicksPerS),
                          .name = std::string(name),
                          .processName = std::string(name),
                          .runS = 0,
                          .sleeps = 0}};
    }
    return entry->second;
}

SimulatedTask* SimulatedTasks::find(int id) {
    const auto found = tasks_.find(id);
    return found == tasks_.end() ? nullptr : &found->second;
}

std::vector<const SimulatedTask*> SimulatedTasks::threadsOf(int process) const {
    std::vector<const SimulatedTask*> threads;
    for (auto entry = tasks_.find(process); entry != tasks_.end() && entry->second.process == process; ++entry) {
        threads.push_back(&entry->second);
    }
    return threads;
}

int SimulatedTasks::idOf(const PlacedThread& thread) const {
    const std::size_t idsPerRun = std::max<std::size_t>(cpuCount_, 64) + 3;
    const std::size_t runs = (ownId - firstProgramId) / idsPerRun;
    return firstProgramId + static_cast<int>(thread.run.id % runs * idsPerRun + thread.number);
}

void SimulatedTasks::seat(std::vector<PlacedThread>& threads, const SimulatedScheduler& scheduler, double timeS) {
    constexpr double heavyDuty = 0.5;
    std::set<int> living;
    std::vector<double> heavyThreads(cpuCount_);
    std::vector<PlacedThread*> barred;
    for (PlacedThread& thread : threads) {
        const SimulatedProgram& program = *thread.run.program;
        const int id = idOf(thread);
        living.insert(id);
        SimulatedTask& task =
            start(id, program.threadsAreProcesses ? id : id - static_cast<int>(thread.number), program.name, timeS);
        task.runnable = thread.duty > heavyDuty;
        if (!task.mask.empty() && !task.mask.contains(static_cast<int>(thread.cpu))) {
            barred.push_back(&thread);
        } else {
            heavyThreads[thread.cpu] += task.runnable ? 1 : 0;
        }
    }
    for (PlacedThread* thread : barred) {
        thread->cpu = scheduler.bestCpu(tasks_.at(idOf(*thread)).mask, heavyThreads);
        heavyThreads[thread->cpu] += thread->duty > heavyDuty ? 1 : 0;
    }
    std::erase_if(tasks_, [&](const auto& entry) {
        return entry.first >= firstProgramId && entry.first < ownId && !living.contains(entry.first);
    });
}

void SimulatedTasks::countBackground(std::span<const CpuUse> cpus, double seconds) {
    constexpr double choresPerSleep = 0.015;
    for (std::size_t i = 0; i < std::min(2 * cpuCount_, mostBackgroundTasks); ++i) {
        SimulatedTask& task = tasks_.at(firstBackgroundId + static_cast<int>(i));
        const CpuUse& cpu = cpus[i / 2];
        const double sleepsPerIdleS = backgroundTasks.at(i % backgroundTasks.size()).sleepsPerIdleS;
        task.sleeps += (1 - cpu.busy) * seconds * sleepsPerIdleS;
        task.turns = 1 + task.sleeps;
        task.runS += backgroundWorks_ ? choresPerSleep * sleepsPerIdleS * (cpu.busy - cpu.load) * seconds : 0;
    }
}

void SimulatedTasks::countLoads(std::span<const CpuUse> cpus, double seconds) {
    for (std::size_t cpu = 0; cpu < cpus.size(); ++cpu) {
        if (cpus[cpu].load > 0) {
            SimulatedTask& task = start(ownId + 1 + static_cast<int>(cpu), ownId, "turboscope", 0);
            task.mask = {static_cast<int>(cpu)};
            runOn(task, cpu, cpus[cpu].load * seconds, 0);
        }
    }
}

void SimulatedTasks::count(std::span<const PlacedThread> running, std::span<const CpuUse> cpus, double seconds) {
    countBackground(cpus, seconds);
    countLoads(cpus, seconds);
    std::vector<double> demand(cpus.size());
    for (const PlacedThread& thread : running) {
        demand[thread.cpu] += thread.duty;
    }
    for (const PlacedThread& thread : running) {
        constexpr double wakingShare = 0.002;
        const double runS = thread.duty / std::max(demand[thread.cpu], 1.0) * seconds;
        runOn(tasks_.at(idOf(thread)), thread.cpu, runS, runS * (demand[thread.cpu] - thread.duty + wakingShare));
    }
}

} // namespace turboscope
