#include "import/benchmarks/number_files.h"
#include "fuzz_target.h"
#include "import/benchmarks/benchmark_formats.h"

#include <array>

void turboscope::exercise(const std::string& input) {
    // Only far longer texts than a fuzzer makes would get here by themselves.
    holdsBenchmarkOutput(input, "");
    // Each program's own words, which lead to the figures that its reader looks for.
    constexpr std::array<std::string_view, 7> openings{
        "",
        "Benchmark 1: a\nTime (mean ± σ): ",
        "Time (mean ± σ): 2.4 s ± 0.1 s\nRange (min … max): 2.3 s … 2.5 s 9 runs\n",
        "stress-ng: metrc: [1] cpu 40 2.00 2.00 0.00 20.00 20.00\nstress-ng: metrc: [1] ",
        "events per second: 9.5\n8.00 MiB transferred (4.00 MiB/sec)\ntotal time: ",
        "total time: 10.0004s\ntotal number of events: ",
        "type 16 bytes\n"};
    // The last byte chooses, so a file that ends in a line feed is read as it is.
    const std::size_t choice = input.empty() || input.back() == '\n' ? 0 : static_cast<unsigned char>(input.back());
    auto lines = LineReader::fromText("input", std::string(openings.at(choice % openings.size())) + input);
    for (const NumberSet& set : readNumberSets(lines)) {
        summarizeSet(set);
    }
}
