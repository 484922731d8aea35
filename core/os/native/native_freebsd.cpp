#include "os/native.h"
#include "os/native/native_freebsd_sysctl.h"
#include "os/posix_os.h"

// This comes before the other system headers, which depend on it.
#include <sys/param.h>

#include <sys/cpuset.h>
#include <sys/sysctl.h>
#include <sys/user.h>

#include <cstring>
#include <ctime>

namespace turboscope {

// Only the start of a mask is passed, since older kernels refuse a longer one.
static_assert(sizeof(cpuset_t) <= sizeof(CpuMask));

std::shared_ptr<Os> nativeOs() {
    static const auto os = std::make_shared<PosixOs>();
    return os;
}

void sleepExactly(std::chrono::nanoseconds length) {
    const auto whole = std::chrono::floor<std::chrono::seconds>(length);
    const timespec time{static_cast<time_t>(whole.count()), static_cast<long>((length - whole).count())};
    clock_nanosleep(CLOCK_MONOTONIC_PRECISE, 0, &time, nullptr);
}

CpuMask native::affinityMask(pid_t process) {
    CpuMask mask{};
    cpuset_getaffinity(CPU_LEVEL_WHICH, process == 0 ? CPU_WHICH_TID : CPU_WHICH_PID, process == 0 ? -1 : process,
                       sizeof(cpuset_t), reinterpret_cast<cpuset_t*>(mask.data()));
    return mask;
}

bool native::pinThread(const CpuMask& mask) {
    return setThreadMask(-1, mask);
}

bool native::getThreadMask(int thread, CpuMask& mask) {
    auto* set = reinterpret_cast<cpuset_t*>(mask.data());
    return cpuset_getaffinity(CPU_LEVEL_WHICH, CPU_WHICH_TID, thread, sizeof(cpuset_t), set) == 0;
}

bool native::setThreadMask(int thread, const CpuMask& mask) {
    const auto* set = reinterpret_cast<const cpuset_t*>(mask.data());
    return cpuset_setaffinity(CPU_LEVEL_WHICH, CPU_WHICH_TID, thread, sizeof(cpuset_t), set) == 0;
}

std::vector<ThreadRecord> native::threadTable() {
    constexpr std::array mib{CTL_KERN, KERN_PROC, KERN_PROC_PROC | KERN_PROC_INC_THREAD};
    thread_local std::vector<char> buffer(std::size_t{1} << 20U);
    std::string_view table = readSysctl(mib, buffer).value_or("");
    // The kernel adds the boot time to each start, and moves that time whenever the clock is set.
    const auto microsecondsOf = [](const timeval& time) { return std::int64_t{1000000} * time.tv_sec + time.tv_usec; };
    timeval boot{};
    std::size_t length = sizeof boot;
    sysctlbyname("kern.boottime", &boot, &length, nullptr, 0);
    const std::int64_t bootUs = microsecondsOf(boot);
    std::vector<ThreadRecord> threads;
    for (kinfo_proc entry{}; table.size() >= sizeof entry; table.remove_prefix(sizeof entry)) {
        std::memcpy(&entry, table.data(), sizeof entry);
        if ((entry.ki_tdflags & TDF_IDLETD) != 0) {
            continue;
        }
        threads.push_back({.id = entry.ki_tid,
                           .process = entry.ki_pid,
                           .parent = entry.ki_ppid,
                           .group = entry.ki_pgid,
                           .session = entry.ki_sid,
                           .start = static_cast<std::uint64_t>(microsecondsOf(entry.ki_start) - bootUs),
                           .name = std::string(entry.ki_tdname) + entry.ki_moretdname,
                           .processName = entry.ki_comm,
                           .lastCpu = entry.ki_oncpu != NOCPU ? entry.ki_oncpu : entry.ki_lastcpu,
                           .runnable = entry.ki_stat == SRUN,
                           .ended = entry.ki_stat == SZOMB,
                           .ofKernel = (entry.ki_flag & P_KPROC) != 0,
                           .runS = 1e-6 * static_cast<double>(entry.ki_runtime),
                           .sleeps = static_cast<double>(entry.ki_rusage.ru_nvcsw)});
    }
    return threads;
}

} // namespace turboscope
