#pragma once

#include "machine/machine.h"
#include "os/table_os.h"
#include "os/tasks.h"

#include <fmt/format.h>

namespace turboscope {

/// A kernel with four CPUs, whose threads a test starts and ends. Masks follow Linux 6.2's rules, or FreeBSD's.
class TaskKernel : public TableOs {
public:
    struct Task : ThreadRecord {
        CpuSet mask;
        std::string capabilities = "0";
        bool hidden = false;
        int refusal = 0; ///< The errno of any change to its mask.
    };
    static inline const CpuSet all{0, 1, 2, 3};
    static constexpr int init = 1;

    explicit TaskKernel(Platform platform) : TableOs(platform) {
        for (const int cpu : all) {
            machine.cpus.push_back({.id = cpu});
        }
        define(cpuFolder + "/online", [this] { return formatCpuList(online); });
        define("/sys/fs/cgroup/games/cpuset.cpus.effective", [this] { return formatCpuList(cpuset.value_or(all)); });
        tasks[init] = {{.id = init, .process = init, .start = 1}, all};
    }

    Task& fork(int parent, int pid) {
        return tasks[pid] = {{.id = pid,
                              .process = pid,
                              .parent = tasks.at(parent).process,
                              .group = parent == init ? pid : tasks.at(parent).group,
                              .session = parent == init ? pid : tasks.at(parent).session,
                              .start = ++clock},
                             tasks.at(parent).mask};
    }
    Task& startThread(int creator, int id) {
        Task thread = tasks.at(creator);
        thread.id = id;
        thread.start = platform() == Platform::Linux ? ++clock : thread.start;
        return tasks[id] = thread;
    }
    void end(int pid) {
        std::erase_if(tasks, [&](const auto& each) { return each.second.process == pid; });
        for (auto& [id, task] : tasks) {
            task.parent = task.parent == pid ? init : task.parent;
        }
    }
    [[nodiscard]] const CpuSet& maskOf(int thread) const { return tasks.at(thread).mask; }

    std::optional<CpuSet> threadAffinity(int thread) override {
        beforeRead(thread);
        if (!tasks.contains(thread)) {
            return std::nullopt;
        }
        const CpuSet left = intersection(maskOf(thread), allowed());
        return left.empty() ? allowed() : left;
    }

    int setThreadAffinity(int thread, const CpuSet& cpus) override {
        beforeChange(thread);
        if (!tasks.contains(thread) || tasks.at(thread).refusal != 0) {
            return tasks.contains(thread) ? tasks.at(thread).refusal : ESRCH;
        }
        if (platform() == Platform::FreeBsd && !without(cpus, allowed()).empty()) {
            return EDEADLK;
        }
        if (intersection(cpus, allowed()).empty()) {
            return EINVAL;
        }
        tasks.at(thread).mask = dropsOfflineCpus ? intersection(cpus, online) : cpus;
        return 0;
    }

    double processRunS(int process) override { return tasks.contains(process) ? 1 : missing; }

    std::vector<ThreadRecord> threadTable() override {
        return mapped(tasks, [](const auto& each) -> ThreadRecord { return each.second; });
    }

    Strings list(const std::string& parent) override {
        Strings ids;
        for (const auto& [id, task] : tasks) {
            if (!task.hidden &&
                (parent == "/proc" ? id == task.process : parent == fmt::format("/proc/{}/task", task.process))) {
                ids.push_back(std::to_string(id));
            }
        }
        return ids;
    }

    std::unique_ptr<Node> open(const std::string& name) override {
        const auto parts = words(name, "/");
        if (const auto id = parts.size() > 2 ? parseUnsigned(parts[parts.size() - 2]) : std::nullopt) {
            const auto task = tasks.find(static_cast<int>(*id));
            if (task == tasks.end() || task->second.hidden) {
                return nullptr;
            }
            define(name, fileText(task->second, parts.back()));
        }
        return TableOs::open(name);
    }

    Machine machine;
    std::map<int, Task> tasks;
    CpuSet online = all;
    std::optional<CpuSet> cpuset;  ///< Of all tasks.
    bool dropsOfflineCpus = false; ///< As older kernels do.
    std::uint64_t clock = 1;
    std::function<void(int thread)> beforeRead = [](int) {};
    std::function<void(int thread)> beforeChange = [](int) {};

private:
    [[nodiscard]] CpuSet allowed() const { return intersection(cpuset.value_or(all), online); }

    [[nodiscard]] std::string fileText(const Task& task, std::string_view file) const {
        if (file == "cgroup") {
            return cpuset ? "0::/games/one.scope" : "0::/";
        }
        if (file == "status") {
            return fmt::format("Name:\tx\nTgid:\t{}\nCapPrm:\t{}\nCpus_allowed_list:\t{}", task.process,
                               task.capabilities, formatCpuList(intersection(task.mask, cpuset.value_or(all))));
        }
        const char* state = task.runnable ? "R" : "S";
        return fmt::format("{} (x) {} {} {} {} 0 0 {} 0 0 0 0 0 0 0 0 20 0 1 0 {} 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0",
                           task.id, task.ended ? "Z" : state, task.parent, task.group, task.session,
                           task.ofKernel ? 0x200000 : 0, task.start);
    }
};

} // namespace turboscope
