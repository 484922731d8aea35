#include "samples/recording/clock_offsets.h"

#include "samples/format/sample_fields.h"

namespace turboscope {

Json clockOffsetsRecord(const ClockOffsets& offsets) {
    Json record{{"type", "clocks"}};
    for (std::size_t i = 0; i < offsets.size(); ++i) {
        record[std::string(systemClockNames.names[i])] = jsonNumber(offsets[i], durationDecimals);
    }
    return record;
}

std::optional<ClockOffsets> clockOffsetsIn(const Json& record) {
    if (textAt(record, "type") != "clocks") {
        return std::nullopt;
    }
    ClockOffsets offsets{};
    for (std::size_t i = 0; i < offsets.size(); ++i) {
        const double seconds = numberAt(record, systemClockNames.names[i]);
        offsets[i] = std::abs(seconds) < largestFigure ? seconds : missing;
    }
    return offsets;
}

} // namespace turboscope
