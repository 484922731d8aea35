#include "import/benchmarks/number_files.h"
#include "fuzz_target.h"

void turboscope::exercise(const std::string& input) {
    auto lines = LineReader::fromText("input", input);
    readNumberSets(lines);
}
