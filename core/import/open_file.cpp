#include "import/open_file.h"

#include "import/machines/combine.h"
#include "import/machines/paste_scanner.h"
#include "samples/package_sleep.h"

namespace turboscope {
namespace {

/// Reads recordings, captures and pastes, and adds them up to one machine.
class MachineReader {
public:
    explicit MachineReader(const OpenOptions& options) : options_(options) {}

    void read(LineReader& lines) {
        const bool earlierFileHasSamples = opened_.hasSamples;
        const UpdateSink sink = [&](const Update& update) {
            if (earlierFileHasSamples) {
                throw Error("{} and {} each hold a log: give one at a time", fileOfSamples_, lines.name());
            }
            pass(update, lines);
        };
        PasteScanner scanner(lines, listing_, *opened_.os, sink);
        while (const auto line = lines.next()) {
            // Not only on the first line: through ssh, a login script may have printed something before it.
            if (!scanner.turbostat().foundTable() && isRecordingHeader(*line, lines.lineIsWhole())) {
                lines.unread();
                readRecordingFrom(lines, sink);
                return;
            }
            scanner.take(*line);
        }
        scanner.finish();
        anyListed_ = anyListed_ || scanner.listedAnything();
        sameNumbers_ = sameNumbers_ && !scanner.turbostat().numberedByRow();
        opened_.runEnds = scanner.runEnds();
        if (std::string summary = scanner.summary(); !summary.empty()) {
            opened_.read.push_back(std::move(summary));
        }
        addWarnings(scanner.warnings());
    }

    OpenedFile finish() {
        if (anyListed_ && recorded_) {
            opened_.warnings.emplace_back("the recording has its own settings, so the listed ones are left out");
        } else if (anyListed_) {
            sendListedMachine();
        }
        return std::move(opened_);
    }

private:
    void pass(const Update& update, LineReader& lines) {
        if (const auto* machine = std::get_if<MachinePtr>(&update)) {
            logged_ = *machine;
        } else if (const auto* settings = std::get_if<SettingsPtr>(&update)) {
            loggedSettings_ = *settings;
        } else if (!opened_.hasSamples) {
            opened_.hasSamples = true;
            fileOfSamples_ = lines.name();
            if (options_.tryNumbers == TryNumbers::Last) {
                lines.forgetStart();
            }
        }
        if (const auto* sample = std::get_if<SamplePtr>(&update)) {
            loggedUntilS_ = (*sample)->timeS;
            packageStatesLogged_ = packageStatesLogged_ || packageSleepOf(**sample).counted();
        }
        options_.updates(update);
    }

    void readRecordingFrom(LineReader& lines, const UpdateSink& sink) {
        recorded_ = true;
        lines.forgetStart();
        const auto passRecord = [&](const Json& record) {
            try {
                options_.records(record);
            } catch (const Error& failure) {
                throw lines.error("{}", failure.what());
            }
        };
        addWarnings(readRecording(lines, sink, options_.records ? passRecord : RecordSink()));
    }

    void sendListedMachine() {
        listing_.defineIn(*opened_.os);
        DescribedMachine described = describeListed(*opened_.os, listing_.remarks);
        if (logged_) {
            described =
                combine({*logged_, *loggedSettings_}, described, opened_.hasSamples, sameNumbers_, opened_.warnings);
        }
        described.settings.heldThroughout = true;
        std::vector<SamplePtr> samples;
        if (const ToolEvidence& tools = listing_.remarks.tools; tools.hasSamples() && opened_.hasSamples) {
            opened_.warnings.emplace_back(
                "auto-cpufreq's table is left out, since it is of other seconds than the log");
        } else if (tools.hasSamples()) {
            samples = tools.samplesFor(described.machine);
        }
        if (const IdleFigures* figures = listing_.remarks.sleep.idleFigures()) {
            addPowertopSample(*figures, described.machine, samples);
        }
        options_.updates(std::make_shared<const Machine>(std::move(described.machine)));
        options_.updates(std::make_shared<const Settings>(std::move(described.settings)));
        for (const SamplePtr& sample : samples) {
            opened_.hasSamples = true;
            options_.updates(sample);
        }
    }

    /// Beside another tool's samples, powertop adds only the package's states, and only if those lack them.
    void addPowertopSample(const IdleFigures& figures, Machine& machine, std::vector<SamplePtr>& samples) {
        Sample sample = figures.sample;
        if (machine.identity.vendor == Vendor::Amd && !sample.packages.empty()) {
            throw Error("powertop has Intel's package counters and the rest names AMD, so this is of two machines: "
                        "give one at a time");
        }
        if (!opened_.hasSamples && samples.empty()) {
            describeIn(machine, figures);
        } else if (packageStatesLogged_ || sample.packages.empty()) {
            opened_.warnings.emplace_back(
                "powertop's idle stats are left out, since they are of other seconds than the log");
            return;
        } else {
            opened_.warnings.emplace_back("the package's states are powertop's, and of other seconds than the log");
            sample.cpus.clear();
            sample.timeS += samples.empty() ? loggedUntilS_ : samples.back()->timeS;
        }
        samples.push_back(std::make_shared<const Sample>(std::move(sample)));
    }

    void addWarnings(const Strings& warnings) { append(opened_.warnings, warnings); }

    const OpenOptions& options_;
    OpenedFile opened_;
    Listing listing_;
    std::string fileOfSamples_;
    MachinePtr logged_;
    SettingsPtr loggedSettings_ = std::make_shared<const Settings>();
    double loggedUntilS_ = 0;
    bool packageStatesLogged_ = false;
    bool anyListed_ = false;
    bool sameNumbers_ = true; ///< The log's CPUs have the kernel's numbers.
    bool recorded_ = false;
};

OpenedFile openAsMachine(LineReader& lines, const OpenOptions& options) {
    MachineReader reader(options);
    reader.read(lines);
    return reader.finish();
}

OpenedFile openAsNumbers(LineReader& lines, const OpenOptions& options) {
    return {.numbers = readNumberSets(lines, options.numbers)};
}

using WayToOpen = OpenedFile (*)(LineReader&, const OpenOptions&);

/// If both ways fail, the first one's failure is told. In place of numbers, settings alone are of no use.
OpenedFile openEitherWay(WayToOpen first, WayToOpen second, LineReader& lines, const OpenOptions& options) {
    std::exception_ptr firstFailure;
    std::string reason;
    try {
        return first(lines, options);
    } catch (const Error& failure) {
        if (!lines.rewind()) {
            throw;
        }
        reason = failure.what();
        firstFailure = std::current_exception();
    }
    OpenedFile opened;
    try {
        opened = second(lines, options);
    } catch (const Error&) {
        std::rethrow_exception(firstFailure);
    }
    if (opened.numbers.empty() && !opened.hasSamples) {
        throw Error("{} describes a machine, but has no samples to compare: give it to explain. If it is meant as a "
                    "table of runs, see {}",
                    lines.name(), reason);
    }
    return opened;
}

} // namespace

Strings OpenedFile::notes() const {
    Strings all = read;
    append(all, warnings);
    return all;
}

OpenedFile openFile(LineReader& lines, const OpenOptions& options) {
    if (options.tryNumbers == TryNumbers::Never) {
        return openAsMachine(lines, options);
    }
    lines.keepStart();
    if (options.tryNumbers == TryNumbers::Last || startsRecording(lines)) {
        return openEitherWay(openAsMachine, openAsNumbers, lines, options);
    }
    // A turbostat log is a table of numbers too, and to name a column is to ask for that.
    if (!options.numbers.column.empty()) {
        return openAsNumbers(lines, options);
    }
    return openEitherWay(openAsNumbers, openAsMachine, lines, options);
}

OpenedFile openMachineFiles(const Strings& paths, const UpdateSink& updates, const RecordSink& records) {
    const OpenOptions options{.updates = updates, .records = records};
    MachineReader reader(options);
    for (const std::string& path : paths) {
        LineReader lines = LineReader::open(path);
        reader.read(lines);
    }
    return reader.finish();
}

} // namespace turboscope
