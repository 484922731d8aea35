#include "tuning/protocol.h"

#include "base/error.h"

namespace turboscope {
namespace {

bool isPlainWord(std::string_view text) {
    constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+. ";
    return !text.empty() && text.size() <= 64 && text == trim(text) &&
           text.find_first_not_of(allowed) == std::string_view::npos;
}

template <std::size_t Count>
void fillFrom(const Json::array_t& numbers, std::size_t first, std::array<double, Count>& values) {
    for (std::size_t i = 0; i < Count && first + i < numbers.size(); ++i) {
        values[i] = numberOf(numbers[first + i]);
    }
}

} // namespace

Request parseRequest(std::string_view line) {
    if (line.size() > maxRequestBytes) {
        throw UsageError("the request is longer than {} bytes", maxRequestBytes);
    }
    const auto verb = verbNames.find(takeUntil(line, ' '));
    if (!verb) {
        throw UsageError("unknown request");
    }
    Request request{*verb, {}};
    if (verb == Verb::Set) {
        request.change = parseChange(line);
    } else if (verb == Verb::Revert) {
        request.change.knob = line;
    } else if (verb == Verb::Counters && !line.empty()) {
        request.change.cpus = parseCpuList(line);
    } else if (!line.empty()) {
        throw UsageError("this request takes no argument");
    }
    const Change& change = request.change;
    if ((verb == Verb::Set || !change.knob.empty()) && !(isPlainWord(change.knob) && isKnobName(change.knob))) {
        throw UsageError("{} is not a knob", quote(change.knob));
    }
    if (verb == Verb::Set && !isPlainWord(change.value)) {
        throw UsageError("{} is not a value of {}", quote(change.value), change.knob);
    }
    return request;
}

std::string formatRequest(const Request& request) {
    const Change& change = request.change;
    const std::string cpus = formatCpuList(change.cpus);
    const std::string argument =
        request.verb == Verb::Set ? fmt::format("{}={}{}{}", change.knob, change.value, cpus.empty() ? "" : "@", cpus)
                                  : change.knob + cpus;
    return fmt::format("{}{}{}", verbNames.of(request.verb), argument.empty() ? "" : " ", printable(argument));
}

Json countersToJson(const HardwareCounters& counters) {
    Json cpus = Json::array();
    for (const HardwareCpuCounters& cpu : counters.cpus) {
        Json& values = cpus.emplace_back(Json{cpu.timeS, cpu.tsc, cpu.aperf, cpu.mperf, cpu.smis});
        std::copy(cpu.reachedTicks.begin(), cpu.reachedTicks.end(), std::back_inserter(values));
    }
    Json packages = Json::array();
    for (const HardwarePackageCounters& package : counters.packages) {
        // RAPL is root's because fine readings leak what other users compute; 10 mJ is too coarse for that.
        packages.push_back({{"package", package.package},
                            {"cpu", package.firstCpu},
                            {"joules", jsonNumber(package.joules, 2)},
                            {"celsius", package.temperatureC},
                            {"limits", package.limits ? Json(*package.limits) : Json()},
                            {"reached", package.reachedTicks}});
    }
    return {{"source", clockSourceNames.of(counters.source)},
            {"cpus", cpus},
            {"packages", packages},
            {"latency_us", counters.latencyLimitUs},
            {"latency_holder", counters.latencyHolder},
            {"cpu_s", counters.helperCost.cpuS},
            {"wake_ups", counters.helperCost.wakeUps}};
}

HardwareCounters countersFromJson(const Json& json) {
    HardwareCounters counters;
    counters.source = clockSourceNames.find(textAt(json, "source")).value_or(ClockSource::None);
    for (const Json& entry : arrayAt(json, "cpus")) {
        const auto& numbers = entry.get_ref<const Json::array_t&>();
        auto head = allMissing<double, 5>();
        fillFrom(numbers, 0, head);
        counters.cpus.push_back({head[0], head[1], head[2], head[3], head[4]});
        fillFrom(numbers, head.size(), counters.cpus.back().reachedTicks);
    }
    for (const Json& entry : arrayAt(json, "packages")) {
        const int limits = integerAt(entry, "limits");
        counters.packages.push_back({integerAt(entry, "package"), integerAt(entry, "cpu"), numberAt(entry, "joules"),
                                     numberAt(entry, "celsius"),
                                     limits < 0 ? std::nullopt : std::optional<unsigned>(limits)});
        fillFrom(arrayAt(entry, "reached"), 0, counters.packages.back().reachedTicks);
    }
    counters.latencyLimitUs = numberAt(json, "latency_us");
    counters.latencyHolder = textAt(json, "latency_holder");
    counters.helperCost = {numberAt(json, "cpu_s"), numberAt(json, "wake_ups")};
    return counters;
}

Json registersToJson(const ModelRegisters& registers) {
    return {{"registers", registers}};
}

ModelRegisters registersFromJson(const Json& json) {
    return json.at("registers").get<ModelRegisters>();
}

Json changesToJson(const std::vector<ChangeInForce>& changes) {
    Json list = Json::array();
    for (const auto& [change, before, commands, overwritten] : changes) {
        list.push_back({{"knob", change.knob},
                        {"value", change.value},
                        {"cpus", formatCpuList(change.cpus)},
                        {"before", before},
                        {"commands", commands},
                        {"overwritten", overwritten}});
    }
    return {{"changes", list}};
}

std::vector<ChangeInForce> changesFromJson(const Json& json) {
    std::vector<ChangeInForce> changes;
    for (const Json& entry : arrayAt(json, "changes")) {
        changes.push_back(
            {{textAt(entry, "knob"), textAt(entry, "value"), tryParseCpuList(textAt(entry, "cpus")).value_or(CpuSet())},
             textAt(entry, "before"),
             textsAt(entry, "commands"),
             textAt(entry, "overwritten")});
    }
    return changes;
}

} // namespace turboscope
