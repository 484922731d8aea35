#pragma once

#include "import/machines/combine.h"
#include "samples/recording/recording.h"

// The one way in for what is known of a machine: a recording, a capture, or whatever was pasted into a thread.
namespace turboscope {

/// What the user should be told of the reading.
struct MachineFileNotes {
    Strings read; ///< For each file but our own, the kinds that it held and how much was skipped.
    Strings warnings;

    [[nodiscard]] Strings notes() const;
};

/// Tells each file's kinds from its content, and adds the files up to one machine. Samples reach the sink as they are
/// read. Where there are listings of settings, the machine and its settings come once more at the end, with those.
class MachineFileReader {
public:
    explicit MachineFileReader(UpdateSink sink, RecordSink others = {});

    /// Throws an Error that names the file if it is damaged, or holds nothing that is known.
    void read(LineReader& lines);
    MachineFileNotes finish();

    [[nodiscard]] bool hasSamples() const { return !samplesFrom_.empty(); }
    /// The listed nodes; complete after finish().
    [[nodiscard]] std::shared_ptr<TableOs> os() const { return os_; }

private:
    void pass(const Update& update);

    UpdateSink sink_;
    RecordSink others_;
    Listing listing_;
    std::shared_ptr<TableOs> os_ = std::make_shared<TableOs>();
    MachineFileNotes reading_;
    std::string fileName_;
    std::size_t fileNumber_ = 0;
    std::size_t fileOfSamples_ = 0;
    std::string samplesFrom_;
    MachinePtr logged_;
    SettingsPtr loggedSettings_ = std::make_shared<const Settings>();
    bool anyListed_ = false;
    bool sameNumbers_ = true;
    bool recorded_ = false;
};

/// Reads the files into a timeline. "-" is standard input.
MachineFileNotes readMachineFiles(const Strings& paths, Timeline& timeline);

} // namespace turboscope
