#include "samples/recording/sample_lookahead.h"

#include <thread>

namespace turboscope {
namespace {

/// The reader meets the fault again when it reaches the line, and can then name it.
std::optional<Sample> parseIfSound(SampleParser& parser, std::string_view line) {
    try {
        return parser.parse(line);
    } catch (const std::exception&) {
        return std::nullopt;
    }
}

} // namespace

void SampleLookahead::setFields(const Json& fields) {
    claimed_ = batch_.size();
    workers_.clear();
    batchOutdated_ = true;
    fields_ = fields;
    parsers_.clear();
    parsers_.emplace_back(fields_);
}

std::optional<Sample> SampleLookahead::take(std::string_view line) {
    if (taken_ == batch_.size()) {
        auto sample = parsers_.empty() ? std::nullopt : parseIfSound(parsers_.front(), line);
        if (sample) {
            startBatch();
        }
        return sample;
    }
    Slot& slot = batch_[taken_++];
    if (batchOutdated_) {
        return parseIfSound(parsers_.front(), line);
    }
    while (!slot.parsed && parseNextSlot(parsers_.front())) {
    }
    slot.parsed.wait(false);
    return std::move(slot.sample);
}

void SampleLookahead::startBatch() {
    constexpr std::size_t leastBytesForAThread = std::size_t{128} << 10U;
    constexpr std::size_t mostThreads = 4;
    static const std::size_t threadsOffered = std::min<std::size_t>(std::thread::hardware_concurrency(), mostThreads);
    workers_.clear();
    const std::vector<std::string_view> lines = lines_.linesAhead();
    batch_ = std::vector<Slot>(lines.size());
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        batch_[i].line = lines[i];
        bytes += lines[i].size();
    }
    batchOutdated_ = false;
    claimed_ = taken_ = 0;
    const std::size_t threads = std::min(threadsOffered, bytes / leastBytesForAThread);
    while (parsers_.size() < threads) {
        parsers_.emplace_back(fields_);
    }
    for (std::size_t i = 1; i < threads; ++i) {
        workers_.push_back(std::async([this, i] {
            while (parseNextSlot(parsers_[i])) {
            }
        }));
    }
}

bool SampleLookahead::parseNextSlot(SampleParser& parser) {
    const std::size_t index = claimed_++;
    if (index >= batch_.size()) {
        return false;
    }
    Slot& slot = batch_[index];
    slot.sample = parseIfSound(parser, slot.line);
    slot.parsed = true;
    slot.parsed.notify_one();
    return true;
}

} // namespace turboscope
