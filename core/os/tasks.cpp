#include "os/tasks.h"

#include "base/error.h"
#include "os/process/status_file.h"

#include <fmt/format.h>

namespace turboscope {

namespace {

int idFrom(std::string_view word, int otherwise = 0) {
    const auto id = parseUnsigned(word);
    return id && *id <= INT32_MAX ? static_cast<int>(*id) : otherwise;
}

double countFrom(std::string_view word) {
    const auto count = parseUnsigned(word);
    return count ? static_cast<double>(*count) : missing;
}

std::vector<int> idsIn(Os& os, const std::string& folder) {
    std::vector<int> ids;
    for (const std::string& name : os.list(folder)) {
        if (const int id = idFrom(name); id > 0) {
            ids.push_back(id);
        }
    }
    std::ranges::sort(ids);
    return ids;
}

std::optional<ThreadRecord> findProcess(Os& os, int process) {
    if (os.platform() == Platform::Linux) {
        return linuxProcessOf(os, process) == process ? readLinuxThread(os, process, process) : std::nullopt;
    }
    const std::vector<ThreadRecord> processes = allProcesses(os);
    const ThreadRecord* found = findBy(processes, &ThreadRecord::process, process);
    return found != nullptr ? std::optional(*found) : std::nullopt;
}

bool procHidesOthers(Os& os) {
    const std::string mounts = os.text("/proc/self/mounts");
    bool hides = false;
    for (const std::string_view line : words(mounts, "\n")) { // The last mount on /proc is the one that shows.
        if (const auto fields = words(line); fields.size() > 3 && fields[1] == "/proc") {
            hides = contains(fields[3], "hidepid=");
        }
    }
    return hides;
}

} // namespace

std::string linuxThreadFile(int process, int thread, std::string_view file) {
    return fmt::format("/proc/{}/task/{}/{}", process, thread, file);
}

std::vector<int> listLinuxProcesses(Os& os) {
    return idsIn(os, "/proc");
}

std::vector<int> listLinuxThreads(Os& os, int process) {
    return idsIn(os, fmt::format("/proc/{}/task", process));
}

/// A name may hold anything, brackets and line ends too, so the fields are counted from the last bracket.
std::optional<ThreadRecord> parseLinuxStat(std::string_view stat, int process) {
    // Their numbers in proc(5).
    enum Field {
        State = 3,
        Parent = 4,
        Group = 5,
        Session = 6,
        Flags = 9,
        UserTime = 14,
        SystemTime = 15,
        Threads = 20,
        Start = 22,
        LastCpu = 39
    };
    constexpr std::uint64_t kernelThreadFlag = 0x00200000; // PF_KTHREAD in include/linux/sched.h.
    const std::size_t open = stat.find('(');
    const std::size_t close = stat.rfind(')');
    if (close == std::string_view::npos || open > close) {
        return std::nullopt;
    }
    std::array<std::string_view, LastCpu + 1> fields;
    std::string_view rest = stat.substr(close + 1);
    for (std::string_view& field : std::span(fields).subspan(State)) {
        field = takeWord(rest);
    }
    if (fields[LastCpu].empty()) {
        return std::nullopt;
    }
    return ThreadRecord{.id = idFrom(stat.substr(0, open)),
                        .process = process,
                        .parent = idFrom(fields[Parent]),
                        .group = idFrom(fields[Group]),
                        .session = idFrom(fields[Session]),
                        .start = parseUnsigned(fields[Start]).value_or(0),
                        .name = std::string(stat.substr(open + 1, close - open - 1)),
                        .threads = idFrom(fields[Threads]),
                        .lastCpu = idFrom(fields[LastCpu], -1),
                        .runnable = fields[State] == "R",
                        .ended = fields[State] == "Z" || fields[State] == "X",
                        .ofKernel = (parseUnsigned(fields[Flags]).value_or(0) & kernelThreadFlag) != 0,
                        .runS = (countFrom(fields[UserTime]) + countFrom(fields[SystemTime])) / linuxTicksPerS};
}

std::optional<ThreadRecord> readLinuxThread(Os& os, int process, int thread) {
    return parseLinuxStat(os.text(linuxThreadFile(process, thread, "stat")), process);
}

SchedulerTimes parseSchedulerTimes(std::string_view schedstat) {
    const double runNs = countFrom(takeWord(schedstat));
    const double waitNs = countFrom(takeWord(schedstat));
    const double turns = countFrom(takeWord(schedstat));
    // Before Linux 5.14, a kernel with delay accounting turned off prints three zeros.
    return turns > 0 ? SchedulerTimes{1e-9 * runNs, 1e-9 * waitNs, turns} : SchedulerTimes();
}

double readLinuxSleeps(Os& os, int process, int thread) {
    return countFrom(statusLine(os.text(linuxThreadFile(process, thread, "status")), "\nvoluntary_ctxt_switches:"));
}

int linuxProcessOf(Os& os, int thread) {
    return idFrom(statusLine(os.text(fmt::format("/proc/{}/status", thread)), "\nTgid:"));
}

std::vector<ThreadRecord> threadsOf(Os& os, int process) {
    std::vector<ThreadRecord> threads;
    if (os.platform() == Platform::FreeBsd) {
        threads = os.threadTable();
        std::erase_if(threads, [&](const ThreadRecord& thread) { return thread.process != process; });
        return threads;
    }
    for (const int id : listLinuxThreads(os, process)) {
        if (auto thread = readLinuxThread(os, process, id)) {
            threads.push_back(std::move(*thread));
        }
    }
    return threads;
}

std::vector<ThreadRecord> allProcesses(Os& os) {
    std::vector<ThreadRecord> processes;
    if (os.platform() == Platform::FreeBsd) {
        std::set<int> seen;
        for (ThreadRecord& thread : os.threadTable()) {
            if (seen.insert(thread.process).second) {
                thread.name = thread.processName;
                processes.push_back(std::move(thread));
            }
        }
        return processes;
    }
    for (const int id : listLinuxProcesses(os)) {
        if (auto first = readLinuxThread(os, id, id)) {
            processes.push_back(std::move(*first));
        }
    }
    return processes;
}

ThreadRecord requireProcess(Os& os, int process) {
    if (auto found = findProcess(os, process)) {
        // A first thread that has ended stays as a zombie while the others run on.
        if (found->ended && std::ranges::all_of(threadsOf(os, process), &ThreadRecord::ended)) {
            throw Error("process {} has ended", process);
        }
        return std::move(*found);
    }
    if (const int owner = os.platform() == Platform::Linux ? linuxProcessOf(os, process) : 0; owner > 0) {
        throw Error("{} is a thread of process {}: give that id", process, owner);
    }
    if (const HiddenTasks hidden = findHiddenTasks(os); hidden != HiddenTasks::None) {
        throw Error("no process {} can be seen: it has ended, or it is hidden, since {}", process,
                    describeHiddenTasks(hidden));
    }
    throw Error("there is no process {}", process);
}

HiddenTasks findHiddenTasks(Os& os) {
    if (os.origin() == Origin::Simulator) {
        return HiddenTasks::None;
    }
    if (os.platform() == Platform::FreeBsd) {
        if (os.number("security.jail.jailed") == 1) {
            return HiddenTasks::Sandbox;
        }
        const bool narrowed =
            os.number("security.bsd.see_other_uids") == 0 || os.number("security.bsd.see_other_gids") == 0;
        return narrowed && !os.privileged() ? HiddenTasks::OtherUsers : HiddenTasks::None;
    }
    // Whoever sees the whole machine sees kthreadd, which is always process 2.
    if (const auto second = readLinuxThread(os, 2, 2); second && second->ofKernel) {
        return HiddenTasks::None;
    }
    return procHidesOthers(os) && !readLinuxThread(os, 1, 1) ? HiddenTasks::HidePid : HiddenTasks::Sandbox;
}

std::string_view describeHiddenTasks(HiddenTasks hidden) {
    switch (hidden) {
    case HiddenTasks::HidePid: return "/proc is mounted with hidepid, which hides other users' programs";
    case HiddenTasks::Sandbox:
        return "Turboscope runs in a container, a jail or a sandbox, which hides the programs outside it";
    case HiddenTasks::OtherUsers:
        return "security.bsd.see_other_uids or see_other_gids is 0, which hides other users' programs";
    case HiddenTasks::None: break;
    }
    return "";
}

} // namespace turboscope
