#pragma once

#include "base/descriptor.h"
#include "os/kernel.h"

#include <chrono>
#include <map>
#include <mutex>
#include <thread>

namespace turboscope {

/// The system calls that read. The build picks native_linux_reads.cpp or native_freebsd_reads.cpp.
namespace native {
Platform platform();
std::unique_ptr<Node> openNode(const std::string& name);
Strings listNodes(const std::string& parent);
/// For reading only.
Descriptor openMsrDevice(int cpu);
std::optional<std::uint64_t> readMsr(int device, std::uint32_t address);
std::unique_ptr<PerfGroup> openPerf(int cpu, std::span<const PerfEvent> events);
} // namespace native

/// Each CPU's register device, which stays open from its first use.
class MsrDevices {
public:
    MsrDevices(decltype(native::openMsrDevice)& open, decltype(native::readMsr)& read) : open_(open), read_(read) {}

    /// -1 if it cannot be opened.
    int descriptorOf(int cpu) {
        const std::lock_guard guard(mutex_);
        Descriptor& device = devices_[cpu];
        if (!device) {
            device = open_(cpu);
        }
        return device.get();
    }

    std::optional<std::uint64_t> read(int cpu, std::uint32_t address) {
        const int device = descriptorOf(cpu);
        const auto value = device >= 0 ? read_(device, address) : std::nullopt;
        // Linux gives EIO for a register that the CPU lacks, and FreeBSD EFAULT.
        if (value || device < 0 || errno == EIO || errno == EFAULT) {
            return value;
        }
        // Unloading the module kills a descriptor for good. The new one takes its number, which other threads may hold.
        const Descriptor fresh = open_(cpu);
        return fresh && dup3(fresh.get(), device, O_CLOEXEC) >= 0 ? read_(device, address) : std::nullopt;
    }

private:
    decltype(native::openMsrDevice)& open_;
    decltype(native::readMsr)& read_;
    std::mutex mutex_;
    std::map<int, Descriptor> devices_;
};

/// Implements what `Interface` has from KernelReader, for the machine that this program runs on.
template <typename Interface>
class NativeReader : public Interface {
public:
    [[nodiscard]] Platform platform() const final { return native::platform(); }
    std::unique_ptr<Node> open(const std::string& name) final { return native::openNode(name); }
    Strings list(const std::string& parent) final { return native::listNodes(parent); }

    std::optional<std::uint64_t> readMsr(int cpu, std::uint32_t address) final {
        return msrDevices_.read(cpu, address);
    }

    std::unique_ptr<PerfGroup> openPerf(int cpu, std::span<const PerfEvent> events) final {
        return native::openPerf(cpu, events);
    }

    double steadyS() final {
        timespec time{};
        clock_gettime(CLOCK_MONOTONIC, &time);
        return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
    }

    void sleep(double seconds) final { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); }

    int msrDevice(int cpu) { return msrDevices_.descriptorOf(cpu); }

private:
    MsrDevices msrDevices_{native::openMsrDevice, native::readMsr};
};

} // namespace turboscope
