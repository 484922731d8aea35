#pragma once

#include "experiment/checkup/checkup.h"
#include "samples/recording/recording.h"

// A saved check-up is a recording with a "checkup" record, a "checkup-part" record for each part, written as it ends,
// and a "checkup-ending" record.
namespace turboscope {

/// In the names of files.
inline constexpr std::string_view checkupName = "checkup";
/// In lists, and as a mark in time.
inline constexpr std::string_view checkupTitle = "Check-up";

class CheckupWriter {
public:
    CheckupWriter(const std::string& path, IfExists ifExists, const Checkup& checkup);
    /// Writes the part's measurement or obstacle, unless the file has it.
    void add(const Checkup& checkup, Part part);
    void finish(const Checkup& checkup);

private:
    RecordingWriter writer_;
    std::set<Part> written_;
};

/// Gathers a check-up from a recording as it is read. What it gives holds to all that checkup.h promises.
class CheckupReader {
public:
    void read(const Update& update);
    /// Throws an Error for a damaged record.
    void read(const Json& record);
    /// Nothing for a recording without one. `damage` tells of the lines that were left out: an Error is thrown if a
    /// part is lost from the middle, since the verdict on the rest would pass for that on the whole.
    [[nodiscard]] std::optional<Checkup> checkup(const Strings& damage = {}) const;

private:
    void readStart(const Json& record);
    void readPart(Part part, const Json& record);

    Checkup checkup_{.machine = std::make_shared<Machine>(), .settings = std::make_shared<Settings>()};
    bool started_ = false;
};

/// For the readers of samples: throws an Error that says what to use, if the record begins a check-up.
void refuseCheckup(const Json& record);

} // namespace turboscope
