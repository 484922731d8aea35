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

} // namespace turboscope
