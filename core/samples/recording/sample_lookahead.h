#pragma once

#include "files/line_reader.h"
#include "samples/recording/sample_record.h"

#include <future>

namespace turboscope {

/// Parses a recording's samples on several threads, ahead of the line that its reader has reached. It looks only at
/// lines that are in memory already, so it never waits for a pipe.
class SampleLookahead {
public:
    explicit SampleLookahead(const LineReader& lines) : lines_(lines) {}

    /// For the lines after the current one.
    void setFields(const Json& fields);
    /// Call it once for each line, in order. Nothing unless the line is a sound sample within the limits.
    std::optional<Sample> take(std::string_view line);

private:
    struct Slot {
        std::string_view line;
        std::optional<Sample> sample;
        std::atomic<bool> parsed = false;
    };

    void startBatch();
    /// False if every line of the batch is parsed, or being parsed.
    bool parseNextSlot(SampleParser& parser);

    const LineReader& lines_;
    Json fields_;
    std::vector<SampleParser> parsers_; ///< The first is for the reader's own thread.
    std::vector<Slot> batch_;
    bool batchOutdated_ = false;
    std::size_t taken_ = 0;
    std::atomic<std::size_t> claimed_ = 0;
    std::vector<std::future<void>> workers_; ///< Last, so that they end before what they use.
};

} // namespace turboscope
