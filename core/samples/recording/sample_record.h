#pragma once

#include "base/json.h"
#include "samples/sample.h"

// A sample as a recording holds it: an array for each CPU and package, whose fields the header names.
namespace turboscope {

/// {"cpu": [names], "package": [names]}, in the order that sampleRecordLine() writes.
Json sampleFieldNames();
/// One line, without the newline.
std::string sampleRecordLine(const Sample& sample);

/// Reads the lines that sampleRecordLine() writes. Nearly all of a recording is such lines, so this uses a faster JSON
/// parser than the rest does. Each thread needs its own.
class SampleParser {
public:
    /// `fields` are the file's own, so that it may have others than we write, or another order.
    explicit SampleParser(const Json& fields = sampleFieldNames());
    SampleParser(SampleParser&& other) noexcept;
    ~SampleParser();

    /// Its CPUs rise by number, each once, and its time is `missing` where the record has no usable one. Nothing for a
    /// line that is damaged or another kind of record. Throws an Error past a limit.
    [[nodiscard]] std::optional<Sample> parse(std::string_view line);

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Reads what wakersToJson() wrote, within bounds. Null if the method or the duration is not understood.
WakersPtr wakersFromJson(const Json& json);

} // namespace turboscope
