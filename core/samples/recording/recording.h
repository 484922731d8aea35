#pragma once

#include "base/enum_names.h"
#include "base/json.h"
#include "files/line_reader.h"
#include "files/output_file.h"
#include "samples/timeline.h"

#include <string_view>

namespace turboscope {

inline constexpr std::string_view recordingFormatName = "tscope";
/// Rises only for a change that an older reader would misread: it skips new records, keys and fields.
inline constexpr int recordingVersion = 1;

/// The clocks by which other programs stamp their traces.
enum class SystemClock { Boottime, Monotonic, Realtime };
inline constexpr EnumNames<SystemClock, 3> systemClockNames{{"boottime", "monotonic", "realtime"}};

/// For each SystemClock, the seconds to add to a recording's time to get that clock's; `missing` where unknown.
using ClockOffsets = std::array<double, systemClockNames.names.size()>;

Json clockOffsetsRecord(const ClockOffsets& offsets);
/// Nothing for a record of another type.
std::optional<ClockOffsets> clockOffsetsIn(const Json& record);

/// Writes a .tscope file, each record at once. Every write throws an Error if it fails, as on a full disk.
class RecordingWriter {
public:
    /// With IfExists::Append it adds to a recording that has its header already.
    RecordingWriter(const std::string& path, IfExists ifExists);

    /// A machine must come first. The header is written with the settings that follow it.
    void write(const Update& update);
    /// A record of another layer's own, such as an experiment's run. It has a "type".
    void writeRecord(const Json& record);
    /// Asks `read` before each sample or event from now on, and writes the offsets whenever they have changed.
    void followClocks(std::function<ClockOffsets()> read) {
        readClocks_ = std::move(read);
        writtenClocks_.reset();
    }

private:
    void writeHeaderIfDue();
    void writeClocksIfChanged();
    void writeLine(std::string line);

    OutputFile file_;
    bool hasHeader_;
    bool fieldsNamed_ = false;
    MachinePtr firstMachine_;
    SettingsPtr settings_;
    std::string failure_;
    std::function<ClockOffsets()> readClocks_;
    std::optional<ClockOffsets> writtenClocks_;
};

using RecordSink = std::function<void(const Json&)>;

/// `whole` is false for a last line that lacks its ending, and so may have been cut.
bool isRecordingHeader(std::string_view line, bool whole);
/// Whether the next line starts a recording. Leaves that line unread.
bool startsRecording(LineReader& lines);

/// Streams the recording that starts at the next line to `sink`, and the records that only other layers know to
/// `others`. Returns warnings for the user. Throws an Error that names file and line.
Strings readRecording(LineReader& lines, const UpdateSink& sink, const RecordSink& others = {});

} // namespace turboscope
