#include "experiment/checkup/output/checkup_driver.h"

#include "experiment/checkup/output/checkup_file.h"
#include "experiment/results/saved_results.h"

namespace turboscope {

ResultFile prepareCheckupFile(const ResultFile& file, const NoteHandler& onNote) {
    return prepareResultFile({.name = std::string(checkupName)}, file, onNote);
}

void runAndSave(const Session& session, Checkup& checkup, const ResultFile& file, const CheckupEvents& events) {
    // An older file is replaced only once there is a measurement to put in its place.
    std::optional<CheckupWriter> writer;
    const auto save = [&](Part part) {
        if (!writer && checkup.has(part)) {
            writer.emplace(file.path, file.ifExists, checkup);
            listAmongSaved(file.path, {.name = std::string(checkupName)});
        }
        if (writer) {
            writer->add(checkup, part);
        }
    };
    CheckupEvents saving = events;
    saving.onPart = [&](Part part) {
        save(part);
        if (events.onPart) {
            events.onPart(part);
        }
    };
    runCheckup(session, checkup, saving);
    std::ranges::for_each(allParts, save);
    if (writer) {
        writer->finish(checkup);
    }
}

} // namespace turboscope
