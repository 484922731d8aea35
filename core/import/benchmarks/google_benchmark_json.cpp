#include "import/benchmarks/benchmark_json.h"

#include "base/json_text.h"

#include <fmt/format.h>

namespace turboscope {

bool namesAggregate(std::string_view name) {
    const auto at = name.rfind('_');
    return at != std::string_view::npos && contains(words("mean median stddev cv BigO RMS"), name.substr(at + 1));
}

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
        output.add(first, name, numberAt(run, key), googleMeasure(key, printable(textAt(run, "time_unit"))));
    }
}

} // namespace turboscope
