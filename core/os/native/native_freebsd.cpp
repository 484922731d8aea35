#include "os/native.h"
#include "os/posix_os.h"

// This comes before the other system headers, which depend on it.
#include <sys/param.h>

#include <sys/cpuset.h>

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
    const auto* set = reinterpret_cast<const cpuset_t*>(mask.data());
    return cpuset_setaffinity(CPU_LEVEL_WHICH, CPU_WHICH_TID, -1, sizeof(cpuset_t), set) == 0;
}

} // namespace turboscope
