#pragma once

#include "samples/format/sample_formats.h"

namespace turboscope {

enum class SampleFormat { Text, JsonLines, Csv };
inline constexpr EnumNames<SampleFormat, 3> sampleFormatNames{{"text", "json", "csv"}};

/// Samples as `watch` and `export` print them.
class SamplePrinter {
public:
    explicit SamplePrinter(SampleFormat format, CpuSelection selection = {})
        : format_(format), selection_(std::move(selection)) {}
    /// Whole lines, with a header where the format has one.
    std::string print(const Machine& machine, const Sample& sample);

private:
    SampleFormat format_;
    CpuSelection selection_;
    CsvPrinter csv_;
    TextPrinter text_;
};

} // namespace turboscope
