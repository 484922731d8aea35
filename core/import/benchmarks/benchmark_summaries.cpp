#include "import/benchmarks/benchmark_output.h"

namespace turboscope {

void refuseSummaries(BenchmarkOutput& output) {
    for (const PastedLine& line : output.lines()) {
        const std::string lower = lowerCase(line.text);
        const auto names = words(lower, " \t,;|\"");
        const bool csv = contains(names, "command") && contains(names, "mean") && contains(names, "stddev");
        const bool markup = contains(lower, "| mean [") && (contains(names, "command") || names.size() == 2);
        if (csv || markup || lower.starts_with("time (mean ±")) {
            output.refuseIfEmpty(line, "this is hyperfine's summary, which has neither the runs nor their count, so "
                                       "no interval can be given: run hyperfine with --export-json");
        } else if (names.size() > 4 && names[0] == "name" && names[1] == "iterations" && names[2] == "real_time") {
            output.refuseIfEmpty(line, "Google Benchmark's CSV mixes runs with their means: run it with "
                                       "--benchmark_format=json");
        }
    }
}

} // namespace turboscope
