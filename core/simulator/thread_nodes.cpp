#include "os/tasks.h"
#include "simulator/simulator.h"

#include <fmt/format.h>
#include <unistd.h>

// What a kernel tells of its threads. They come and go, so their nodes are made when they are asked for.

namespace turboscope {

namespace {

/// The parts of "/proc/12/task/14/stat" or "/proc/12/stat".
struct TaskPath {
    int process = 0;
    int thread = 0;
    std::string file;
};

std::optional<TaskPath> parseTaskPath(std::string_view path) {
    const auto parts = words(path, "/");
    const auto idAt = [&](std::size_t i) { return static_cast<int>(parseUnsigned(parts[i]).value_or(0)); };
    if (parts.size() < 3 || parts[0] != "proc" || idAt(1) == 0) {
        return std::nullopt;
    }
    return TaskPath{idAt(1), parts.size() == 5 ? idAt(3) : idAt(1), std::string(parts.back())};
}

std::optional<std::string> taskFileText(const SimulatedTasks& tasks, const SimulatedTask& task, std::string_view file) {
    if (file == "schedstat") {
        return fmt::format("{:.0f} {:.0f} {:.0f}", 1e9 * task.runS, 1e9 * task.waitS, task.turns);
    }
    if (file == "stat") {
        const std::size_t threads = task.id == task.process ? tasks.threadsOf(task.process).size() : 0;
        return fmt::format(
            "{} ({}) {} {} 0 0 0 0 0 0 0 0 0 {:.0f} 0 0 0 20 0 {} 0 {} 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 {}", task.id,
            task.name, task.runnable ? 'R' : 'S', task.parent, task.runS * linuxTicksPerS, threads, task.start,
            std::max(task.lastCpu, 0));
    }
    if (file == "sched") {
        return fmt::format("{}\nse.nr_migrations : {:.0f}", task.name, task.migrations);
    }
    if (file == "status") {
        return fmt::format("Name:\t{0}\nTgid:\t{1}\nUid:\t{2}\t{2}\t{2}\t{2}\nvoluntary_ctxt_switches:\t{3:.0f}",
                           task.name, task.process, getuid(), task.sleeps);
    }
    return file == "comm" ? std::optional(task.name) : std::nullopt;
}

} // namespace

class Simulator::TaskNode : public Node {
public:
    TaskNode(Simulator& simulator, int thread, std::string file)
        : simulator_(simulator), thread_(thread), file_(std::move(file)) {}

    std::optional<std::string_view> read() override {
        const auto guard = simulator_.lock();
        const SimulatedTask* task = simulator_.chip_.tasks.find(thread_);
        text_ = task != nullptr ? taskFileText(simulator_.chip_.tasks, *task, file_) : std::nullopt;
        return text_;
    }

private:
    Simulator& simulator_;
    int thread_;
    std::string file_;
    std::optional<std::string> text_;
};

std::unique_ptr<Node> Simulator::openTaskNode(const std::string& name) {
    const auto path = parseTaskPath(name);
    return path && chip_.tasks.find(path->thread) != nullptr
               ? std::make_unique<TaskNode>(*this, path->thread, path->file)
               : nullptr;
}

Strings Simulator::listTasks(const std::string& parent) const {
    Strings names;
    if (parent == "/proc") {
        for (const auto& [id, task] : chip_.tasks.all()) {
            if (id == task.process) {
                names.push_back(std::to_string(id));
            }
        }
    } else if (const auto path = parseTaskPath(parent); path && path->file == "task") {
        for (const SimulatedTask* task : chip_.tasks.threadsOf(path->process)) {
            names.push_back(std::to_string(task->id));
        }
    }
    return names;
}

double Simulator::processRunS(int process) {
    const auto guard = lock();
    const auto threads = chip_.tasks.threadsOf(process);
    return threads.empty() ? missing : totalOf(threads, &SimulatedTask::runS);
}

std::vector<ThreadRecord> Simulator::threadTable() {
    const auto guard = lock();
    if (platform() != Platform::FreeBsd) {
        return {};
    }
    return mapped(chip_.tasks.all(), [](const auto& entry) -> ThreadRecord { return entry.second; });
}

std::optional<CpuSet> Simulator::threadAffinity(int thread) {
    const auto guard = lock();
    const SimulatedTask* task = chip_.tasks.find(thread);
    if (task == nullptr) {
        return std::nullopt;
    }
    CpuSet usable = task->mask;
    std::erase_if(usable, [&](int cpu) { return !chip_.threads.at(cpu).online; });
    return usable.empty() ? chip_.online() : usable;
}

int Simulator::setThreadAffinity(int thread, const CpuSet& cpus) {
    const auto guard = catchUp();
    SimulatedTask* task = chip_.tasks.find(thread);
    const CpuSet usable = intersection(cpus, chip_.online());
    if (task == nullptr || usable.empty()) {
        return task == nullptr ? ESRCH : EINVAL;
    }
    task->mask = usable == chip_.online() ? CpuSet() : usable;
    chip_.reschedule();
    return 0;
}

} // namespace turboscope
