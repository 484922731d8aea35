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
    if (std::none_of(values.begin(), values.end(), [](const auto& value) { return value.has_value(); })) {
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
    std::transform(kept_.begin(), kept_.end(), keptQueries_.begin(), [&](Slot slot) { return queries_[slot]; });
    access.read(keptQueries_, keptReadings_);
    for (std::size_t i = 0; i < kept_.size(); ++i) {
        readings_[kept_[i]] = keptReadings_[i];
    }
}

double CounterBatch::number(Slot slot, std::size_t place) const {
    const auto& count = readings_[slot].values.at(place);
    return count ? static_cast<double>(*count) : missing;
}

} // namespace turboscope
