#pragma once

#include "sampling/hardware/counter_batch.h"

namespace turboscope {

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
