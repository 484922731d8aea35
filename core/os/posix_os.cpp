#include "os/posix_os.h"

#include "os/native.h"

#include <sys/resource.h>

#include <bit>
#include <ctime>
#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace turboscope {
namespace {

rlimit givenFileLimit{};

double secondsOf(clockid_t clock) {
    timespec time{};
    return clock_gettime(clock, &time) == 0
               ? static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec)
               : missing;
}

constexpr int cpusPerWord = 8 * sizeof(CpuMask::value_type);

bool has(const CpuMask& mask, int cpu) {
    return (mask[cpu / cpusPerWord] >> (cpu % cpusPerWord) & 1U) != 0;
}

template <typename Cpus>
CpuMask maskOf(const Cpus& cpus) {
    CpuMask mask{};
    for (const int cpu : cpus) {
        if (cpu >= 0 && cpu < maxCpus) {
            mask[cpu / cpusPerWord] |= 1UL << (cpu % cpusPerWord);
        }
    }
    return mask;
}

CpuSet cpusIn(const CpuMask& mask) {
    CpuSet cpus;
    for (std::size_t word = 0; word < mask.size(); ++word) {
        for (auto bits = mask[word]; bits != 0; bits &= bits - 1) {
            cpus.insert(cpus.end(), static_cast<int>(word) * cpusPerWord + std::countr_zero(bits));
        }
    }
    return cpus;
}

} // namespace

bool pinThread(const CpuSet& cpus) {
    return native::pinThread(maskOf(cpus));
}

bool pinThread(int cpu) {
    return native::pinThread(maskOf(std::array{cpu}));
}

CpuSet affinityOf(pid_t process) {
    return cpusIn(native::affinityMask(process));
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

double PosixOs::processRunS(int process) {
    clockid_t clock{};
    return process > 0 && clock_getcpuclockid(process, &clock) == 0 ? secondsOf(clock) : missing;
}

std::vector<ThreadRecord> PosixOs::threadTable() {
    return native::threadTable();
}

std::optional<CpuSet> PosixOs::threadAffinity(int thread) {
    CpuMask mask{};
    return thread > 0 && native::getThreadMask(thread, mask) ? std::optional(cpusIn(mask)) : std::nullopt;
}

int PosixOs::setThreadAffinity(int thread, const CpuSet& cpus) {
    if (thread <= 0) { // Both kernels would take it for the calling thread.
        return ESRCH;
    }
    return native::setThreadMask(thread, maskOf(cpus)) ? 0 : errno;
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
