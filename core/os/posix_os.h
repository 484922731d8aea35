#pragma once

#include "os/native/native_kernel.h"
#include "os/os.h"
#include "os/wall_clock_jumps.h"

#include <mutex>

namespace turboscope {

/// What the native Linux and FreeBSD layers share.
class PosixOs : public NativeKernel<Os> {
public:
    PosixOs();

    [[nodiscard]] Origin origin() const override { return Origin::Native; }
    std::optional<CpuidLeaf> cpuid(int cpu, std::uint32_t leaf, std::uint32_t subleaf) override;
    std::optional<CpuSet> allowedCpus() override { return allowed_; }
    void probe(std::span<const int> cpus, std::span<double> mhz, double (&measure)()) override;
    [[nodiscard]] bool privileged() const override;
    Instant now() override;

protected:
    void allowAlso(const CpuSet& cpus) { allowed_.insert(cpus.begin(), cpus.end()); }

private:
    CpuSet allowed_;
    std::mutex mutex_;
    WallClockJumps jumps_;
};

/// Remembers the calling thread's CPUs and pins it to them again when it goes. Allocates nothing.
class AffinityGuard {
public:
    AffinityGuard();
    AffinityGuard(const AffinityGuard&) = delete;
    AffinityGuard& operator=(const AffinityGuard&) = delete;
    ~AffinityGuard();

private:
    std::array<unsigned long, maxCpus / (8 * sizeof(unsigned long))> mask_{};
};

/// Gives a started program the limit on open files that we were given, which PosixOs raises for itself.
void restoreFileLimit();

} // namespace turboscope
