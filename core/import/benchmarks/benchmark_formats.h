#pragma once

#include "import/benchmarks/benchmark_output.h"

namespace turboscope {

/// Hands the lines to the reader of each program's text.
void readBenchmarkFormats(BenchmarkOutput& output);

/// Whether a long text has a program's results or JSON anywhere. It reads only the lines near a format's marks and at
/// the text's ends, so it takes a small part of the time that reading all would.
bool holdsBenchmarkOutput(std::string_view text, const std::string& column);

} // namespace turboscope
