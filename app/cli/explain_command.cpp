#include "base/json_text.h"
#include "base/quantities.h"
#include "cli/commands.h"
#include "command_line.h"
#include "explain/explain.h"
#include "explain/waker_naming.h"
#include "files/redaction.h"
#include "import/open_file.h"
#include "machine/summary.h"
#include "os/process/signals.h"
#include "sampling/monitor.h"
#include "session/rated_clock.h"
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

/// So that a few seconds of a long recording do not pass for all of it.
Strings whatWasJudged(TimeSpan all, const Sample& judged) {
    constexpr double longS = 60;
    if (all.lengthS() < std::max(longS, 2 * judged.durationS)) {
        return {};
    }
    return {fmt::format(
        "the samples span {}, and this judges only {} of them, {} from the start; the window judges any "
        "span that you mark",
        formatDuration(all.lengthS()), formatDuration(judged.durationS), formatDuration(judged.timeS - all.fromS))};
}

Strings redactedNotes(Strings notes) {
    for (std::string& note : notes) {
        note = redacted(note, TextKind::Prose);
    }
    return notes;
}

Json explanationJson(const Machine& machine, const Explanation& explanation, const OpenedFile& reading) {
    Json findings = Json::array();
    for (const Finding& finding : explanation.findings) {
        findings.push_back({{"cause", finding.cause},
                            {"evidence", finding.evidence},
                            {"remedy", finding.remedy.text()},
                            {"cost_mhz", jsonNumber(finding.costMhz, 0)},
                            {"try", jsonText(finding.knob.empty() ? "" : finding.knob + '=' + finding.value)},
                            {"experiment", jsonText(finding.preset)},
                            {"likely", finding.likely},
                            {"command", jsonText(finding.command)}});
    }
    Json checks = Json::array();
    for (const Check& check : explanation.checks) {
        checks.push_back(
            {{"cause", check.cause}, {"state", checkStateNames.of(check.state)}, {"evidence", check.evidence.text()}});
    }
    const Top& top = explanation.top;
    return {{"findings", findings},
            {"standing", explanation.summary},
            {"headroom", jsonText(explanation.headroom)},
            {"ruled_out", explanation.subjects(CheckState::RuledOut)},
            {"unseen", jsonText(explanation.unseen)},
            {"simulated", machine.simulated()},
            {"checks", checks},
            {"read", redactedNotes(reading.read)},
            {"warnings", redactedNotes(reading.warnings)},
            {"top", {{"mhz", jsonNumber(top.mhz, 0)}, {"source", jsonText(top.origin)}, {"estimate", top.estimate}}}};
}

Table findingsTable(const Machine& machine, const Explanation& explanation) {
    Table table{{"cause", "evidence", "remedy", "cost_mhz", "machine", "likely"}, {}};
    for (const Finding& finding : explanation.findings) {
        table.rows.push_back({std::string(finding.cause), finding.evidence, finding.remedy.text(),
                              formatFixed(finding.costMhz, 0, ""), machineTitle(machine), finding.likely ? "1" : "0"});
    }
    return table;
}

std::vector<Prose> commandsToTry(const Explanation& explanation) {
    std::vector<Prose> lines;
    std::set<std::string> presets{""};
    for (const Finding& finding : explanation.findings) {
        if (!finding.knob.empty()) {
            lines.emplace_back("Try it:     ", fmt::format("turboscope-cli with {}={} -- COMMAND", finding.knob,
                                                           printable(shellQuote(finding.value))));
        }
        if (!finding.command.empty()) {
            lines.emplace_back("Try it:     ", finding.command);
        }
        if (presets.insert(finding.preset).second) {
            lines.emplace_back("Measure it: ", "turboscope-cli experiment " + finding.preset);
        }
    }
    return lines;
}

std::string explanationText(const Machine& machine, const Explanation& explanation) {
    constexpr std::size_t width = 80;
    std::string text = printable(machineTitle(machine)) + '\n';
    for (const Prose& paragraph : explanation.paragraphs()) {
        text += '\n' + wrapText(paragraph.text(), width);
    }
    for (const auto& [state, heading] :
         {std::pair(CheckState::RuledOut, "Ruled out"), {CheckState::NotChecked, "Not checked"}}) {
        const auto checks = explanation.evidenceFor(state);
        text += checks.empty() ? "" : fmt::format("\n{}:\n", heading);
        for (const auto& [subjects, evidence] : checks) {
            text += wrapText(fmt::format("- {}: {}", subjects, evidence.text()), width, 2);
        }
    }
    const auto commands = commandsToTry(explanation);
    text += commands.empty() ? "" : "\n";
    for (const Prose& line : commands) {
        text += line.text() + '\n';
    }
    return text;
}

std::string markdownStep(const Prose& prose) {
    const std::string code = prose.command.empty() ? "" : '`' + printable(prose.command) + '`';
    return escapeMarkdown(prose.before) + code + escapeMarkdown(prose.after);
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

/// A reply to post under the evidence.
std::string explanationMarkdown(const Machine& machine, const Explanation& explanation, const OpenedFile& reading,
                                const Strings& files) {
    std::string text = fmt::format("**{}**\n", escapeMarkdown(machineTitle(machine)));
    for (const Prose& paragraph : explanation.paragraphs()) {
        text += fmt::format("\n{}\n", markdownStep(paragraph));
    }
    for (const auto& [state, heading] :
         {std::pair(CheckState::RuledOut, "Ruled out"), {CheckState::NotChecked, "Not checked"}}) {
        const auto checks = explanation.evidenceFor(state);
        text += checks.empty() ? "" : fmt::format("\n**{}**\n\n", heading);
        for (const auto& [subjects, evidence] : checks) {
            text += fmt::format("- {}: {}\n", subjects, markdownStep(evidence));
        }
    }
    if (const auto commands = commandsToTry(explanation); !commands.empty()) {
        text += "\n**Next**\n\n";
        for (const Prose& line : commands) {
            text += fmt::format("- {}\n", markdownStep(line));
        }
    }
    for (const std::string& note : reading.notes()) {
        text += fmt::format("\nNote: {}\n", escapeMarkdown(redacted(withoutFileName(note, files), TextKind::Prose)));
    }
    return text;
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
    const Strings& files = arguments.operands.empty() ? choice.captures : arguments.operands;
    if (!files.empty() && choice.demo.empty()) {
        reading = openMachineFiles(files, [&](const Update& update) { timeline.apply(update); });
        warn(reading.notes());
    } else {
        const Session session(choice);
        warn(session.startNotes());
        timeline = observe(session, arguments);
        if (stopSignal() == 0 && wakersWouldTellMore(explainSpan(timeline, {}))) {
            timeline = observe(session, arguments, unobtrusiveWakers(session));
        }
    }
    const Machine& machine = *timeline.machine;
    if (arguments.ratedMhz) {
        checkRatedClock(machine, *arguments.ratedMhz);
    }
    const Explanation explanation =
        explainSpan(timeline, {}, arguments.ratedMhz.value_or(rememberedRatedClock(machine)));
    warn(whatWasJudged(timeline.history.extent(), explanation.judged));
    print(arguments.format == "json"       ? toLine(explanationJson(machine, explanation, reading)) + '\n'
          : arguments.format == "markdown" ? explanationMarkdown(machine, explanation, reading, files)
          : arguments.format == "csv"      ? toCsv(findingsTable(machine, explanation))
                                           : explanationText(machine, explanation));
    return 0;
}

} // namespace turboscope
