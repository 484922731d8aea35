#include "base/json.h"
#include "cli/commands.h"
#include "command_line.h"
#include "experiment/results/redactor.h"
#include "explain/episode_log.h"
#include "explain/explanation_document.h"
#include "explain/program/program_document.h"
#include "explain/rules/core_room.h"
#include "explain/sleep/explain_sleep.h"
#include "files/redaction.h"
#include "helper/counter_service.h"
#include "import/open_file.h"
#include "os/process/heap.h"
#include "os/process/signals.h"
#include "pinning/pin_checks.h"
#include "sampling/monitor.h"
#include "session/stored_clocks.h"
#include "session/waker_trace.h"

namespace turboscope {
namespace {

/// What is explained, and what its reader should be told of where it is from.
struct Observed {
    Timeline timeline{.history = History(History::fileCapacity)};
    EpisodeLog episodes{EpisodeLog::fileCapacity};
    double ratedMhz = missing;
    OpenedFile reading;
    Strings files;
    std::optional<ProgramId> program; ///< The one that was asked for.
    bool programIsGone = false;       ///< Its id may be another's by now.

    void add(const Arguments& arguments, const Update& update) {
        timeline.apply(arguments.hideTasks ? withoutTasks(update) : update);
        if (std::holds_alternative<MachinePtr>(update)) {
            ratedMhz = arguments.ratedMhz.value_or(rememberedRatedClock(*timeline.machine));
        }
    }
    void note(std::string text) {
        warn({text});
        reading.warnings.push_back(std::move(text));
    }
};

/// The rivals of a program that was asked for are looked at as often as it is. Else only one that keeps the machine
/// busy is, so that an idle machine is left asleep.
ProgramFocus focusFor(const Observed& seen) {
    constexpr double looksPerS = 30;
    const auto program = seen.program ? seen.program : programWorthJudging(seen.timeline, {});
    return program ? ProgramFocus{.pids = {program->pid}, .all = seen.program.has_value(), .looksPerS = looksPerS}
                   : ProgramFocus();
}

/// Samples this machine for a few seconds.
Observed observe(const Session& session, const Arguments& arguments, const WakerOpener& wakers = {}) {
    const double durationS = arguments.durationS.value_or(arguments.pid ? 4 : 2);
    checkDuration(durationS);
    Observed seen;
    if (arguments.pid) {
        seen.program = {*arguments.pid, requireProcess(session.os(), *arguments.pid).start};
    }
    const double intervalS = std::clamp(durationS / 2, shortestIntervalS, arguments.pid ? 0.5 : 1.0);
    Monitor monitor(session.os(), session.samplerOptions(), std::min(intervalS, readerSpacingS), true,
                    [&](const Update& update) { seen.add(arguments, update); });
    monitor.followWakers(wakers, std::min(durationS, 2.0));
    monitor.followPrograms(focusFor(seen));
    // Our own start keeps a core awake, which would be named as a cause, so the sample that holds it is dropped.
    // The next one inherits the rest of its interval, which is therefore short.
    monitor.tick();
    seen.timeline.history = History();
    monitor.setInterval(intervalS);
    std::string end;
    for (long left = std::max(std::lround(durationS / intervalS), 1L); left > 0 && end.empty() && stopSignal() == 0;) {
        session.os().sleep(monitor.secondsUntilStep());
        if (monitor.step()) {
            --left;
            monitor.followPrograms(focusFor(seen));
            end = seen.program ? describeProgramEnd(session.os(), *seen.program) : "";
        }
    }
    if (seen.program && std::ranges::none_of(seen.timeline.history.all(), [&](const SamplePtr& sample) {
            return listedUse(*sample, *seen.program) != nullptr;
        })) {
        throw Error("{} before anything was counted",
                    end.empty() ? "stopped" : fmt::format("process {} ended", seen.program->pid));
    }
    if (!end.empty()) {
        seen.programIsGone = true;
        seen.note(end + "; this is what was seen until then");
    }
    return seen;
}

Observed observeMachine(const Arguments& arguments) {
    if (arguments.idle) {
        return {.timeline = observeIdleMachine(arguments)};
    }
    const Session session(arguments.machine);
    warn(session.startNotes());
    Observed seen = observe(session, arguments);
    if (!arguments.pid && stopSignal() == 0 && wakersWouldTellMore(explainSpan(seen.timeline, {}))) {
        return observe(session, arguments, unobtrusiveWakers(session));
    }
    return seen;
}

/// Of the programs that had the id, the one that ran most.
ProgramId findRecordedProgram(Observed& seen, int pid) {
    std::map<ProgramId, double> runS;
    bool anyPrograms = false;
    for (const SamplePtr& sample : seen.timeline.history.all()) {
        anyPrograms = anyPrograms || sample->programs;
        for (const ProgramUse& use : sample->programs ? sample->programs->programs : std::span<const ProgramUse>()) {
            if (use.id.pid == pid) {
                runS[use.id] += use.all.runS;
            }
        }
    }
    if (runS.empty()) {
        throw programsAbsent(seen.files.front(), anyPrograms ? std::optional(pid) : std::nullopt);
    }
    if (runS.size() > 1) {
        seen.note(fmt::format("{} programs had the id {}, one after the other; this is the one that ran most",
                              runS.size(), pid));
    }
    return std::ranges::max_element(runS, {}, &decltype(runS)::value_type::second)->first;
}

Observed readFiles(const Arguments& arguments, const Strings& files) {
    expectLargeHeap();
    Observed seen{.files = files, .programIsGone = true};
    const auto follow = [&](const Update& update) {
        seen.add(arguments, update);
        if (!arguments.pid && !arguments.idle) {
            seen.episodes.follow(seen.timeline, seen.ratedMhz);
        }
    };
    seen.reading = openMachineFiles(files, follow, refuseCheckup);
    warn(seen.reading.notes());
    if (arguments.pid) {
        seen.program = findRecordedProgram(seen, *arguments.pid);
    }
    return seen;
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

/// `more` has the keys that are added to the explanation's JSON.
std::string formatExplanation(const std::string& format, const Observed& seen, const Explanation& explanation,
                              Document document, const Json& more = Json::object()) {
    const Machine& machine = *seen.timeline.machine;
    if (format == "json") {
        Json json = explanationJson(machine, explanation, redactedNotes(seen.reading.read),
                                    redactedNotes(seen.reading.warnings));
        json.update(more);
        return toLine(json) + '\n';
    }
    if (format == "csv") {
        return toCsv(findingsTable(machine, explanation));
    }
    if (format != "markdown") {
        return toText(document, 80);
    }
    // A reply is posted without what went to standard error.
    for (const std::string& note : seen.reading.notes()) {
        document.sections.push_back(
            {.paragraphs = {"Note: " + redacted(withoutFileName(note, seen.files), TextKind::Prose)}});
    }
    return toMarkdown(document);
}

bool isPast(const Observed& seen) {
    return seen.programIsGone || seen.timeline.history.extent().lengthS() > programsPresentS;
}

std::string answerForProgram(const std::string& format, const Observed& seen, ProgramId id) {
    auto program = explainProgram(seen.timeline, {}, id, seen.ratedMhz, isPast(seen));
    if (!program) {
        throw Error("process {} was not seen", id.pid);
    }
    for (Finding& finding : program->explanation.findings) {
        if (seen.programIsGone && finding.command == program->pinCommand()) {
            finding.command.clear();
        }
    }
    const Machine& machine = *seen.timeline.machine;
    return formatExplanation(format, seen, program->explanation, programDocument(machine, *program),
                             {{"program", programJson(machine, *program)}});
}

void tellOfBusiestProgram(const Observed& seen, const Explanation& ofMachine, ProgramId id, Document& document) {
    constexpr std::size_t mostJudgedSamples = 600; // Judging a program takes several times as long as all the rest.
    const auto samples = seen.timeline.history.all();
    // Live, it came into focus only after the first sample.
    const TimeSpan focused = seen.files.empty() && samples.size() > 1 ? TimeSpan{samples.front()->timeS} : TimeSpan();
    if (const auto program = samples.size() <= mostJudgedSamples
                                 ? explainProgram(seen.timeline, focused, id, seen.ratedMhz, isPast(seen))
                                 : std::nullopt) {
        addProgramsVerdict(ofMachine, *program, document);
    }
    const auto last = std::find_if(samples.rbegin(), samples.rend(),
                                   [&](const SamplePtr& sample) { return listedUse(*sample, id) != nullptr; });
    pointToProgram(*listedUse(**last, id), seen.files.empty() ? "" : " FILE", document);
}

std::string answerForMachine(const std::string& format, const Observed& seen) {
    Explanation explanation = explainSpan(seen.timeline, {}, seen.ratedMhz, &seen.episodes);
    // People remember when they opened the lid, and not how long after the start of a recording.
    explanation.timeOfDay =
        std::ranges::any_of(explanation.episodes, [](const Episode& episode) { return episode.onset.has_value(); });
    Document document = explanationDocument(*seen.timeline.machine, explanation);
    if (const auto id = programWorthJudging(seen.timeline, {})) {
        tellOfBusiestProgram(seen, explanation, *id, document);
    }
    return formatExplanation(format, seen, explanation, std::move(document));
}

} // namespace

int explainCommand(const Arguments& arguments) {
    if (arguments.ratedMhz) {
        checkRatedClock(*arguments.ratedMhz);
    }
    const MachineChoice& choice = arguments.machine;
    if (!arguments.operands.empty() && (!choice.captures.empty() || !choice.demo.empty())) {
        throw UsageError("a recording names its own machine: leave out --machine and --demo");
    }
    const Strings& files = arguments.operands.empty() ? choice.captures : arguments.operands;
    const Observed seen =
        !files.empty() && choice.demo.empty() ? readFiles(arguments, files) : observeMachine(arguments);
    if (arguments.ratedMhz) {
        checkRatedClock(*seen.timeline.machine, *arguments.ratedMhz);
    }
    if (arguments.idle) {
        const Explanation explanation = explainSleep(seen.timeline, {});
        print(formatExplanation(arguments.format, seen, explanation,
                                explanationDocument(*seen.timeline.machine, explanation)));
    } else {
        print(seen.program ? answerForProgram(arguments.format, seen, *seen.program)
                           : answerForMachine(arguments.format, seen));
    }
    return 0;
}

} // namespace turboscope
