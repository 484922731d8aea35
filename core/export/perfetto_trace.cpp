#include "export/perfetto_trace.h"

#include "base/error.h"
#include "machine/summary.h"
#include "samples/format/sample_fields.h"
#include "samples/format/sample_printer.h"

#include <fmt/format.h>

namespace turboscope {
namespace {

constexpr const char* whoLacksOffsets = "simulated and older recordings and other tools' logs have none";

void addReachedShares(TraceEvents::Values& values, std::string_view prefix, std::span<const int> depths,
                      std::span<const float> pct) {
    for (std::size_t i = 0; i < depths.size(); ++i) {
        if (known(pct[i])) {
            values.emplace_back(fmt::format("{}{} reached %", prefix, depths[i]), pct[i]);
        }
    }
}

/// The name of each figure's track, such as "power-limited %"; empty for one that has none.
template <typename Figures>
Strings trackNames(const Figures& figures) {
    Strings names;
    for (const auto& figure : figures) {
        const std::string made =
            replaceAll(std::string(figure.stem()), "_", "-") + ' ' + std::string(trim(unitSuffixes.of(figure.unit)));
        const std::string_view name = figure.track.empty() ? trim(made) : figure.track;
        names.emplace_back((figure.exports & inTrace) != 0 ? name : "");
    }
    return names;
}

TraceEvents::Values cpuCounters(const Machine& machine, const CpuSample& cpu) {
    static const Strings tracks = trackNames(cpuFigures);
    TraceEvents::Values values;
    for (std::size_t i = 0; i < tracks.size(); ++i) {
        const auto figure = cpuFigures[i].value;
        if (figure == &CpuSample::busyMhz && !coversInterval(cpu.source)) {
            values.emplace_back("instant MHz", cpu.busyMhz);
        } else if (!tracks[i].empty() && (figure != &CpuSample::stolenPct || machine.virtualMachine)) {
            values.emplace_back(tracks[i], cpu.*figure);
        }
    }
    const auto states = sampledStates(machine);
    for (std::size_t i = 0; i < states.size(); ++i) {
        values.emplace_back(states[i] + (statesShareTime(machine) ? " %" : " % of idle entries"), cpu.statePct[i]);
    }
    if (machine.idleBasis != IdleBasis::Reached) {
        addReachedShares(values, "C", reachedCoreStates, cpu.reachedPct);
    }
    return values;
}

TraceEvents::Values packageCounters(const PackageSample& package) {
    static const Strings tracks = trackNames(packageFigures);
    TraceEvents::Values values;
    for (std::size_t i = 0; i < tracks.size(); ++i) {
        if (!tracks[i].empty()) {
            values.emplace_back(tracks[i], package.*packageFigures[i].value);
        }
    }
    for (std::size_t i = 0; i < package.firmwareLimits.size(); ++i) {
        if (const float weight = package.firmwareLimits[i]; known(weight)) {
            values.emplace_back(fmt::format("{} limit", firmwareLimitNames.names[i]), weight > 0 ? 1 : 0);
        }
    }
    addReachedShares(values, "PC", reachedPackageStates, package.reachedPct);
    return values;
}

/// Above Linux's highest, so that the tracks join no real process when traces are merged.
constexpr int traceProcess = 5000000;

long long microseconds(double seconds) {
    return std::llround(seconds * 1e6);
}

} // namespace

void TraceEvents::open(std::string_view phase, std::string_view name, int thread, double timeS) {
    fmt::format_to(std::back_inserter(text_),
                   "{}\n"
                   R"({{"ph":"{}","pid":{},"tid":{},"ts":{},"name":)",
                   std::exchange(empty_, false) ? "" : ",", phase, traceProcess, thread, microseconds(timeS));
    appendJsonText(text_, name);
}

void TraceEvents::setName(std::string_view what, int thread, std::string_view name) {
    open("M", what, thread, 0);
    appendJsonText(text_ += R"(,"args":{"name":)", name);
    text_ += "}}";
}

int TraceEvents::threadOf(const std::string& track) {
    const auto [entry, isNew] = threads_.try_emplace(track, traceProcess + 1 + static_cast<int>(threads_.size()));
    if (isNew) {
        setName("thread_name", entry->second, track);
    }
    return entry->second;
}

void TraceEvents::counters(std::string_view name, double timeS, const Values& values) {
    bool opened = false;
    for (const auto& [key, value] : values) {
        if (!(std::abs(value) < largestFigure)) {
            continue;
        }
        if (opened) {
            text_ += ',';
        } else {
            opened = true;
            open("C", name, traceProcess, timeS);
            text_ += R"(,"args":{)";
        }
        appendJsonText(text_, key);
        appendFigure(text_ += ':', value, pctDecimals);
    }
    text_ += opened ? "}}" : "";
}

void TraceEvents::slice(const std::string& track, std::string_view name, double fromS, double toS) {
    open("X", name, threadOf(track), fromS);
    fmt::format_to(std::back_inserter(text_), R"(,"dur":{}}})", std::max(microseconds(toS) - microseconds(fromS), 0LL));
}

void TraceEvents::instant(const std::string& track, std::string_view name, double timeS) {
    open("i", name, threadOf(track), timeS);
    text_ += R"(,"s":"t"})";
}

void TraceEvents::close(std::string_view processName) {
    setName("process_name", traceProcess, processName);
    text_ += "\n]}\n";
}

void PerfettoTrace::read(const Json& record) {
    offsets_ = clockOffsetsIn(record).value_or(offsets_);
}

double PerfettoTrace::traceTime(double timeS) {
    const auto offsetOf = [&](SystemClock clock) { return offsets_[static_cast<std::size_t>(clock)]; };
    if (!known(offsetS_)) {
        if (clock_ && !known(offsetOf(*clock_))) {
            throw Error("this file has no offset for the {} clock ({}): leave out --clock to keep the file's own time",
                        systemClockNames.of(*clock_), whoLacksOffsets);
        }
        if (!clock_ && known(offsetOf(SystemClock::Boottime))) {
            clock_ = SystemClock::Boottime;
        }
    }
    offsetS_ = clock_ ? knownOr(offsetOf(*clock_), offsetS_) : 0;
    return timeS + offsetS_;
}

std::string PerfettoTrace::print(const Update& update) {
    if (const auto* machine = std::get_if<MachinePtr>(&update)) {
        machine_ = *machine;
    } else if (const auto* sample = std::get_if<SamplePtr>(&update)) {
        addSample(selection_.applyTo(*machine_, roundedSample(**sample)));
    } else if (const auto* event = std::get_if<Event>(&update)) {
        events_.instant("Events", fmt::format("{}: {}", eventKindNames.of(event->kind), event->text),
                        traceTime(event->timeS));
    }
    // Nothing is printed before it is known that the clock is there.
    return known(offsetS_) ? events_.take() : "";
}

void PerfettoTrace::addSample(const Sample& sample) {
    const double toS = traceTime(sample.timeS);
    const double ownStartS = toS - sample.durationS;
    // Times are rounded, and a log's are rough, so intervals that nearly meet are made to meet.
    const bool follows = std::abs(ownStartS - endS_) <= 0.002 + 0.05 * sample.durationS;
    const double fromS = follows || (sample.gap && endS_ < toS) ? endS_ : ownStartS;
    if (fromS > endS_) {
        events_.slice("Gaps", "no samples", endS_, fromS);
    }
    startS_ = std::fmin(startS_, fromS);
    endS_ = toS;
    if (sample.gap) {
        events_.slice("Gaps", "no figures: a suspend or a hotplug", fromS, toS);
        return;
    }
    // Perfetto sorts tracks by name.
    const std::size_t digits = std::to_string(machine_->cpus.empty() ? 0 : machine_->cpus.back().id).size();
    const std::string summaryName = selection_.cpus.isAll() ? "All CPUs" : describeScope(selection_.cpus);
    for (const CpuSample& cpu : sample.cpus) {
        addCounters(cpu.cpu < 0 ? summaryName : fmt::format("CPU {:0{}}", cpu.cpu, digits), fromS,
                    cpuCounters(*machine_, cpu));
    }
    for (const PackageSample& package : sample.packages) {
        addCounters(package.package < 0 ? "All packages" : fmt::format("Package {}", package.package), fromS,
                    packageCounters(package));
    }
    if (known(sample.batteryW)) {
        addCounters("Battery", fromS, {{"watts", sample.batteryW}});
    }
    markStaleCounters(fromS, toS);
}

void PerfettoTrace::addCounters(const std::string& owner, double timeS, const TraceEvents::Values& values) {
    events_.counters(owner, timeS, values);
    auto& fresh = fresh_[owner];
    for (const auto& [key, value] : values) {
        if (known(value)) {
            fresh[key] = true;
        }
    }
}

/// A counter cannot be unknown, and would seem to keep its last value.
void PerfettoTrace::markStaleCounters(double fromS, double toS) {
    for (auto& [owner, counters] : fresh_) {
        Strings stale;
        for (auto& [key, fresh] : counters) {
            if (!fresh) {
                stale.push_back(key);
            }
            fresh = false;
        }
        if (!stale.empty()) {
            events_.slice(owner + " gaps", "unknown: " + join(stale, ", "), fromS, toS);
        }
    }
}

std::string PerfettoTrace::finish() {
    if (known(startS_)) {
        // It also gives the last values their width.
        events_.slice("Recording", machineTitle(*machine_), startS_, endS_);
    }
    events_.close(
        fmt::format("Turboscope{}, on {}", machine_->simulated() ? " (simulated)" : "",
                    clock_ ? fmt::format("the {} clock", systemClockNames.of(*clock_)) : "the file's own time"));
    return events_.take();
}

Strings PerfettoTrace::notes() const {
    if (clock_ || !known(offsetS_)) {
        return {};
    }
    return {fmt::format("this file has no clock offsets ({}), so the trace keeps the file's own time and will not line "
                        "up with other traces by itself",
                        whoLacksOffsets)};
}

} // namespace turboscope
