#include "import/benchmarks/benchmark_json.h"
#include "import/benchmarks/benchmark_output.h"

#include "base/units.h"

// Google Benchmark's console output: "BM_Sort/4096   508 us   507 us   1400".
namespace turboscope {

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
            output.add(line, name, parseNumber(parts[at]),
                       googleMeasure(cpuTime ? "CPU time" : "real time", parts[at + 1]));
        } else {
            output.noteDamage(line);
        }
    }
}

} // namespace turboscope
