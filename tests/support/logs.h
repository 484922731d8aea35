#pragma once

#include "import/open_file.h"
#include "samples/format/sample_printer.h"
#include "samples/recording/machine_json.h"
#include "samples/recording/recording.h"
#include "support/files.h"

namespace turboscope {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// All that a file, or a monitor, has told.
struct Log {
    std::vector<Update> updates;
    Timeline timeline{.history = History(History::fileCapacity)};
    std::vector<Json> others;
    Strings warnings;

    void add(const Update& update) {
        updates.push_back(update);
        timeline.apply(update);
    }
    [[nodiscard]] const Machine& machine() const { return *timeline.machine; }
    [[nodiscard]] std::size_t size() const { return timeline.history.all().size(); }
    [[nodiscard]] const Sample& sample(std::size_t index = 0) const {
        if (index >= size()) {
            throw Error("there is no sample {}", index);
        }
        return *timeline.history.all()[index];
    }
    [[nodiscard]] std::vector<double> firstCpuMhz() const {
        std::vector<double> mhz;
        for (const SamplePtr& each : timeline.history.all()) {
            mhz.push_back(each->cpus.at(0).busyMhz);
        }
        return mhz;
    }
    [[nodiscard]] std::string printed(SampleFormat format = SampleFormat::JsonLines) const {
        SamplePrinter printer(format);
        MachinePtr current;
        std::string text;
        for (const Update& update : updates) {
            if (const auto* newMachine = std::get_if<MachinePtr>(&update)) {
                current = *newMachine;
            } else if (const auto* each = std::get_if<SamplePtr>(&update)) {
                text += printer.print(*current, **each);
            }
        }
        return text;
    }
};

inline Log logOf(const std::string& text) {
    Log log;
    auto lines = LineReader::fromText("log", text);
    const OpenOptions options{.updates = [&](const Update& update) { log.add(update); },
                              .records = [&](const Json& other) { log.others.push_back(other); }};
    log.warnings = openFile(lines, options).warnings;
    return log;
}

inline std::string refusalOf(const std::string& text) {
    return errorOf([&] { logOf(text); });
}

} // namespace turboscope
