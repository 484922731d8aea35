#include "os/native.h"
#include "os/posix_os.h"

#include <sched.h>

namespace turboscope {
namespace {

/// Wider than cpu_set_t, which stops at 1024.
class CpuMask {
public:
    CpuMask() = default;
    explicit CpuMask(pid_t process) { sched_getaffinity(process, sizeof sets_, sets_.data()); }
    void add(int cpu) { CPU_SET_S(cpu, sizeof sets_, sets_.data()); }
    [[nodiscard]] bool has(int cpu) const { return CPU_ISSET_S(cpu, sizeof sets_, sets_.data()); }
    [[nodiscard]] bool apply() const { return sched_setaffinity(0, sizeof sets_, sets_.data()) == 0; }

private:
    std::array<cpu_set_t, maxCpus / CPU_SETSIZE> sets_{};
};

class LinuxOs : public PosixOs {
public:
    LinuxOs() {
        // The inherited mask leaves out CPUs that are offline or isolated, though we may pin to them later.
        const AffinityGuard guard;
        const CpuSet online = cpuList("/sys/devices/system/cpu/online");
        allowAlso(without(cpuList("/sys/devices/system/cpu/present"), online));
        const CpuSet isolated = cpuList("/sys/devices/system/cpu/isolated");
        if (CpuSet both = affinityOf(0); !isolated.empty() && both == without(online, isolated)) {
            both.insert(isolated.begin(), isolated.end());
            pinThread(both);
            allowAlso(affinityOf(0));
        }
    }
};

} // namespace

std::shared_ptr<Os> nativeOs() {
    static const auto os = std::make_shared<LinuxOs>();
    return os;
}

AffinityGuard::AffinityGuard() {
    sched_getaffinity(0, sizeof mask_, reinterpret_cast<cpu_set_t*>(mask_.data()));
}

AffinityGuard::~AffinityGuard() {
    sched_setaffinity(0, sizeof mask_, reinterpret_cast<cpu_set_t*>(mask_.data()));
}

bool pinThread(const CpuSet& cpus) {
    CpuMask mask;
    for (const int cpu : cpus) {
        mask.add(cpu);
    }
    return mask.apply();
}

bool pinThread(int cpu) {
    CpuMask mask;
    mask.add(cpu);
    return mask.apply();
}

CpuSet affinityOf(pid_t process) {
    const CpuMask mask(process);
    CpuSet cpus;
    for (int cpu = 0; cpu < maxCpus; ++cpu) {
        if (mask.has(cpu)) {
            cpus.insert(cpus.end(), cpu);
        }
    }
    return cpus;
}

bool mayRunOutside(pid_t process, const CpuSet& cpus) {
    const CpuMask mask(process);
    for (int cpu = 0; cpu < maxCpus; ++cpu) {
        if (mask.has(cpu) && !cpus.contains(cpu)) {
            return true;
        }
    }
    return false;
}

} // namespace turboscope
