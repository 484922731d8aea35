#include "experiment/idle/idle_text.h"

#include "base/quantities.h"
#include "experiment/idle/idle_answer.h"
#include "experiment/idle/idle_file.h"
#include "experiment/results/repeat_command.h"
#include "experiment/results/saved_results.h"
#include "knobs/persist/persist.h"
#include "machine/summary.h"

namespace turboscope {
namespace {

constexpr const char* forAnHour = "-- sleep 3600";

Strings commandFor(const IdleSearch& search, const std::string& subcommand, const std::vector<Change>& changes,
                   const std::string& end) {
    Strings words{"turboscope-cli " + subcommand};
    append(words, mapped(changes, [](const Change& change) { return argumentWord(spellChange(change)); }));
    if (!search.demo.empty()) {
        words.push_back("--demo " + shellQuote(search.demo));
    }
    words.push_back(end);
    return words;
}

Section triedChangesTable(const IdleOutcome& outcome) {
    constexpr EnumNames<CandidateVerdict, 6> remarks{{"", "left out", "undecided", "no gain", "unproven", "needed"}};
    std::multimap<CandidateVerdict, Strings, std::greater<>> rows;
    for (std::size_t i = 0; i < outcome.search.candidates.size(); ++i) {
        const IdleCandidate& candidate = outcome.search.candidates[i];
        if (const CandidateVerdict verdict = outcome.verdictOn(i); verdict != CandidateVerdict::NotTried) {
            rows.emplace(verdict, Strings{capitalized(candidate.title), printable(candidate.change.knob),
                                          std::string(remarks.of(verdict))});
        }
    }
    return {.table = {{"Change", "Knob", "Outcome"}, valuesOf(rows), 3}, .wrapsCells = true};
}

/// Changes that share their risk and advice share a point.
std::vector<ListItem> untriedPoints(const IdleOutcome& outcome, const DocumentOptions& options) {
    std::vector<std::pair<Prose, Strings>> groups;
    for (std::size_t i = 0; i < outcome.search.candidates.size(); ++i) {
        const IdleCandidate& candidate = outcome.search.candidates[i];
        if (outcome.verdictOn(i) != CandidateVerdict::NotTried) {
            continue;
        }
        Prose prose(printable(trim(candidate.risk + ' ' + candidate.advice)));
        if (candidate.trial == TrialClass::Ask && !candidate.allowed) {
            prose = {printable(candidate.risk) + (options.forPage ? " To try it, tick it or add " : " To try it, add "),
                     "--allow " + shellQuote(candidate.change.knob)};
        } else if (candidate.trial != TrialClass::PrintOnly) {
            prose = {printable(candidate.risk) + (candidate.risk.empty() ? "" : " ") + "To try it by hand, run ",
                     join(commandFor(outcome.search, "with", {candidate.change}, forAnHour), " ")};
        }
        if (auto* same = findBy(groups, &std::pair<Prose, Strings>::first, prose)) {
            same->second.push_back(candidate.title);
        } else {
            groups.emplace_back(prose, Strings{candidate.title});
        }
    }
    return mapped(groups, [](const auto& group) {
        const std::string titles = capitalized(joinWithAnd(group.second));
        return group.first.text().empty() ? ListItem{"", titles + '.'} : ListItem{titles, group.first};
    });
}

/// The commands that keep the proven changes, and then the one that tries them.
std::vector<Strings> commandsToUseWinner(const IdleOutcome& outcome) {
    const IdleSearch& search = outcome.search;
    const std::vector<Change> changes = outcome.winningChanges();
    std::vector<Change> ofDevices;
    std::vector<Change> ofCores;
    for (const Change& change : changes) {
        (change.knob == "idle-limit" ? ofCores : ofDevices).push_back(change);
    }
    std::vector<Strings> commands;
    if (!ofDevices.empty()) {
        commands.push_back(commandFor(search, "keep", ofDevices, "--as udev"));
    }
    if (!ofCores.empty()) {
        const KeepFormat format = keepFormatsOf(search.machine->platform).front();
        commands.push_back(commandFor(search, "keep", ofCores, fmt::format("--as {}", keepFormatNames.of(format))));
    }
    if (!changes.empty()) {
        commands.push_back(commandFor(search, "with", changes, forAnHour));
    }
    return commands;
}

Section idleMethodSection(const IdleOutcome& outcome, const DocumentOptions& options) {
    const IdleSearch& search = outcome.search;
    if (search.windows.empty()) {
        return {};
    }
    Strings place{machineTitle(*search.machine), search.machine->kernel, localTimeText(search.startedS).substr(0, 10)};
    std::erase(place, "");
    const std::string text = fmt::format(
        "{}. In all, {} of {:g} s took {}{}, with seed {}.{}", join(place, ", "),
        countOf(search.windows.size(), "window"), search.request.windowS, formatDuration(std::round(search.spentS())),
        search.machine->simulated() ? " of simulated time" : "", search.request.seed.value_or(0),
        search.ending == IdleEnding::Confirmed ? " The gain is taken from the confirming rounds alone, by Welch's test."
                                               : "");
    return methodSection({text, {}}, options);
}

Json effectToJson(const IdleEffect& effect) {
    if (!known(effect.difference.margin)) {
        return {};
    }
    return {{"before", jsonNumber(effect.before, 3)},
            {"after", jsonNumber(effect.after, 3)},
            {"difference", jsonNumber(effect.difference.difference, 3)},
            {"margin", jsonNumber(effect.difference.margin, 3)},
            {"percent", jsonNumber(effect.difference.percent, 3)},
            {"percent_margin", jsonNumber(effect.difference.percentMargin, 3)},
            {"significant", effect.difference.significant}};
}

Json confirmationToJson(const IdleOutcome& outcome) {
    const IdleSearch& search = outcome.search;
    const bool confirmed = search.ending == IdleEnding::Confirmed;
    Json settings;
    for (const std::size_t index : confirmed ? search.kept : CandidateSet()) {
        settings[search.candidates[index].change.knob] = search.candidates[index].change.value;
    }
    const auto stateOf = [](const PackageSleep& sleep) {
        return sleep.counted() ? Json(fmt::format("PC{}", sleep.deepest)) : Json();
    };
    return {{"significant", outcome.hasWinner()},
            {"settings", settings},
            {"runs", confirmed ? idleConfirmingRounds : 0},
            {"watts", effectToJson(outcome.watts)},
            {"battery_watts", effectToJson(outcome.batteryWatts)},
            {"deep_state", known(outcome.deepPct.after) ? Json(nameOfPackageState(search.depth)) : Json()},
            {"deep_pct", effectToJson(outcome.deepPct)},
            {"deepest_before", stateOf(outcome.before)},
            {"deepest_after", stateOf(outcome.after)}};
}

} // namespace

std::string_view describeStage(IdleStage stage) {
    constexpr EnumNames<IdleStage, 4> texts{{"at the start", "with all changes", "taking back", "confirming"}};
    return texts.of(stage);
}

std::string describeWindow(const IdleWindow& window) {
    const PackageSleep sleep = sleepOf(window.package);
    Strings figures;
    if (sleep.counted()) {
        figures.push_back(nameOfPackageState(sleep.deepest) +
                          (sleep.deepest > 0 ? fmt::format(" {:.0f}%", sleep.deepestPct) : ""));
    }
    if (known(window.package.watts)) {
        figures.push_back(fmt::format("{:.2f} W", window.package.watts));
    }
    if (known(window.batteryWatts)) {
        figures.push_back(fmt::format("battery {:.2f} W", window.batteryWatts));
    }
    std::string line(describeStage(window.stage));
    if (window.stage == IdleStage::TakingBack || window.stage == IdleStage::Confirming) {
        line += window.changes.empty() ? ", without changes" : ", with " + countOf(window.changes.size(), "change");
    }
    return fmt::format("{}: {}{}", line, figures.empty() ? "no figures" : join(figures, ", "),
                       window.disturbance.empty() ? "" : fmt::format(" (not counted: {})", window.disturbance));
}

Strings notesOf(const IdleOutcome& outcome) {
    const IdleSearch& search = outcome.search;
    Strings notes = search.notes;
    std::map<std::string, std::size_t> repeats;
    for (const IdleWindow& window : search.windows) {
        if (!window.disturbance.empty() && search.ending != IdleEnding::NotIdle) {
            ++repeats[window.disturbance];
        }
    }
    for (const auto& [cause, count] : repeats) {
        notes.push_back(fmt::format("{} did not count, since {}.", countOf(count, "window"), cause));
    }
    if (!search.note.empty()) {
        notes.push_back(printable(search.note));
    }
    return notes;
}

Document documentOf(const IdleOutcome& outcome, const DocumentOptions& options) {
    const IdleSearch& search = outcome.search;
    const std::vector<Strings> commands = commandsToUseWinner(outcome);
    return {
        .title =
            fmt::format("Idle power{} of {}", search.label.empty() ? "" : fmt::format(" ({})", printable(search.label)),
                        machineTitle(*search.machine)),
        .sections = {answerSection(idleAnswerOf(outcome)),
                     triedChangesTable(outcome),
                     {.heading = "Not tried", .points = untriedPoints(outcome, options)},
                     {.heading = "Notes", .points = listSection(notesOf(outcome)).points},
                     idleMethodSection(outcome, options),
                     {.smallPrint = commands.empty() ? ""
                                                     : "The search does not keep its changes. To keep the proven "
                                                       "changes, or to try them for an hour:",
                      .commands = commands},
                     {.heading = "Machine", .facts = options.forPage ? machineFacts(*search.machine) : NamedValues()}}};
}

Json jsonOf(const IdleOutcome& outcome) {
    const IdleSearch& search = outcome.search;
    Json candidates = Json::array();
    for (std::size_t i = 0; i < search.candidates.size(); ++i) {
        Json candidate = idleCandidateToJson(search.candidates[i]);
        candidate["verdict"] = candidateVerdictNames.of(outcome.verdictOn(i));
        candidates.push_back(std::move(candidate));
    }
    const Json confirmation = confirmationToJson(outcome);
    return {{"goal", idleGoalName},
            {"runs", search.windows.size()},
            {"ending", idleEndingNames.of(search.ending)},
            {"winner", outcome.hasWinner() ? Json{{"settings", confirmation["settings"]}} : Json()},
            {"confirmation", confirmation},
            {"candidates", candidates},
            {"windows", mapped(search.windows, [&](const IdleWindow& each) { return idleWindowToJson(search, each); })},
            {"commands", mapped(commandsToUseWinner(outcome), [](const Strings& words) { return join(words, " "); })},
            {"seed", search.request.seed.value_or(0)},
            {"budget_s", search.budgetS()},
            {"spent_s", jsonNumber(search.spentS(), 3)},
            {"provisional", !outcome.complete()},
            {"simulated", search.machine->simulated()},
            {"answer", idleAnswerOf(outcome)},
            {"notes", notesOf(outcome)}};
}

Table csvTableOf(const IdleOutcome& outcome) {
    Table table{{"knob", "value", "title", "class", "verdict", "winner", "set_watts", "set_watts_margin",
                 "set_battery_watts", "set_battery_watts_margin", "risk", "advice", "remark"},
                {}};
    for (std::size_t i = 0; i < outcome.search.candidates.size(); ++i) {
        const IdleCandidate& candidate = outcome.search.candidates[i];
        const CandidateVerdict verdict = outcome.verdictOn(i);
        const bool proven = verdict == CandidateVerdict::Proven;
        const auto cell = [proven](double watts) { return formatFixed(proven ? watts : missing, 3, ""); };
        table.rows.push_back({candidate.change.knob, candidate.change.value, candidate.title,
                              std::string(trialClassNames.of(candidate.trial)),
                              std::string(candidateVerdictNames.of(verdict)), fmt::format("{}", proven),
                              cell(outcome.watts.difference.difference), cell(outcome.watts.difference.margin),
                              cell(outcome.batteryWatts.difference.difference),
                              cell(outcome.batteryWatts.difference.margin), candidate.risk, candidate.advice,
                              outcome.search.machine->simulated() ? "simulated" : ""});
    }
    return table;
}

} // namespace turboscope
