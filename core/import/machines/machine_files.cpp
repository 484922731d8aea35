#include "import/machines/machine_files.h"

#include "import/machines/paste_scanner.h"

namespace turboscope {

Strings MachineFileNotes::notes() const {
    Strings all = read;
    all.insert(all.end(), warnings.begin(), warnings.end());
    return all;
}

MachineFileReader::MachineFileReader(UpdateSink sink, RecordSink others)
    : sink_(std::move(sink)), others_(std::move(others)) {}

void MachineFileReader::pass(const Update& update) {
    if (hasSamples() && fileOfSamples_ != fileNumber_) {
        throw Error("{} and {} each hold a log: give one at a time", samplesFrom_, fileName_);
    }
    if (const auto* machine = std::get_if<MachinePtr>(&update)) {
        logged_ = *machine;
    } else if (const auto* settings = std::get_if<SettingsPtr>(&update)) {
        loggedSettings_ = *settings;
    } else if (!hasSamples()) {
        samplesFrom_ = fileName_;
        fileOfSamples_ = fileNumber_;
    }
    sink_(update);
}

void MachineFileReader::read(LineReader& lines) {
    fileName_ = lines.name();
    ++fileNumber_;
    const UpdateSink sink = [this](const Update& update) { pass(update); };
    const auto warn = [&](const Strings& warnings) {
        reading_.warnings.insert(reading_.warnings.end(), warnings.begin(), warnings.end());
    };
    PasteScanner scanner(lines, listing_, *os_, sink);
    while (const auto line = lines.next()) {
        // Not only on the first line: through ssh, a login script may have printed something before it.
        if (!scanner.turbostat().foundTable() && isRecordingHeader(*line, lines.lineIsWhole())) {
            lines.unread();
            recorded_ = true;
            warn(readRecording(lines, sink, others_));
            return;
        }
        scanner.take(*line);
    }
    scanner.finish();
    anyListed_ = anyListed_ || scanner.listedAnything();
    sameNumbers_ = sameNumbers_ && !scanner.turbostat().numberedByRow();
    if (std::string summary = scanner.summary(); !summary.empty()) {
        reading_.read.push_back(std::move(summary));
    }
    warn(scanner.warnings());
}

MachineFileNotes MachineFileReader::finish() {
    if (anyListed_ && recorded_) {
        reading_.warnings.emplace_back("the recording has its own settings, so the listed ones are left out");
    } else if (anyListed_) {
        listing_.defineIn(*os_);
        DescribedMachine described = describeListed(*os_, listing_.remarks);
        if (logged_) {
            described = combine({*logged_, *loggedSettings_}, described, hasSamples(), sameNumbers_, reading_.warnings);
        }
        described.settings.heldThroughout = true;
        sink_(std::make_shared<const Machine>(std::move(described.machine)));
        sink_(std::make_shared<const Settings>(std::move(described.settings)));
    }
    return reading_;
}

MachineFileNotes readMachineFiles(const Strings& paths, Timeline& timeline) {
    MachineFileReader reader([&](const Update& update) { timeline.apply(update); });
    for (const std::string& path : paths) {
        LineReader lines = LineReader::open(path);
        reader.read(lines);
    }
    return reader.finish();
}

} // namespace turboscope
