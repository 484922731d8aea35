#include "os/posix_os.h"

#include "os/native.h"

#include <sys/resource.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace turboscope {
namespace {

rlimit givenFileLimit{};

double secondsOf(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

constexpr int cpusPerWord = 8 * sizeof(CpuMask::value_type);

bool has(const CpuMask& mask, int cpu) {
    return (mask[cpu / cpusPerWord] >> (cpu % cpusPerWord) & 1U) != 0;
}

template <typename Cpus>
bool pinTo(const Cpus& cpus) {
    CpuMask mask{};
    for (const int cpu : cpus) {
        if (cpu >= 0 && cpu < maxCpus) {
            mask[cpu / cpusPerWord] |= 1UL << (cpu % cpusPerWord);
        }
    }
    return native::pinThread(mask);
}

} // namespace

bool pinThread(const CpuSet& cpus) {
    return pinTo(cpus);
}

bool pinThread(int cpu) {
    return pinTo(std::array{cpu});
}

CpuSet affinityOf(pid_t process) {
    const CpuMask mask = native::affinityMask(process);
    CpuSet cpus;
    for (int cpu = 0; cpu < maxCpus; ++cpu) {
        if (has(mask, cpu)) {
            cpus.insert(cpus.end(), cpu);
        }
    }
    return cpus;
}

bool mayRunOutside(pid_t process, const CpuSet& cpus) {
    const CpuMask mask = native::affinityMask(process);
    for (int cpu = 0; cpu < maxCpus; ++cpu) {
        if (has(mask, cpu) && !cpus.contains(cpu)) {
            return true;
        }
    }
    return false;
}

PosixOs::PosixOs() : allowed_(affinityOf(0)) {
    // Every counter of every CPU stays open.
    getrlimit(RLIMIT_NOFILE, &givenFileLimit);
    const rlimit raised{givenFileLimit.rlim_max, givenFileLimit.rlim_max};
    setrlimit(RLIMIT_NOFILE, &raised);
}

void restoreFileLimit() {
    if (givenFileLimit.rlim_max != 0) {
        setrlimit(RLIMIT_NOFILE, &givenFileLimit);
    }
}

std::optional<CpuidLeaf> PosixOs::cpuid([[maybe_unused]] int cpu, [[maybe_unused]] std::uint32_t leaf,
                                        [[maybe_unused]] std::uint32_t subleaf) {
#ifdef __x86_64__
    const AffinityGuard guard;
    CpuidLeaf value;
    if (allowed_.contains(cpu) && pinThread(cpu) &&
        __get_cpuid_count(leaf, subleaf, &value.eax, &value.ebx, &value.ecx, &value.edx) != 0) {
        return value;
    }
#endif
    return std::nullopt;
}

void PosixOs::probe(std::span<const int> cpus, std::span<double> mhz, double (&measure)()) {
    const AffinityGuard guard;
    for (std::size_t i = 0; i < cpus.size(); ++i) {
        mhz[i] = pinThread(cpus[i]) ? measure() : missing;
    }
}

bool PosixOs::privileged() const {
    return geteuid() == 0;
}

Instant PosixOs::now() {
    const double startS = steadyS();
    if (platform() == Platform::FreeBsd) {
        const std::lock_guard guard(mutex_);
        const double unixS = secondsOf(CLOCK_REALTIME);
        const double afterS = steadyS();
        return {afterS, jumps_.add(startS, unixS, afterS), unixS};
    }
    return {startS, secondsOf(CLOCK_BOOTTIME) - startS, secondsOf(CLOCK_REALTIME)};
}

} // namespace turboscope
