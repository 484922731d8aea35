#pragma once

#include "helper/raw_counters.h"

namespace turboscope {

/// The counters of one sample, which are read in one request. First every way to a figure is proposed and tried in a
/// survey. From then on, only those that were kept are read.
class CounterBatch {
public:
    using Slot = std::size_t;

    Slot propose(const CounterQuery& query);
    Slot proposeRegister(int cpu, std::uint32_t address) { return propose({CounterSet::Register, cpu, address}); }
    void survey(CounterAccess& access);

    /// Keeps it if the survey could read it, and says so. Counters are read in the order in which they were kept.
    bool keepIfRead(Slot slot);
    /// Reads it on another CPU from now on.
    void moveTo(Slot slot, int cpu) { queries_[slot].cpu = cpu; }
    void read(CounterAccess& access);

    /// As last read.
    [[nodiscard]] const CounterReading& operator[](Slot slot) const { return readings_[slot]; }
    [[nodiscard]] std::optional<std::uint64_t> value(Slot slot) const { return readings_[slot].values.front(); }
    [[nodiscard]] double number(Slot slot, std::size_t place = 0) const;

private:
    std::map<CounterQuery, Slot> slots_;
    std::vector<CounterQuery> queries_;
    std::vector<CounterReading> readings_;
    std::vector<Slot> kept_;
    std::vector<CounterQuery> keptQueries_;
    std::vector<CounterReading> keptReadings_;
};

/// Some counters of one CPU: from their perf events if those open, else each from the MSR device.
class CounterGroup {
public:
    enum class Access { None, Perf, Msr };

    /// Proposes both ways. `addresses` are in the order of the set's events, with 0 where this model has no register.
    CounterGroup(CounterBatch& batch, CounterSet set, int cpu, const std::vector<std::uint32_t>& addresses,
                 bool tryPerf);

    /// After the survey. It keeps the better way that worked.
    Access choose(CounterBatch& batch);
    /// `missing` for what cannot be read. Until choose(), it is that of the perf event.
    [[nodiscard]] double count(const CounterBatch& batch, std::size_t place = 0) const;
    [[nodiscard]] double timeS(const CounterBatch& batch) const;

    template <std::size_t Count>
    void fill(const CounterBatch& batch, std::array<double, Count>& counts) const {
        for (std::size_t place = 0; place < Count; ++place) {
            counts[place] = count(batch, place);
        }
    }

private:
    std::optional<CounterBatch::Slot> events_;
    std::vector<std::optional<CounterBatch::Slot>> registers_;
};

} // namespace turboscope
