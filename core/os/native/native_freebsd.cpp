#include "os/native.h"
#include "os/posix_os.h"

// This comes before the other system headers, which depend on it.
#include <sys/param.h>

#include <sys/cpuset.h>

#include <cstring>

namespace turboscope {
namespace {

cpuset_t maskOf(pid_t process) {
    cpuset_t mask;
    CPU_ZERO(&mask);
    cpuset_getaffinity(CPU_LEVEL_WHICH, process == 0 ? CPU_WHICH_TID : CPU_WHICH_PID, process == 0 ? -1 : process,
                       sizeof mask, &mask);
    return mask;
}

bool applyMask(const cpuset_t& mask) {
    return cpuset_setaffinity(CPU_LEVEL_WHICH, CPU_WHICH_TID, -1, sizeof mask, &mask) == 0;
}

template <typename Cpus>
bool pinTo(const Cpus& cpus) {
    cpuset_t mask;
    CPU_ZERO(&mask);
    for (const int cpu : cpus) {
        if (cpu < CPU_SETSIZE) {
            CPU_SET(cpu, &mask);
        }
    }
    return applyMask(mask);
}

} // namespace

std::shared_ptr<Os> nativeOs() {
    static const auto os = std::make_shared<PosixOs>();
    return os;
}

AffinityGuard::AffinityGuard() {
    static_assert(sizeof(cpuset_t) <= sizeof mask_);
    const cpuset_t mask = maskOf(0);
    std::memcpy(mask_.data(), &mask, sizeof mask);
}

AffinityGuard::~AffinityGuard() {
    cpuset_t mask;
    std::memcpy(&mask, mask_.data(), sizeof mask);
    applyMask(mask);
}

bool pinThread(const CpuSet& cpus) {
    return pinTo(cpus);
}

bool pinThread(int cpu) {
    return pinTo(std::array{cpu});
}

CpuSet affinityOf(pid_t process) {
    const cpuset_t mask = maskOf(process);
    CpuSet cpus;
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
        if (CPU_ISSET(cpu, &mask)) {
            cpus.insert(cpu);
        }
    }
    return cpus;
}

bool mayRunOutside(pid_t process, const CpuSet& cpus) {
    const cpuset_t mask = maskOf(process);
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
        if (CPU_ISSET(cpu, &mask) && !cpus.contains(cpu)) {
            return true;
        }
    }
    return false;
}

} // namespace turboscope
