#pragma once

#include "base/missing.h"
#include "os/native/native_kernel.h"
#include "os/os.h"

#include <mutex>

namespace turboscope {

/// Finds the time spent suspended where no clock counts it. On FreeBSD, CLOCK_BOOTTIME is the same as CLOCK_MONOTONIC,
/// and a resume only sets the wall clock forward (acpi_resync_clock). So any step forward is taken for a suspend.
class WallClockJumps {
public:
    /// Takes the wall clock between two readings of the steady one, so that a stall between them is no jump.
    /// Returns the sum of all jumps so far.
    double add(double steadyBeforeS, double unixS, double steadyAfterS) {
        constexpr double leastJumpS = 1;
        const double jumpS = unixS - steadyAfterS - std::exchange(offsetS_, unixS - steadyBeforeS);
        return totalS_ += jumpS > leastJumpS ? jumpS : 0;
    }

private:
    double offsetS_ = missing;
    double totalS_ = 0;
};

/// What the native Linux and FreeBSD layers share.
class PosixOs : public NativeKernel<Os> {
public:
    PosixOs();

    [[nodiscard]] Origin origin() const override { return Origin::Native; }
    std::optional<CpuidLeaf> cpuid(int cpu, std::uint32_t leaf, std::uint32_t subleaf) override;
    std::optional<CpuSet> allowedCpus() override { return allowed_; }
    void probe(std::span<const int> cpus, std::span<double> mhz, double (&measure)()) override;
    [[nodiscard]] bool privileged() const override;
    double processRunS(int process) override;
    std::vector<ThreadRecord> threadTable() override;
    std::optional<CpuSet> threadAffinity(int thread) override;
    int setThreadAffinity(int thread, const CpuSet& cpus) override;
    Instant now() override;

protected:
    void allowAlso(const CpuSet& cpus) { allowed_.insert(cpus.begin(), cpus.end()); }

private:
    CpuSet allowed_;
    std::mutex mutex_;
    WallClockJumps jumps_;
};

/// A bit for each CPU, laid out as both kernels do. Wider than cpu_set_t, which stops at 1024.
using CpuMask = std::array<unsigned long, maxCpus / (8 * sizeof(unsigned long))>;

namespace native {
/// 0 is the calling thread. Empty if the process is gone.
CpuMask affinityMask(pid_t process);
bool pinThread(const CpuMask& mask);
/// Of any thread. Both return false and set errno if they fail.
bool getThreadMask(int thread, CpuMask& mask);
bool setThreadMask(int thread, const CpuMask& mask);
std::vector<ThreadRecord> threadTable();
} // namespace native

/// Remembers the calling thread's CPUs and pins it to them again when it goes. Allocates nothing.
class AffinityGuard {
public:
    AffinityGuard() = default;
    AffinityGuard(const AffinityGuard&) = delete;
    AffinityGuard& operator=(const AffinityGuard&) = delete;
    ~AffinityGuard() { native::pinThread(mask_); }

private:
    CpuMask mask_ = native::affinityMask(0);
};

/// Gives a started program the limit on open files that we were given, which PosixOs raises for itself.
void restoreFileLimit();

} // namespace turboscope
