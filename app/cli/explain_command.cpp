#include "base/json.h"
#include "cli/commands.h"
#include "command_line.h"
#include "explain/episode_log.h"
#include "explain/explanation_document.h"
#include "files/redaction.h"
#include "import/open_file.h"
#include "os/process/heap.h"
#include "os/process/signals.h"
#include "sampling/monitor.h"
#include "session/stored_clocks.h"
#include "session/waker_trace.h"

namespace turboscope {
namespace {

/// Samples this machine for a few seconds.
Timeline observe(const Session& session, const Arguments& arguments, const WakerOpener& wakers = {}) {
    Timeline timeline;
    const double durationS = arguments.durationS.value_or(2);
    checkDuration(durationS);
    const double intervalS = std::clamp(durationS / 2, shortestIntervalS, 1.0);
    Monitor monitor(session.os(), session.samplerOptions(), intervalS, true,
                    [&](const Update& update) { timeline.apply(update); });
    monitor.followWakers(wakers, std::min(durationS, 2.0));
    // Our own start keeps a core awake, which would be named as a cause, so the sample that holds it is dropped.
    monitor.tick();
    timeline.history = History();
    for (long left = std::max(std::lround(durationS / intervalS), 1L); left > 0 && stopSignal() == 0; --left) {
        session.os().sleep(monitor.secondsUntilDue());
        monitor.tick();
    }
    return timeline;
}

Strings redactedNotes(Strings notes) {
    for (std::string& note : notes) {
        note = redacted(note, TextKind::Prose);
    }
    return notes;
}

/// The thread's readers do not have the file, and its path may be private.
std::string withoutFileName(const std::string& note, const Strings& files) {
    for (std::size_t i = 0; i < files.size(); ++i) {
        if (note.starts_with(files[i] + ':')) {
            const std::string rest = note.substr(files[i].size() + 1);
            const std::string paste = files.size() > 1 ? fmt::format("paste {}", i + 1) : "the paste";
            return fmt::format("{}{}{}", paste, rest.starts_with(' ') ? ":" : ", line ", rest);
        }
    }
    return note;
}

std::string formatExplanation(const std::string& format, const Machine& machine, const Explanation& explanation,
                              const OpenedFile& reading, const Strings& files) {
    if (format == "json") {
        return toLine(explanationJson(machine, explanation, redactedNotes(reading.read),
                                      redactedNotes(reading.warnings))) +
               '\n';
    }
    if (format == "csv") {
        return toCsv(findingsTable(machine, explanation));
    }
    Document document = explanationDocument(machine, explanation);
    if (format != "markdown") {
        return toText(document, 80);
    }
    // A reply is posted without what went to standard error.
    for (const std::string& note : reading.notes()) {
        document.sections.push_back(
            {.paragraphs = {"Note: " + redacted(withoutFileName(note, files), TextKind::Prose)}});
    }
    return toMarkdown(document);
}

} // namespace

int explainCommand(const Arguments& arguments) {
    if (arguments.ratedMhz) {
        checkRatedClock(*arguments.ratedMhz);
    }
    Timeline timeline{.history = History(History::fileCapacity)};
    const MachineChoice& choice = arguments.machine;
    if (!arguments.operands.empty() && (!choice.captures.empty() || !choice.demo.empty())) {
        throw UsageError("a recording names its own machine: leave out --machine and --demo");
    }
    OpenedFile reading;
    EpisodeLog episodes(EpisodeLog::fileCapacity);
    double ratedMhz = missing;
    const auto lookUpRating = [&] { ratedMhz = arguments.ratedMhz.value_or(rememberedRatedClock(*timeline.machine)); };
    const Strings& files = arguments.operands.empty() ? choice.captures : arguments.operands;
    if (!files.empty() && choice.demo.empty()) {
        expectLargeHeap();
        reading = openMachineFiles(files, [&](const Update& update) {
            timeline.apply(update);
            if (std::holds_alternative<MachinePtr>(update)) {
                lookUpRating();
            }
            episodes.follow(timeline, ratedMhz);
        });
        warn(reading.notes());
    } else {
        const Session session(choice);
        warn(session.startNotes());
        timeline = observe(session, arguments);
        if (stopSignal() == 0 && wakersWouldTellMore(explainSpan(timeline, {}))) {
            timeline = observe(session, arguments, unobtrusiveWakers(session));
        }
        lookUpRating();
    }
    const Machine& machine = *timeline.machine;
    if (arguments.ratedMhz) {
        checkRatedClock(machine, *arguments.ratedMhz);
    }
    const Explanation explanation = explainSpan(timeline, {}, ratedMhz, &episodes);
    print(formatExplanation(arguments.format, machine, explanation, reading, files));
    return 0;
}

} // namespace turboscope
