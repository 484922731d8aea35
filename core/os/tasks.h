#pragma once

#include "os/os.h"

// The processes and threads of the machine, as any user may read them: from /proc on Linux, and from the kern.proc
// table on FreeBSD.

namespace turboscope {

/// The unit of times in Linux's stat files, which is the same whatever the kernel's own tick.
inline constexpr double linuxTicksPerS = 100;

/// Linux's schedstat.
struct SchedulerTimes {
    double runS = missing;
    double waitS = missing; ///< For a CPU. It grows only once the wait is over.
    double turns = missing; ///< How often the thread was put on a CPU.
};

/// "/proc/12/task/14/" with the file's name.
std::string linuxThreadFile(int process, int thread, std::string_view file);
/// The ids in /proc, or in a process's task folder, rising.
std::vector<int> listLinuxProcesses(Os& os);
std::vector<int> listLinuxThreads(Os& os, int process);
std::optional<ThreadRecord> parseLinuxStat(std::string_view stat, int process);
std::optional<ThreadRecord> readLinuxThread(Os& os, int process, int thread);
/// All missing on a kernel that does not keep them.
SchedulerTimes parseSchedulerTimes(std::string_view schedstat);
/// How often the thread has given up its CPU of its own accord.
double readLinuxSleeps(Os& os, int process, int thread);
/// The process that a thread belongs to; 0 if there is no such thread.
int linuxProcessOf(Os& os, int thread);

/// Empty if the process is gone or hidden.
std::vector<ThreadRecord> threadsOf(Os& os, int process);
/// The first thread of each process, under the name of the process.
std::vector<ThreadRecord> allProcesses(Os& os);
/// The same for one process. Throws an Error that says why there is none: it has ended, it is hidden from this user, or
/// the id is that of a thread.
ThreadRecord requireProcess(Os& os, int process);

/// Why some of the machine's processes cannot be seen.
enum class HiddenTasks { None, HidePid, Sandbox, OtherUsers };
inline constexpr EnumNames<HiddenTasks, 4> hiddenTasksNames{{"none", "hidepid", "sandbox", "other-users"}};
HiddenTasks findHiddenTasks(Os& os);
/// Such as "/proc is mounted with hidepid, which hides other users' programs". Empty if nothing is hidden.
std::string_view describeHiddenTasks(HiddenTasks hidden);

} // namespace turboscope
