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

/// Implements what `Interface` has from KernelReader, for the machine that this program runs on.
template <typename Interface>
class NativeReader : public Interface {
public:
    [[nodiscard]] Platform platform() const final { return native::platform(); }
    std::unique_ptr<Node> open(const std::string& name) final { return native::openNode(name); }
    Strings list(const std::string& parent) final { return native::listNodes(parent); }

    std::optional<std::uint64_t> readMsr(int cpu, std::uint32_t address) final {
        const int device = msrDevice(cpu);
        return device >= 0 ? native::readMsr(device, address) : std::nullopt;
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

    /// The CPU's register device, which stays open from its first use; -1 if it cannot be opened.
    int msrDevice(int cpu) {
        const std::lock_guard guard(devicesMutex_);
        Descriptor& device = msrDevices_[cpu];
        if (!device) {
            device = native::openMsrDevice(cpu);
        }
        return device.get();
    }

private:
    std::mutex devicesMutex_;
    std::map<int, Descriptor> msrDevices_;
};

} // namespace turboscope
