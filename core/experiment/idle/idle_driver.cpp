#include "experiment/idle/idle_driver.h"

#include "experiment/idle/idle_file.h"
#include "experiment/results/saved_results.h"

namespace turboscope {
namespace {

/// A saved file takes its name from a plan.
Plan planNamedIdle() {
    return {.name = std::string(idleSearchName)};
}

} // namespace

ResultFile prepareIdleFile(const ResultFile& file, const NoteHandler& onNote) {
    return prepareResultFile(planNamedIdle(), file, onNote);
}

void runAndSave(const Session& session, IdleSearch& search, const ResultFile& file, const IdleEvents& events) {
    const std::shared_ptr<Control> control = session.control();
    if (!control) {
        throw Error("an idle search changes settings, which this session may not");
    }
    // An older file is replaced only once there is a window to put in its place.
    std::optional<IdleSearchWriter> writer;
    IdleEvents saving = events;
    saving.onWindow = [&](const IdleWindow& window, double secondsLeft) {
        if (!writer) {
            writer.emplace(file.path, file.ifExists, search);
            listAmongSaved(file.path, planNamedIdle());
        }
        writer->catchUp(search);
        if (events.onWindow) {
            events.onWindow(window, secondsLeft);
        }
    };
    const auto finish = [&] {
        if (writer) {
            writer->finish(search);
        }
    };
    try {
        runIdleSearch(session.os(), session.samplerOptions(), *control, search, saving);
    } catch (const Error&) {
        if (search.ending != IdleEnding::Unfinished) { // Only putting back has failed, so the answer stands.
            finish();
        }
        throw;
    }
    finish();
}

} // namespace turboscope
