#include "helper/raw_counters.h"

#include "os/msr.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

struct PerfSet {
    std::string_view pmus; ///< The first that exists. On a package of several dies, one is named after the die.
    std::string_view events;
};

/// In the order of CounterSet.
constexpr auto perfSets = std::to_array<PerfSet>({
    {"msr", "tsc aperf mperf smi"},
    {"cstate_core", "c1-residency c3-residency c6-residency c7-residency"},
    {"cstate_die cstate_pkg",
     "c2-residency c3-residency c6-residency c7-residency c8-residency c9-residency c10-residency"},
    {"power_core", "energy-core"},
    {"power", "energy-pkg"},
});

constexpr std::array clockRegisters{msr::tsc, msr::aperf, msr::mperf, msr::smiCount};

bool isListedRegister(std::uint32_t address) {
    constexpr std::array others{msr::hwpCapabilities,     msr::packageThermStatus,   msr::limitReasons,
                                msr::haswellLimitReasons, msr::packageThrottledTime, msr::uncoreRatio,
                                msr::raplUnits,           msr::amdRaplUnits,         msr::packageEnergy,
                                msr::amdPackageEnergy,    msr::amdCoreEnergy};
    return contains(others, address) || contains(msr::ofModel, address) || contains(msr::coreResidencies, address) ||
           contains(msr::packageResidencies, address);
}

/// About how many counts make 10 mJ, which is too coarse to leak anything. 0 for what is no energy.
std::uint64_t energyStep(const CounterQuery& query) {
    switch (query.set) {
    case CounterSet::CoreEnergy:
    case CounterSet::PackageEnergy: return (std::uint64_t{1} << 32U) / 100;
    case CounterSet::ZoneEnergy: return 10000;
    case CounterSet::Register:
        if (query.index == msr::packageEnergy) {
            return (1U << 14U) / 100;
        }
        return query.index == msr::amdPackageEnergy || query.index == msr::amdCoreEnergy ? (1U << 16U) / 100 : 0;
    default: return 0;
    }
}

} // namespace

void RawCounters::prepare(const CpuSet& /*cpus*/) {
    groups_.clear();
    files_.clear();
    energyOwners_.clear();
}

RawCounters::OpenGroup* RawCounters::findGroup(const CounterQuery& query) {
    if (const auto found = groups_.find(query); found != groups_.end()) {
        return &found->second;
    }
    const PerfSet& set = perfSets.at(static_cast<std::size_t>(query.set));
    for (const std::string_view pmu : words(set.pmus)) {
        const std::string folder = fmt::format("/sys/bus/event_source/devices/{}/", pmu);
        const auto type = parseUnsigned(kernel_.text(folder + "type"));
        const std::vector<std::string_view> names = words(set.events);
        OpenGroup group;
        std::vector<PerfEvent> events;
        for (std::size_t place = 0; type && place < names.size(); ++place) {
            const std::string event = kernel_.text(fmt::format("{}events/{}", folder, names[place])); // "event=0x01"
            if (const auto config = parseUnsigned(event.substr(event.find('=') + 1), 16)) {
                group.places.push_back(place);
                events.push_back({static_cast<std::uint32_t>(*type), *config});
            }
        }
        group.events = events.empty() ? nullptr : kernel_.openPerf(query.cpu, events);
        if (group.events) {
            return &groups_.emplace(query, std::move(group)).first->second;
        }
    }
    return nullptr;
}

void RawCounters::readGroup(const CounterQuery& query, CounterReading& reading) {
    OpenGroup* group = findGroup(query);
    if (group == nullptr) {
        return;
    }
    std::array<std::uint64_t, 7> counts{};
    const bool whole = group->events->read({counts.data(), group->places.size()});
    for (std::size_t i = 0; i < group->places.size(); ++i) {
        reading.values.at(group->places[i]) = counts.at(i);
    }
    // A dead event gives no error. It only stands still, which the TSC and a package's energy never do.
    constexpr double slowestUpdateS = 0.02;
    const bool stalled = (query.set == CounterSet::Clocks || query.set == CounterSet::PackageEnergy) &&
                         reading.values == group->last.values && reading.timeS > group->last.timeS + slowestUpdateS;
    group->last = reading;
    if (!whole || stalled) {
        std::erase_if(groups_, [&](const auto& each) {
            return each.first == query || (each.first.cpu == query.cpu && query.set == CounterSet::Clocks);
        });
        reading.values = {};
        lostEvents_ = true;
    }
}

std::optional<std::uint64_t> RawCounters::readFile(const CounterQuery& query) {
    const auto [entry, added] = files_.try_emplace(query);
    std::unique_ptr<Node>& file = entry->second;
    if (added && query.set == CounterSet::ZoneEnergy) {
        file = kernel_.open(fmt::format("/sys/class/powercap/intel-rapl:{}/energy_uj", query.index));
    } else if (added && query.set == CounterSet::UncoreClock) {
        if (const Strings folders = kernel_.list(uncoreFolder); query.index < folders.size()) {
            file = kernel_.open(fmt::format("{}/{}/current_freq_khz", uncoreFolder, folders[query.index]));
        }
    } else if (added) {
        file = kernel_.open(latencyDevice); // This files a request for the default, which limits nothing.
    }
    const auto text = file ? file->read() : std::nullopt;
    return text ? parseUnsigned(*text) : std::nullopt;
}

CounterReading RawCounters::readOnce(const CounterQuery& query) {
    CounterReading reading{kernel_.steadyS()};
    if (query.set < CounterSet::ClockRegisters) {
        readGroup(query, reading);
    } else if (query.set == CounterSet::ClockRegisters) {
        for (std::size_t i = 0; i < clockRegisters.size(); ++i) {
            reading.values.at(i) = kernel_.readMsr(query.cpu, clockRegisters.at(i));
        }
    } else if (query.set != CounterSet::Register) {
        reading.values.front() = readFile(query);
    } else if (isListedRegister(query.index)) {
        reading.values.front() = kernel_.readMsr(query.cpu, query.index);
    }
    return reading;
}

/// If a read is held up, its time is uncertain and its counters are of different instants. So it is repeated, and the
/// quickest is kept.
CounterReading RawCounters::readPromptly(const CounterQuery& query) {
    constexpr double promptS = 0.005;
    constexpr int mostTries = 8;
    double quickestS = missing;
    CounterReading quickest;
    for (int i = 0; i < mostTries && !(quickestS < promptS); ++i) {
        const CounterReading attempt = readOnce(query);
        if (!attempt.values.front()) {
            return attempt;
        }
        if (const double tookS = kernel_.steadyS() - attempt.timeS; !(tookS >= quickestS)) {
            quickestS = tookS;
            quickest = {attempt.timeS + tookS / 2, attempt.values};
        }
    }
    return quickest;
}

/// The same query on the first CPU of the core or the package whose energy it counts.
CounterQuery RawCounters::ownerOfEnergy(CounterQuery query) {
    const auto [owner, added] = energyOwners_.try_emplace(query, query.cpu);
    if (added && query.set != CounterSet::ZoneEnergy) {
        const bool ofCore = query.set == CounterSet::CoreEnergy || query.index == msr::amdCoreEnergy;
        const std::string list = kernel_.text(
            fmt::format("{}/cpu{}/topology/{}_siblings_list", cpuFolder, query.cpu, ofCore ? "thread" : "core"));
        owner->second = static_cast<int>(parseUnsigned(list.substr(0, list.find_first_of(",-"))).value_or(query.cpu));
    }
    query.cpu = owner->second;
    return query;
}

void RawCounters::read(std::span<const CounterQuery> queries, std::span<CounterReading> readings) {
    // Through each of its CPUs, one request could sample a package's energy many times.
    std::map<CounterQuery, std::size_t> energiesRead;
    for (std::size_t i = 0; i < queries.size(); ++i) {
        const CounterQuery& query = queries[i];
        const std::uint64_t step = energyStep(query);
        if (step != 0 && energy_ == EnergyDetail::None) {
            readings[i] = {};
            continue;
        }
        if (step != 0 && energy_ == EnergyDetail::Coarse) {
            if (const auto [first, added] = energiesRead.emplace(ownerOfEnergy(query), i); !added) {
                readings[i] = readings[first->second];
                continue;
            }
        }
        const bool ofClocks = query.set == CounterSet::Clocks || query.set == CounterSet::ClockRegisters;
        readings[i] = ofClocks ? readPromptly(query) : readOnce(query);
        if (auto& count = readings[i].values.front(); count && step != 0 && energy_ == EnergyDetail::Coarse) {
            *count -= *count % step;
        }
    }
}

} // namespace turboscope
