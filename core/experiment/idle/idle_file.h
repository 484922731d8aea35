#pragma once

#include "experiment/idle/idle_search.h"
#include "samples/recording/recording.h"

// A saved idle search is a recording with an "idle-search" record, an "idle-window" record for each window, written as
// it ends, an "idle-note" record for each note, and an "idle-ending" record.
namespace turboscope {

class IdleSearchWriter {
public:
    IdleSearchWriter(const std::string& path, IfExists ifExists, const IdleSearch& search);
    /// Writes the windows and notes that the file lacks.
    void catchUp(const IdleSearch& search);
    void finish(const IdleSearch& search);

private:
    RecordingWriter writer_;
    std::size_t windowsWritten_ = 0;
    std::size_t notesWritten_ = 0;
};

/// Gathers an idle search from a recording as it is read.
class IdleSearchReader {
public:
    void read(const Update& update);
    /// Throws an Error for a damaged record.
    void read(const Json& record);
    /// Nothing for a recording without one.
    [[nodiscard]] std::optional<IdleSearch> search() const { return planned_ ? std::optional(search_) : std::nullopt; }

private:
    IdleSearch search_{.machine = std::make_shared<Machine>(), .settings = std::make_shared<Settings>()};
    bool planned_ = false;
};

// As they are stored and printed.
Json idleCandidateToJson(const IdleCandidate& candidate);
Json idleWindowToJson(const IdleSearch& search, const IdleWindow& window);

} // namespace turboscope
