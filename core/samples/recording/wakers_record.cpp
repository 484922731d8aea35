#include "samples/recording/wakers_record.h"

#include "samples/recording/json_values.h"

#include <map>

namespace turboscope {
namespace {

double boundedFigureAt(const Json& object, std::string_view key) {
    const double value = numberAt(object, key);
    return value >= 0 && value < 1e12 ? value : missing;
}

/// An id goes into suggested commands, where a negative one would mean a group of processes, or all.
int taskIdAt(const Json& object, std::string_view key) {
    return std::max(integerAt(object, key, 0), 0);
}

CpuWakers cpuWakersFromJson(const Json& json, std::size_t mostCauses) {
    constexpr std::size_t mostListed = 1024;
    constexpr std::size_t mostStates = 16;
    CpuWakers cpu{.cpu = cpuNumber(member(json, "cpu")),
                  .wakeUpsPerS = boundedFigureAt(json, "wakeups_per_s"),
                  .lostEvents = knownOr(boundedFigureAt(json, "lost_events"), 0)};
    for (const Json& cause : boundedArrayAt(json, "causes", mostListed)) {
        cpu.causes.push_back({{wakeKindNames.find(textAt(cause, "kind")).value_or(WakeKind::Other),
                               nameAt(cause, "name"), taskIdAt(cause, "pid"), nameAt(cause, "sender"),
                               taskIdAt(cause, "sender_pid"), std::max(integerAt(cause, "irq"), -1)},
                              knownOr(boundedFigureAt(cause, "per_s"), 0)});
    }
    rankCauses(cpu.causes, mostCauses);
    for (const Json& state : boundedArrayAt(json, "sleeps", mostStates)) {
        cpu.sleeps.push_back({nameAt(state, "state"), boundedFigureAt(state, "target_us"),
                              boundedFigureAt(state, "per_s"), boundedFigureAt(state, "mean_us"),
                              boundedFigureAt(state, "long_enough_pct")});
    }
    return cpu;
}

} // namespace

WakersPtr wakersFromJson(const Json& json) {
    const auto method = wakerMethodNames.find(textAt(json, "method"));
    const double durationS = boundedFigureAt(json, "duration");
    if (!method || !(durationS > 0)) {
        return nullptr;
    }
    const Json::array_t& entries = boundedArrayAt(json, "cpus", maxCpus);
    std::map<int, CpuWakers> byNumber;
    for (const Json& entry : entries) {
        CpuWakers cpu = cpuWakersFromJson(entry, causesKeptInSamples(entries.size()));
        const int id = cpu.cpu;
        byNumber.emplace(id, std::move(cpu));
    }
    Wakers wakers{*method, durationS, {}};
    for (auto& entry : byNumber) {
        wakers.cpus.push_back(std::move(entry.second));
    }
    return std::make_shared<const Wakers>(std::move(wakers));
}

} // namespace turboscope
