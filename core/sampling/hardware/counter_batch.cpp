#include "sampling/hardware/counter_batch.h"

namespace turboscope {

CounterBatch::Slot CounterBatch::propose(const CounterQuery& query) {
    const auto [entry, added] = slots_.try_emplace(query, queries_.size());
    if (added) {
        queries_.push_back(query);
    }
    return entry->second;
}

void CounterBatch::survey(CounterAccess& access) {
    readings_.resize(queries_.size());
    access.read(queries_, readings_);
}

bool CounterBatch::keepIfRead(Slot slot) {
    const auto& values = readings_[slot].values;
    if (std::ranges::none_of(values, [](const auto& value) { return value.has_value(); })) {
        return false;
    }
    if (slots_.erase(queries_[slot]) > 0) { // Two figures may share a counter.
        kept_.push_back(slot);
        keptQueries_.emplace_back();
        keptReadings_.emplace_back();
    }
    return true;
}

void CounterBatch::read(CounterAccess& access) {
    if (kept_.empty()) {
        return;
    }
    std::ranges::transform(kept_, keptQueries_.begin(), [&](Slot slot) { return queries_[slot]; });
    access.read(keptQueries_, keptReadings_);
    for (std::size_t i = 0; i < kept_.size(); ++i) {
        readings_[kept_[i]] = keptReadings_[i];
    }
}

double CounterBatch::number(Slot slot, std::size_t place) const {
    const auto& count = readings_[slot].values.at(place);
    return count ? static_cast<double>(*count) : missing;
}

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
