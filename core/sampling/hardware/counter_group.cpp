#include "sampling/hardware/counter_group.h"

namespace turboscope {

CounterGroup::CounterGroup(CounterBatch& batch, CounterSet set, int cpu, const std::vector<std::uint32_t>& addresses,
                           bool tryPerf) {
    if (tryPerf) {
        events_ = batch.propose({set, cpu});
    }
    for (const std::uint32_t address : addresses) {
        registers_.push_back(address != 0 ? std::optional(batch.proposeRegister(cpu, address)) : std::nullopt);
    }
}

CounterGroup::Access CounterGroup::choose(CounterBatch& batch) {
    if (events_ && batch.keepIfRead(*events_)) {
        return Access::Perf;
    }
    events_.reset();
    Access access = Access::None;
    for (auto& slot : registers_) {
        if (slot && batch.keepIfRead(*slot)) {
            access = Access::Msr;
        } else {
            slot.reset();
        }
    }
    return access;
}

double CounterGroup::count(const CounterBatch& batch, std::size_t place) const {
    if (events_) {
        return batch.number(*events_, place);
    }
    const auto& slot = registers_.at(place);
    return slot ? batch.number(*slot) : missing;
}

double CounterGroup::timeS(const CounterBatch& batch) const {
    std::optional<CounterBatch::Slot> slot = events_;
    for (const auto& each : registers_) {
        slot = slot ? slot : each;
    }
    return slot ? batch[*slot].timeS : missing;
}

} // namespace turboscope
