#pragma once

#include "os/os.h"

#include <functional>
#include <map>
#include <mutex>

namespace turboscope {

/// An OS whose nodes and registers are entries in tables. A capture fills them with text, the simulator with functions.
class TableOs : public Os {
public:
    using Getter = std::function<std::optional<std::string>()>;
    /// Returns 0 or an errno.
    using Setter = std::function<int(const std::string&)>;

    explicit TableOs(Platform platform = Platform::Linux) : platform_(platform) {}

    void setPlatform(Platform platform) { platform_ = platform; }
    void setAllowedCpus(CpuSet cpus) { allowed_ = std::move(cpus); }
    void define(const std::string& name, std::string value);
    void define(const std::string& name, Getter get, Setter set = {});
    /// A node that takes any write and then reads as written.
    void defineWritable(const std::string& name, std::string value);
    void defineCpuid(int cpu, std::uint32_t leaf, std::uint32_t subleaf, CpuidLeaf value);
    void defineMsr(int cpu, std::uint32_t address, std::uint64_t value);

    [[nodiscard]] Platform platform() const override { return platform_; }
    [[nodiscard]] Origin origin() const override { return Origin::Capture; }
    std::unique_ptr<Node> open(const std::string& name) override;
    Strings list(const std::string& parent) override;
    int write(const std::string& name, const std::string& value) override;
    std::optional<CpuidLeaf> cpuid(int cpu, std::uint32_t leaf, std::uint32_t subleaf) override;
    std::optional<std::uint64_t> readMsr(int cpu, std::uint32_t address) override;
    std::unique_ptr<PerfGroup> openPerf(int cpu, std::span<const PerfEvent> events) override;
    std::optional<CpuSet> allowedCpus() override { return allowed_; }
    void probe(std::span<const int> cpus, std::span<double> mhz, double (&measure)()) override;
    Strings processNames(const std::string& /*path*/) override { return {}; }
    [[nodiscard]] bool privileged() const override { return true; }
    /// A clock that moves only in sleep().
    Instant now() override;
    void sleep(double seconds) override;

protected:
    [[nodiscard]] std::unique_lock<std::recursive_mutex> lock() const { return std::unique_lock(mutex_); }

private:
    struct Entry {
        std::size_t getterIndex = 0;
        Setter set;
    };
    class TableNode;

    mutable std::recursive_mutex mutex_;
    Platform platform_;
    std::map<std::string, Entry> nodes_;
    /// Kept side by side, since a sample of thousands of CPUs would miss the cache at each one spread over the map.
    std::vector<Getter> getters_;
    std::map<std::tuple<int, std::uint32_t, std::uint32_t>, CpuidLeaf> cpuid_;
    std::map<std::pair<int, std::uint32_t>, std::uint64_t> msrs_;
    std::optional<CpuSet> allowed_;
    double clockS_ = 0;
};

} // namespace turboscope
