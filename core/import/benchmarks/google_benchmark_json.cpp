#include "import/benchmarks/benchmark_json.h"

#include "base/json_text.h"

#include <fmt/format.h>

namespace turboscope {

bool namesAggregate(std::string_view name) {
    const auto at = name.rfind('_');
    return at != std::string_view::npos && contains(words("mean median stddev cv BigO RMS"), name.substr(at + 1));
}

void readGoogleBenchmarkJson(const Json& json, const PastedLine& first, BenchmarkOutput& output) {
    const std::string key = output.column().empty() ? "real_time" : output.column();
    const bool isTime = key == "real_time" || key == "cpu_time";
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
        const std::string timeUnit = printable(textAt(run, "time_unit"));
        const std::string rateUnit = key == "bytes_per_second" ? "B/s" : key == "items_per_second" ? "items/s" : "";
        output.add(first, name, numberAt(run, key),
                   {printable(key) + " from Google Benchmark",
                    !isTime            ? rateUnit
                    : timeUnit == "us" ? "µs"
                    : timeUnit.empty() ? "ns"
                                       : timeUnit,
                    isTime             ? Better::Lower
                    : rateUnit.empty() ? Better::Unknown
                                       : Better::Higher,
                    "run it with --benchmark_repetitions=10"});
    }
}

} // namespace turboscope
