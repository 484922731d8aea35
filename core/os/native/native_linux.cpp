#include "os/native.h"
#include "os/posix_os.h"

#include <sched.h>
#include <sys/prctl.h>

#include <thread>

namespace turboscope {
namespace {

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

void sleepExactly(std::chrono::nanoseconds length) {
    // The least is 1 ns, since 0 stands for the default of 50 µs.
    [[maybe_unused]] thread_local const int once = prctl(PR_SET_TIMERSLACK, 1UL);
    std::this_thread::sleep_for(length);
}

CpuMask native::affinityMask(pid_t process) {
    CpuMask mask{};
    getThreadMask(process, mask);
    return mask;
}

bool native::pinThread(const CpuMask& mask) {
    return setThreadMask(0, mask);
}

bool native::getThreadMask(int thread, CpuMask& mask) {
    return sched_getaffinity(thread, sizeof mask, reinterpret_cast<cpu_set_t*>(mask.data())) == 0;
}

bool native::setThreadMask(int thread, const CpuMask& mask) {
    return sched_setaffinity(thread, sizeof mask, reinterpret_cast<const cpu_set_t*>(mask.data())) == 0;
}

std::vector<ThreadRecord> native::threadTable() {
    return {};
}

} // namespace turboscope
