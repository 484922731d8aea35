#pragma once

#include "base/missing.h"
#include "os/kernel.h"
#include "os/own_cost.h"

#include <array>
#include <map>

// The fixed list of what takes privilege to read. Values are raw: what they mean on a model is worked out elsewhere.
namespace turboscope {

enum class CounterSet {
    // Groups of perf events.
    Clocks,       ///< TSC, APERF, MPERF and the count of SMIs.
    CoreSleep,    ///< The residency of C1, C3, C6 and C7.
    PackageSleep, ///< That of PC2, PC3 and PC6 to PC10.
    CoreEnergy,
    PackageEnergy,
    // The MSR device.
    ClockRegisters, ///< The same four as Clocks.
    Register,       ///< The index is its address, which must be one of the list in raw_counters.cpp.
    // Files that only root can read.
    ZoneEnergy,  ///< The index is the N of intel-rapl:N.
    UncoreClock, ///< The index is the folder's place in the listing of `uncoreFolder`.
    LatencyLimit,
};

inline const std::string uncoreFolder = cpuFolder + "/intel_uncore_frequency";
inline const std::string latencyDevice = "/dev/cpu_dma_latency";

struct CounterQuery {
    CounterSet set = CounterSet::Clocks;
    int cpu = 0; ///< 0 for a file.
    std::uint32_t index = 0;

    auto operator<=>(const CounterQuery&) const = default;
};

struct CounterReading {
    double timeS = missing;
    std::array<std::optional<std::uint64_t>, 7> values;
};

/// A way to the counters: this process's own, or through a privileged program.
class CounterAccess {
public:
    virtual ~CounterAccess() = default;
    /// Says which CPUs' perf events will be asked for. Their counts may start again from 0.
    virtual void prepare(const CpuSet& cpus) = 0;
    /// Fills in a reading for each query, in their order. What cannot be read has no values.
    virtual void read(std::span<const CounterQuery> queries, std::span<CounterReading> readings) = 0;

    /// The processes that hold a latency request, from a program that sees more of them than this one.
    virtual std::optional<Strings> latencyHolders() { return std::nullopt; }
    /// Of the other program, so far.
    virtual Cost cost() { return {}; }
    /// Readings that are asked for sooner have to wait.
    [[nodiscard]] virtual double shortestIntervalS() const { return 0; }
};

/// Fine readings of energy leak what other users compute, which is why only root may read it.
enum class EnergyDetail { None, Coarse, Exact };

class RawCounters : public CounterAccess {
public:
    RawCounters(KernelReader& kernel, EnergyDetail energy) : kernel_(kernel), energy_(energy) {}

    void prepare(const CpuSet& cpus) override;
    void read(std::span<const CounterQuery> queries, std::span<CounterReading> readings) override;
    /// Whether any perf event has died, as those of a CPU do when it is unplugged or the machine is suspended.
    [[nodiscard]] bool lostEvents() const { return lostEvents_; }

private:
    struct OpenGroup {
        std::unique_ptr<PerfGroup> events;
        std::vector<std::size_t> places; ///< Of each event in the set, since a kernel may lack some.
        CounterReading last;
    };

    CounterReading readOnce(const CounterQuery& query);
    CounterReading readPromptly(const CounterQuery& query);
    CounterQuery ownerOfEnergy(CounterQuery query);
    OpenGroup* findGroup(const CounterQuery& query);
    void readGroup(const CounterQuery& query, CounterReading& reading);
    std::optional<std::uint64_t> readFile(const CounterQuery& query);

    KernelReader& kernel_;
    EnergyDetail energy_;
    std::map<CounterQuery, OpenGroup> groups_;
    std::map<CounterQuery, std::unique_ptr<Node>> files_;
    std::map<CounterQuery, int> energyOwners_;
    bool lostEvents_ = false;
};

} // namespace turboscope
