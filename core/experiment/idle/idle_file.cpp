#include "experiment/idle/idle_file.h"

#include "explain/sleep/sleep_document.h"

namespace turboscope {
namespace {

constexpr std::size_t mostStoredCandidates = 4096;
constexpr std::size_t mostStoredWindows = 65536;

Strings knobsIn(const IdleSearch& search, const CandidateSet& changes) {
    return mapped(changes, [&](std::size_t index) { return search.candidates[index].change.knob; });
}

CandidateSet candidatesNamed(const IdleSearch& search, const Strings& knobs) {
    CandidateSet changes;
    for (const std::string& knob : knobs) {
        const auto found = std::ranges::find_if(
            search.candidates, [&](const IdleCandidate& each) { return each.allowed && each.change.knob == knob; });
        if (found == search.candidates.end()) {
            throw Error("{} is not among the changes of this search", quote(knob));
        }
        changes.insert(found - search.candidates.begin());
    }
    return changes;
}

IdleCandidate candidateFromJson(const Json& json) {
    IdleCandidate candidate{.change = {textAt(json, "knob"), textAt(json, "value")},
                            .title = printable(textAt(json, "title")),
                            .trial = trialClassNames.find(textAt(json, "class")).value_or(TrialClass::PrintOnly),
                            .risk = textAt(json, "risk"),
                            .advice = textAt(json, "advice"),
                            .allowed = flagAt(json, "allowed")};
    if (candidate.title.empty() || (candidate.allowed && candidate.change.knob.empty())) {
        throw Error("a change of the stored search has no title or no knob");
    }
    return candidate;
}

void readPlanInto(IdleSearch& search, const Json& record) {
    const Json& seed = member(record, "seed");
    search.request = {.windowS = numberAt(record, "window_s"),
                      .settleS = numberAt(record, "settle_s"),
                      .budgetS = numberAt(record, "budget_s"),
                      .seed = seed.is_number_integer() ? seed.get<std::int64_t>() : 0};
    if (!(search.request.windowS > 0 && search.request.settleS >= 0) ||
        arrayAt(record, "candidates").size() > mostStoredCandidates) {
        throw Error("the stored search has no length for its windows, or too many changes");
    }
    search.startedS = numberAt(record, "started");
    search.demo = textAt(record, "demo");
    search.candidates = mapped(arrayAt(record, "candidates"), candidateFromJson);
}

IdleWindow windowFromJson(const IdleSearch& search, const Json& record) {
    const auto stage = idleStageNames.find(textAt(record, "stage"));
    if (!stage || search.windows.size() >= mostStoredWindows) {
        throw Error("a window belongs to no stage of the search, or is one too many");
    }
    const auto figureAt = [](const Json& json, const std::string& key, double most) {
        const double value = numberAt(json, key);
        return value >= 0 && value <= most ? value : missing;
    };
    constexpr double mostWatts = 1e5;
    constexpr double mostS = 1e7;
    IdleWindow window{.stage = *stage,
                      .changes = candidatesNamed(search, textsAt(record, "changes")),
                      .package = {.watts = static_cast<float>(figureAt(record, "watts", mostWatts))},
                      .batteryWatts = figureAt(record, "battery_watts", mostWatts),
                      .busyPct = figureAt(record, "busy_pct", 100.0 * maxCpus),
                      .coresPct = numberAt(record, "cores_pct"),
                      .elapsedS = knownOr(figureAt(record, "elapsed_s", mostS), 0),
                      .disturbance = printable(textAt(record, "disturbance"))};
    for (std::size_t i = 0; i < reachedPackageStates.size(); ++i) {
        window.package.reachedPct.at(i) = static_cast<float>(
            figureAt(member(record, "package_pct"), fmt::format("PC{}", reachedPackageStates.at(i)), 100));
    }
    return window;
}

} // namespace

Json idleCandidateToJson(const IdleCandidate& candidate) {
    return {{"knob", jsonText(candidate.change.knob)},
            {"value", jsonText(candidate.change.value)},
            {"title", candidate.title},
            {"class", trialClassNames.of(candidate.trial)},
            {"risk", jsonText(candidate.risk)},
            {"advice", jsonText(candidate.advice)},
            {"allowed", candidate.allowed}};
}

Json idleWindowToJson(const IdleSearch& search, const IdleWindow& window) {
    return {{"stage", idleStageNames.of(window.stage)},         {"changes", knobsIn(search, window.changes)},
            {"watts", jsonNumber(window.package.watts, 3)},     {"battery_watts", jsonNumber(window.batteryWatts, 3)},
            {"package_pct", packageSharesJson(window.package)}, {"busy_pct", jsonNumber(window.busyPct, 2)},
            {"cores_pct", jsonNumber(window.coresPct, 2)},      {"elapsed_s", jsonNumber(window.elapsedS, 3)},
            {"disturbance", jsonText(window.disturbance)}};
}

IdleSearchWriter::IdleSearchWriter(const std::string& path, IfExists ifExists, const IdleSearch& search)
    : writer_(path, ifExists) {
    writer_.write(search.machine);
    writer_.write(search.settings);
    writer_.writeRecord({{"type", "idle-search"},
                         {"started", jsonNumber(search.startedS, 0)},
                         {"demo", jsonText(search.demo)},
                         {"label", jsonText(search.label)},
                         {"note", jsonText(search.note)},
                         {"window_s", search.request.windowS},
                         {"settle_s", search.request.settleS},
                         {"budget_s", search.budgetS()},
                         {"seed", search.request.seed.value_or(0)},
                         {"candidates", mapped(search.candidates, idleCandidateToJson)}});
}

void IdleSearchWriter::catchUp(const IdleSearch& search) {
    for (; notesWritten_ < search.notes.size(); ++notesWritten_) {
        Strings dropped;
        for (const IdleCandidate& candidate : search.candidates) {
            if (candidate.dropped) {
                dropped.push_back(candidate.change.knob);
            }
        }
        writer_.writeRecord({{"type", "idle-note"}, {"text", search.notes[notesWritten_]}, {"dropped", dropped}});
    }
    for (; windowsWritten_ < search.windows.size(); ++windowsWritten_) {
        Json record{{"type", "idle-window"}};
        record.update(idleWindowToJson(search, search.windows[windowsWritten_]));
        writer_.writeRecord(record);
    }
}

void IdleSearchWriter::finish(const IdleSearch& search) {
    catchUp(search);
    writer_.writeRecord({{"type", "idle-ending"},
                         {"ending", idleEndingNames.of(search.ending)},
                         {"kept", knobsIn(search, search.kept)},
                         {"depth", search.depth}});
}

void IdleSearchReader::read(const Update& update) {
    if (const auto* machine = std::get_if<MachinePtr>(&update); machine != nullptr && !planned_) {
        search_.machine = *machine;
    } else if (const auto* settings = std::get_if<SettingsPtr>(&update); settings != nullptr && !planned_) {
        search_.settings = *settings;
    }
}

void IdleSearchReader::read(const Json& record) {
    const std::string type = textAt(record, "type");
    if (type == "idle-search") {
        if (std::exchange(planned_, true)) {
            throw Error("a second search starts here: keep each result in a file of its own");
        }
        readPlanInto(search_, record);
    }
    if (!planned_) {
        return;
    }
    if (type == "idle-search" || type == "label") {
        search_.label = textAt(record, "label");
        search_.note = textAt(record, "note");
    } else if (type == "idle-window") {
        search_.windows.push_back(windowFromJson(search_, record));
    } else if (type == "idle-note") {
        search_.notes.push_back(printable(textAt(record, "text")));
        for (const std::size_t index : candidatesNamed(search_, textsAt(record, "dropped"))) {
            search_.candidates[index].dropped = true;
        }
    } else if (type == "idle-ending") {
        search_.ending = idleEndingNames.find(textAt(record, "ending")).value_or(IdleEnding::Unfinished);
        search_.kept = candidatesNamed(search_, textsAt(record, "kept"));
        const int depth = integerAt(record, "depth");
        search_.depth = contains(reachedPackageStates, depth) ? depth : 0;
    }
}

} // namespace turboscope
