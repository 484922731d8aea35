#include "base/json.h"
#include "files/redaction.h"
#include "files/warnings.h"
#include "machine/top_clocks.h"
#include "samples/format/sample_fields.h"
#include "samples/recording/devices_json.h"
#include "samples/recording/json_values.h"
#include "samples/recording/machine_json.h"
#include "samples/recording/recording.h"
#include "samples/recording/sample_lookahead.h"

namespace turboscope {
namespace {

class RecordingReader {
public:
    RecordingReader(LineReader& lines, const UpdateSink& sink, const RecordSink& others)
        : lines_(lines), sink_(sink), others_(others), warnings_(lines), samples_(lines) {}

    Strings read() {
        lines_.treatZerosAsDamage();
        while (const auto line = lines_.next()) {
            if (auto sample = samples_.take(*line)) {
                if (const SamplePtr usable = checked(std::move(*sample))) {
                    sink_(usable);
                }
            } else if (const auto record = trim(*line).empty() ? std::nullopt : parseRecord(*line)) {
                deliver(*record);
            }
        }
        return warnings_.list();
    }

private:
    std::optional<Json> parseRecord(std::string_view line) {
        try {
            return parseJson(line);
        } catch (const Error& failure) {
            if (Json::accept(line)) {
                throw lines_.error("{}", failure.what()); // Sound JSON, so it is past a limit.
            }
            if (!machine_) {
                throw lines_.error("the recording's header is {}", lines_.lineIsWhole() ? "damaged" : "cut short");
            }
            skip(lines_.lineIsWhole() ? failure.what() : "the last record is cut short");
            return std::nullopt;
        }
    }

    void skip(std::string_view fault) {
        constexpr std::size_t maxDamagedLines = 1000;
        if (++damagedLines_ > maxDamagedLines) {
            throw lines_.error("more than the limit of {} lines are damaged", maxDamagedLines);
        }
        warnings_.aboutLine(fmt::format("{}; it is left out", fault));
    }

    void deliver(const Json& record) {
        std::vector<Update> updates;
        bool ours = false;
        try {
            ours = decode(record, updates);
        } catch (const Error& failure) {
            throw lines_.error("{}", failure.what());
        }
        // Outside the try: what a sink throws, such as a closed pipe, is no fault of this line.
        for (const Update& update : updates) {
            sink_(update);
        }
        if (!ours && textAt(record, "type").empty()) {
            skip("the record has no type");
        } else if (!ours && others_) {
            others_(record);
        }
    }

    /// False for a record of a type that we do not know.
    bool decode(const Json& record, std::vector<Update>& updates) {
        const std::string type = textAt(record, "type");
        const bool header = type == "header" || !machine_;
        if (header) {
            checkHeader(record);
        }
        if (header || type == "fields") {
            fields_ = objectAt(record, "fields");
            samples_.setFields(fields_);
        }
        if (header || type == "machine") {
            machine_ = std::make_shared<const Machine>(machineFromJson(objectAt(record, "machine")));
            updates.emplace_back(machine_);
        }
        if (header ? member(record, "settings").is_object() : type == "settings") {
            Settings settings = settingsFromJson(objectAt(record, "settings"));
            ignoreUnprovenBoostSwitch(*machine_, settings);
            if (textAt(member(record, "settings"), "devices") == unchangedDevices) {
                settings.devices = devices_;
            }
            devices_ = settings.devices;
            updates.emplace_back(std::make_shared<const Settings>(std::move(settings)));
        }
        if (type == "sample") {
            decodeSample(record, updates);
        } else if (type == "event") {
            decodeEvent(record, updates);
        } else {
            return header || type == "fields" || type == "machine" || type == "settings";
        }
        return true;
    }

    static const Json& objectAt(const Json& record, std::string_view key) {
        if (!member(record, key).is_object()) {
            throw Error("the record has no \"{}\"", key);
        }
        return member(record, key);
    }

    static void checkHeader(const Json& header) {
        const double version = numberAt(header, "version");
        if (version >= recordingVersion + 1) {
            const std::string program = nameAt(header, "program");
            throw Error("this recording is of format version {:g}{}, and this Turboscope reads version {}: open it "
                        "with a newer release",
                        version, program.empty() ? "" : ", written by " + printable(program), recordingVersion);
        }
        if (!(version >= 1)) {
            throw Error("the recording's header has no version number");
        }
    }

    /// For a sample that the lookahead did not take: it is past a limit, or holds an integer of more than 64 bits,
    /// which is a floating-point number once it has been written again.
    void decodeSample(const Json& record, std::vector<Update>& updates) {
        if (SamplePtr sample =
                checked(SampleParser(fields_).parse(toLine(record)).value_or(Sample{.timeS = missing}))) {
            updates.emplace_back(std::move(sample));
        }
    }

    /// Null if the sample cannot be used.
    SamplePtr checked(Sample sample) {
        if (!known(sample.timeS)) {
            skip("the sample has no usable time or interval");
            return nullptr;
        }
        if (sample.timeS < lastTimeS_) {
            warnings_.aboutLine("the time goes back from that of the sample before, so one of the two is wrong; charts "
                                "and explain leave out samples until it has caught up");
        }
        lastTimeS_ = sample.timeS;
        const auto foreign = [&](const CpuSample& cpu) {
            return cpu.cpu < 0 ? !machine_->cpus.empty() : machine_->find(cpu.cpu) == nullptr;
        };
        if (std::erase_if(sample.cpus, foreign) > 0) {
            warnings_.aboutLine("the sample has CPUs that the machine lacks; they are left out");
        }
        if (machine_->idleBasis == IdleBasis::Entries) {
            for (CpuSample& cpu : sample.cpus) {
                cpu.statesShareEntries = true;
            }
        }
        return std::make_shared<const Sample>(std::move(sample));
    }

    void decodeEvent(const Json& record, std::vector<Update>& updates) {
        const double timeS = numberAt(record, "time");
        if (!(std::abs(timeS) < largestFigure)) {
            skip("the event has no usable time");
            return;
        }
        const EventKind kind = eventKindNames.find(textAt(record, "kind")).value_or(EventKind::Note);
        // A file may hold a command as it was typed.
        const TextKind textKind = kind == EventKind::Load ? TextKind::Command : TextKind::Prose;
        updates.emplace_back(Event{timeS, kind, redacted(sentenceAt(record, "text"), textKind)});
    }

    LineReader& lines_;
    const UpdateSink& sink_;
    const RecordSink& others_;
    Warnings warnings_;
    DevicesPtr devices_; ///< Of the last settings.
    MachinePtr machine_;
    Json fields_;
    SampleLookahead samples_;
    double lastTimeS_ = missing;
    std::size_t damagedLines_ = 0;
};

} // namespace

bool isRecordingHeader(std::string_view line, bool whole) {
    static const std::string quotedName = fmt::format("\"{}\"", recordingFormatName);
    static const std::string start = "{\"format\":" + quotedName;
    line = trim(line);
    return line.starts_with('{') &&
           ((contains(line, quotedName) && contains(line, "\"format\"")) || (!whole && start.starts_with(line)));
}

bool startsRecording(LineReader& lines) {
    constexpr std::size_t mostBlankLines = 1000; // A stream of them may have no end.
    while (const auto line = lines.next()) {
        if (!trim(*line).empty() || lines.lineNumber() > mostBlankLines) {
            lines.unread();
            return isRecordingHeader(*line, lines.lineIsWhole());
        }
    }
    return false;
}

Strings readRecording(LineReader& lines, const UpdateSink& sink, const RecordSink& others) {
    return RecordingReader(lines, sink, others).read();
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
