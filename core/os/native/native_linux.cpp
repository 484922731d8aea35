#include "os/native.h"
#include "os/posix_os.h"

#include <linux/perf_event.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <thread>

namespace turboscope {
namespace {

/// Events on different CPUs cannot form a group in the kernel, so each is read by itself.
class ThreadClocks : public PerfGroup {
public:
    explicit ThreadClocks(std::vector<Descriptor> events) : events_(std::move(events)) {}

    bool read(std::span<std::uint64_t> values) override {
        for (std::size_t i = 0; i < values.size(); ++i) {
            if (::read(events_.at(i).get(), &values[i], sizeof values[i]) != sizeof values[i]) {
                return false;
            }
        }
        return true;
    }

private:
    std::vector<Descriptor> events_;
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

    std::unique_ptr<PerfGroup> openThreadClocks(int thread, std::span<const int> cpus) override {
        perf_event_attr attributes{};
        attributes.size = sizeof attributes;
        attributes.type = PERF_TYPE_SOFTWARE;
        attributes.config = PERF_COUNT_SW_TASK_CLOCK;
        attributes.exclude_kernel =
            1; // An ordinary user must ask for this, and the clock counts that time all the same.
        std::vector<Descriptor> events;
        for (const int cpu : cpus) {
            events.emplace_back(
                static_cast<int>(syscall(SYS_perf_event_open, &attributes, thread, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
            if (!events.back()) {
                return nullptr;
            }
        }
        return events.empty() ? nullptr : std::make_unique<ThreadClocks>(std::move(events));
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
