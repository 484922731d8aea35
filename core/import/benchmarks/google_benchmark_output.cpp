#include "base/json.h"
#include "base/units.h"
#include "import/benchmarks/benchmark_output.h"

#include <fmt/format.h>

// Google Benchmark: its JSON, and its console output, as in "BM_Sort/4096   508 us   507 us   1400".
namespace turboscope {
namespace {

/// Whether the name is that of a statistic of other runs.
bool namesAggregate(std::string_view name) {
    const auto at = name.rfind('_');
    return at != std::string_view::npos && contains(words("mean median stddev cv BigO RMS"), name.substr(at + 1));
}

/// `key` is a figure's name in the JSON, or a time's in words.
BenchmarkOutput::Measure googleMeasure(const std::string& key, std::string_view timeUnit) {
    const auto measure = [&](std::string_view unit, Better better) {
        return BenchmarkOutput::Measure{printable(key) + " from Google Benchmark",
                                        std::string(unit == "us" ? "µs" : unit), better,
                                        "run it with --benchmark_repetitions=10"};
    };
    if (key == "bytes_per_second" || key == "items_per_second") {
        return measure(key == "bytes_per_second" ? "B/s" : "items/s", Better::Higher);
    }
    if (contains(Strings{"real_time", "cpu_time", "real time", "CPU time"}, key)) {
        return measure(timeUnit.empty() ? "ns" : timeUnit, Better::Lower);
    }
    return measure("", Better::Unknown);
}

} // namespace

void readGoogleBenchmarkJson(const Json& json, const PastedLine& first, BenchmarkOutput& output) {
    const std::string key = output.column().empty() ? "real_time" : output.column();
    for (const Json& run : arrayAt(json, "benchmarks")) {
        // Releases before 1.5 have neither run_name nor run_type.
        const std::string name = textAt(run, run.contains("run_name") ? "run_name" : "name");
        const std::string type = textAt(run, "run_type");
        if (type == "aggregate" || (type.empty() && namesAggregate(textAt(run, "name")))) {
            continue;
        }
        if (flagAt(run, "error_occurred") || flagAt(run, "skipped") || !known(numberAt(run, key))) {
            output.note(first, fmt::format("a run of {} has no {}; it is left out.", quote(name), quote(key)));
            continue;
        }
        output.add(first, name, {numberAt(run, key)}, googleMeasure(key, printable(textAt(run, "time_unit"))));
    }
}

void readGoogleBenchmarkTable(BenchmarkOutput& output) {
    const std::string column = lowerCase(output.column());
    const bool cpuTime = column == "cpu" || column == "cpu_time";
    bool inTable = false;
    for (const PastedLine& line : output.lines()) {
        const auto parts = words(line.text);
        if (parts.size() >= 4 && parts[0] == "Benchmark" && parts[1] == "Time" && parts[2] == "CPU") {
            inTable = cpuTime || column.empty() || column == "time" || column == "real_time";
            output.understand(line);
            continue;
        }
        const auto isTime = [&](std::size_t at) {
            return at + 1 < parts.size() && known(parseNumber(parts[at]) + secondsInUnit(parts[at + 1]));
        };
        std::size_t at = 0;
        while (inTable && at < parts.size() && !isTime(at)) {
            ++at;
        }
        if (!inTable || at == parts.size()) {
            continue;
        }
        const std::string name = join({parts.begin(), parts.begin() + static_cast<std::ptrdiff_t>(at)}, " ");
        if (namesAggregate(name)) {
            output.understand(line);
        } else if (at > 0 && isTime(at + 2)) {
            at += cpuTime ? 2 : 0;
            output.add(line, name, {parseNumber(parts[at]), lastDigitOf(parts[at])},
                       googleMeasure(cpuTime ? "CPU time" : "real time", parts[at + 1]));
        } else {
            output.noteDamage(line);
        }
    }
}

} // namespace turboscope
