#include "base/error.h"
#include "base/json.h"
#include "samples/format/sample_fields.h"
#include "samples/recording/json_values.h"
#include "samples/recording/programs_record.h"
#include "samples/recording/sample_record.h"

#include <simdjson.h>

#include <map>

namespace turboscope {

enum class FieldKind { Figure, Number, Source, StateShares, ReachedShares, Throttled, Limits, Weights, Unknown };

/// What one place in the array of a CPU or a package holds.
template <typename Owner>
struct RowField {
    FieldKind kind = FieldKind::Unknown;
    float Owner::*figure = nullptr;
};

namespace {

using Element = simdjson::dom::element;

template <typename Owner, std::size_t Count>
std::vector<RowField<Owner>> fieldsNamed(const Strings& names, const std::array<Figure<Owner>, Count>& figures,
                                         std::map<std::string_view, RowField<Owner>> unused) {
    for (const Figure<Owner>& figure : figures) {
        unused[figure.name] = {FieldKind::Figure, figure.value};
    }
    std::vector<RowField<Owner>> fields;
    fields.reserve(names.size());
    for (const std::string& name : names) {
        const auto found = unused.extract(name);
        fields.push_back(found ? found.mapped() : RowField<Owner>());
    }
    return fields;
}

double numberIn(Element value) {
    double number = 0;
    return value.get(number) == simdjson::SUCCESS ? number : missing;
}

std::string_view textIn(Element value) {
    std::string_view text;
    return value.get(text) == simdjson::SUCCESS ? text : std::string_view();
}

bool flagIn(Element value) {
    bool flag = false;
    return value.get(flag) == simdjson::SUCCESS && flag;
}

/// Calls `take(index, entry)` for the first `most` entries of the value, if that is an array.
template <typename Take>
void forEachEntry(Element value, std::size_t most, const Take& take) {
    if (simdjson::dom::array entries; value.get(entries) == simdjson::SUCCESS) {
        std::size_t index = 0;
        for (auto entry = entries.begin(), end = entries.end(); entry != end && index < most; ++entry) {
            take(index++, *entry);
        }
    }
}

void takeShares(Element values, std::span<float> shares) {
    forEachEntry(values, shares.size(), [&](std::size_t i, Element value) { shares[i] = toFigure(numberIn(value)); });
}

[[gnu::flatten]] void takeRow(Element row, const std::vector<RowField<CpuSample>>& fields, CpuSample& cpu) {
    double number = missing;
    forEachEntry(row, fields.size(), [&](std::size_t i, Element value) {
        switch (fields[i].kind) {
        case FieldKind::Figure: cpu.*fields[i].figure = toFigure(numberIn(value)); break;
        case FieldKind::Number: number = numberIn(value); break;
        case FieldKind::Source: cpu.source = clockSourceNames.find(textIn(value)).value_or(ClockSource::None); break;
        case FieldKind::StateShares: takeShares(value, cpu.statePct); break;
        case FieldKind::ReachedShares: takeShares(value, cpu.reachedPct); break;
        case FieldKind::Throttled: cpu.throttled = flagIn(value); break;
        default: break;
        }
    });
    cpu.cpu =
        number == -1 || (number >= 0 && number < maxCpus) ? static_cast<int>(number) : cpuNumber(exactNumber(number));
}

std::optional<unsigned> limitsIn(Element names) {
    unsigned limits = 0;
    forEachEntry(names, SIZE_MAX, [&](std::size_t /*index*/, Element name) {
        const auto limit = limitNames.find(textIn(name));
        limits |= limit ? limitBit(*limit) : 0;
    });
    return names.is_array() ? std::optional(limits) : std::nullopt;
}

void takeRow(Element row, const std::vector<RowField<PackageSample>>& fields, PackageSample& package) {
    double number = missing;
    forEachEntry(row, fields.size(), [&](std::size_t i, Element value) {
        switch (fields[i].kind) {
        case FieldKind::Figure: package.*fields[i].figure = toFigure(numberIn(value)); break;
        case FieldKind::Number: number = numberIn(value); break;
        case FieldKind::ReachedShares: takeShares(value, package.reachedPct); break;
        case FieldKind::Limits: package.limits = limitsIn(value); break;
        case FieldKind::Weights: takeShares(value, package.firmwareLimits); break;
        default: break;
        }
    });
    package.package = std::abs(number) < 2e9 ? static_cast<int>(number) : 0;
}

template <typename Owner>
std::vector<Owner> rowsIn(std::string_view key, Element rows, const std::vector<RowField<Owner>>& fields) {
    simdjson::dom::array entries;
    const std::size_t count = rows.get(entries) == simdjson::SUCCESS ? entries.size() : 0;
    checkEntryCount(key, count, maxCpus);
    static const Owner blank; // Copying it is quicker than clearing and filling each row.
    std::vector<Owner> owners;
    owners.reserve(count);
    forEachEntry(rows, count,
                 [&](std::size_t /*index*/, Element row) { takeRow(row, fields, owners.emplace_back(blank)); });
    return owners;
}

void putInOrder(std::vector<CpuSample>& cpus) {
    const auto same = [](const CpuSample& a, const CpuSample& b) { return a.cpu == b.cpu; };
    if (!std::ranges::is_sorted(cpus, {}, &CpuSample::cpu)) {
        std::ranges::sort(cpus, {}, &CpuSample::cpu);
    }
    cpus.erase(std::unique(cpus.begin(), cpus.end(), same), cpus.end());
}

bool isSampleRecord(simdjson::dom::object record) {
    std::string_view type;
    for (const auto [key, value] : record) {
        type = key == "type" ? textIn(value) : type;
    }
    return type == "sample";
}

double boundedFigureAt(const Json& object, std::string_view key) {
    const double value = numberAt(object, key);
    return value >= 0 && value < 1e12 ? value : missing;
}

/// An id goes into suggested commands, where a negative one would mean a group of processes, or all.
int taskIdAt(const Json& object, std::string_view key) {
    return std::max(integerAt(object, key, 0), 0);
}

CpuWakers cpuWakersFromJson(const Json& json, std::size_t mostCauses, std::map<int, Program>& programs) {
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
        if (const int task = cpu.causes.back().cause.pid; task > 0 && taskIdAt(cause, "program_pid") > 0) {
            programs.try_emplace(task, Program{nameAt(cause, "program"), taskIdAt(cause, "program_pid")});
        }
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
    Wakers wakers{*method, durationS};
    for (const Json& entry : entries) {
        CpuWakers cpu = cpuWakersFromJson(entry, causesKeptInSamples(entries.size()), wakers.programs);
        const int id = cpu.cpu;
        byNumber.emplace(id, std::move(cpu));
    }
    for (auto& entry : byNumber) {
        wakers.cpus.push_back(std::move(entry.second));
    }
    const std::set<int> tasks = listedTasks(wakers);
    std::erase_if(wakers.programs, [&](const auto& entry) { return !tasks.contains(entry.first); });
    return std::make_shared<const Wakers>(std::move(wakers));
}

struct SampleParser::State {
    std::vector<RowField<CpuSample>> cpuFields;
    std::vector<RowField<PackageSample>> packageFields;
    simdjson::dom::parser parser;
};

SampleParser::SampleParser(const Json& fields) : state_(std::make_unique<State>()) {
    state_->cpuFields = fieldsNamed(textsAt(fields, "cpu"), cpuFigures,
                                    {{"cpu", {FieldKind::Number}},
                                     {"frequency_source", {FieldKind::Source}},
                                     {"state_pct", {FieldKind::StateShares}},
                                     {"reached_pct", {FieldKind::ReachedShares}},
                                     {"throttled", {FieldKind::Throttled}}});
    state_->packageFields = fieldsNamed(textsAt(fields, "package"), packageFigures,
                                        {{"package", {FieldKind::Number}},
                                         {"reached_pct", {FieldKind::ReachedShares}},
                                         {"limits", {FieldKind::Limits}},
                                         {"firmware_limit_weights", {FieldKind::Weights}}});
    // This library's limit is one more than the deepest nesting that it takes.
    if (state_->parser.allocate(0, maxJsonDepth + 1) != simdjson::SUCCESS) {
        throw std::bad_alloc();
    }
}

SampleParser::SampleParser(SampleParser&& other) noexcept = default;
SampleParser::~SampleParser() = default;

std::optional<Sample> SampleParser::parse(std::string_view line) {
    simdjson::dom::object record;
    if (state_->parser.parse(line.data(), line.size()).get(record) != simdjson::SUCCESS || !isSampleRecord(record)) {
        return std::nullopt;
    }
    Sample sample{.timeS = missing};
    for (const auto [key, value] : record) {
        if (key == "time") {
            sample.timeS = numberIn(value);
        } else if (key == "interval") {
            sample.durationS = numberIn(value);
        } else if (key == "gap") {
            sample.gap = flagIn(value);
        } else if (key == "cpus") {
            sample.cpus = rowsIn(key, value, state_->cpuFields);
        } else if (key == "packages") {
            sample.packages = rowsIn(key, value, state_->packageFields);
        } else if (key == "busiest_interrupt") {
            sample.busiestInterrupt = textIn(value).substr(0, maxNameBytes);
        } else if (key == "battery_watts") {
            const double watts = numberIn(value);
            sample.batteryW = watts > 0 && watts < largestFigure ? static_cast<float>(watts) : missing;
        } else if (key == "wakers") {
            sample.wakers = wakersFromJson(parseJson(simdjson::minify(value)));
        } else if (key == "programs") {
            sample.programs = parseProgramsRecord(value);
        }
    }
    putInOrder(sample.cpus);
    const bool timed =
        std::abs(sample.timeS) < largestFigure && sample.durationS > 0 && sample.durationS < largestFigure;
    sample.timeS = timed ? sample.timeS : missing;
    return sample;
}

} // namespace turboscope
