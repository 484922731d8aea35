#pragma once

#include "base/json.h"
#include "import/benchmarks/benchmark_output.h"

// The JSON that benchmark programs export.
namespace turboscope {

/// The text between the braces, and where it stands in its file.
struct JsonInFile {
    std::string fileName;
    std::size_t firstLine = 1;
    std::string text;

    /// "FILE:LINE" for an offset into the text.
    [[nodiscard]] std::string placeOf(std::size_t offset) const;
    /// Throws an Error that names the damaged line.
    [[nodiscard]] Json parse() const;
};

std::vector<NumberSet> readHyperfineJson(const JsonInFile& file, const Json& json);
/// `first` is the line on which the JSON starts.
/// `key` is a figure's name in Google Benchmark's JSON, or a time's in words.
BenchmarkOutput::Measure googleMeasure(const std::string& key, std::string_view timeUnit);
void readGoogleBenchmarkJson(const Json& json, const PastedLine& first, BenchmarkOutput& output);
/// Whether Google Benchmark gives this name to a statistic of other runs.
bool namesAggregate(std::string_view name);

} // namespace turboscope
