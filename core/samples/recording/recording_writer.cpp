#include "samples/format/sample_fields.h"
#include "samples/recording/devices_json.h"
#include "samples/recording/machine_json.h"
#include "samples/recording/recording.h"
#include "samples/recording/sample_record.h"

namespace turboscope {

Json clockOffsetsRecord(const ClockOffsets& offsets) {
    Json record{{"type", "clocks"}};
    for (std::size_t i = 0; i < offsets.size(); ++i) {
        record[std::string(systemClockNames.names[i])] = jsonNumber(offsets[i], durationDecimals);
    }
    return record;
}

RecordingWriter::RecordingWriter(const std::string& path, IfExists ifExists)
    : file_(path, ifExists), hasHeader_(ifExists == IfExists::Append) {}

void RecordingWriter::write(const Update& update) {
    if (const auto* machine = std::get_if<MachinePtr>(&update)) {
        if (!hasHeader_ && !firstMachine_) {
            firstMachine_ = *machine;
        } else {
            writeRecord(
                {{"type", "machine"}, {"machine", machineToJson(**machine, settings_ ? *settings_ : Settings())}});
        }
    } else if (const auto* settings = std::get_if<SettingsPtr>(&update)) {
        const SettingsPtr last = std::exchange(settings_, *settings);
        if (hasHeader_) {
            Json json = settingsToJson(*settings_);
            if (last && last->devices && last->devices == settings_->devices) {
                json["devices"] = unchangedDevices; // It is longer than all the rest, and seldom changes.
            }
            writeRecord({{"type", "settings"}, {"settings", std::move(json)}});
        }
        writeHeaderIfDue();
    } else if (const auto* sample = std::get_if<SamplePtr>(&update)) {
        writeHeaderIfDue();
        writeClocksIfChanged();
        if (!std::exchange(fieldsNamed_, true)) {
            // The header of a file that we add to may name another release's fields.
            writeRecord({{"type", "fields"}, {"fields", sampleFieldNames()}});
        }
        writeLine(sampleRecordLine(**sample));
    } else {
        const auto& event = std::get<Event>(update);
        writeClocksIfChanged();
        writeRecord({{"type", "event"},
                     {"time", jsonNumber(event.timeS, timeDecimals)},
                     {"kind", eventKindNames.of(event.kind)},
                     {"text", event.text}});
    }
}

void RecordingWriter::writeRecord(const Json& record) {
    writeHeaderIfDue();
    writeLine(toLine(record));
}

void RecordingWriter::writeClocksIfChanged() {
    const auto changed = [&](const ClockOffsets& offsets) {
        static constexpr double toleranceS = 0.001; // Times are kept to the millisecond.
        const auto near = [](double a, double b) { return !(std::abs(a - b) > toleranceS); };
        return !writtenClocks_ || !std::ranges::equal(offsets, *writtenClocks_, near);
    };
    if (!readClocks_ || !changed(readClocks_())) {
        return;
    }
    // Being pre-empted between two clocks looks like a change, but not twice in a row.
    if (const ClockOffsets offsets = readClocks_(); changed(offsets)) {
        writtenClocks_ = offsets;
        writeRecord(clockOffsetsRecord(offsets));
    }
}

void RecordingWriter::writeHeaderIfDue() {
    if (hasHeader_) {
        return;
    }
    if (!firstMachine_) {
        throw Error("a recording must start with a machine");
    }
    writeLine(toLine({{"format", recordingFormatName},
                      {"version", recordingVersion},
                      {"type", "header"},
                      {"program", "Turboscope " TURBOSCOPE_VERSION},
                      {"fields", sampleFieldNames()},
                      {"machine", machineToJson(*firstMachine_, settings_ ? *settings_ : Settings())},
                      {"settings", settings_ ? settingsToJson(*settings_) : Json()}}));
    hasHeader_ = true;
    fieldsNamed_ = true;
}

void RecordingWriter::writeLine(std::string line) {
    // A failed write may have left half a line, so nothing may follow it, even when the disk has room again.
    if (!failure_.empty()) {
        throw Error("{}", failure_);
    }
    try {
        file_.write(line += '\n');
    } catch (const Error& error) {
        failure_ = error.what();
        throw;
    }
}

} // namespace turboscope
