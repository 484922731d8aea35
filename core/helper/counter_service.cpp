#include "helper/counter_service.h"

#include "base/error.h"

namespace turboscope {
namespace {

/// A query is answered once. Otherwise a single request could sample a counter as fast as it liked.
std::vector<CounterQuery> parseQueries(const Message& request) {
    constexpr std::uint64_t mostFiles = 1024;
    std::vector<CounterQuery> queries;
    std::set<CounterQuery> distinct;
    for (const Record& record : std::span(request).subspan(1)) {
        expectWords(record, 3);
        const auto set =
            static_cast<CounterSet>(numberBelow(static_cast<int>(CounterSet::LatencyLimit) + 1, record[0]));
        std::uint64_t indices = set == CounterSet::ZoneEnergy || set == CounterSet::UncoreClock ? mostFiles : 1;
        indices = set == CounterSet::Register ? UINT32_MAX : indices;
        const auto cpu = static_cast<int>(numberBelow(set > CounterSet::Register ? 1 : maxCpus, record[1]));
        if (!distinct.insert(queries.emplace_back(CounterQuery{set, cpu, numberBelow(indices, record[2])})).second) {
            throw UsageError("a counter is asked for twice");
        }
    }
    return queries;
}

} // namespace

Message CounterService::answer(const Message& request) {
    const std::vector<CounterQuery> queries = parseQueries(request);
    const double nowS = kernel_.steadyS();
    if (nextTurnS_ > nowS) {
        kernel_.sleep(nextTurnS_ - nowS);
    }
    nextTurnS_ = std::max(nextTurnS_, nowS) + spacingS_;

    std::vector<CounterReading> readings(queries.size());
    counters_.read(queries, readings);
    Message records;
    for (const CounterReading& reading : readings) {
        Record& record = records.emplace_back(recordOf(reading.timeS));
        for (const auto& value : reading.values) {
            record.push_back(value ? std::to_string(*value) : "");
        }
    }
    const Cost cost = processCost();
    records.push_back(recordOf(cost.cpuS, cost.wakeUps));
    return records;
}

} // namespace turboscope
