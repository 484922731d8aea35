#include "experiment/results/result.h"

#include "base/json.h"
#include "base/quantities.h"
#include "experiment/results/any_result.h"

#include <filesystem>

namespace turboscope {
namespace {

Json tuningToJson(const std::optional<TuningSpec>& tuning) {
    return tuning ? Json{{"goal", goalNames.of(tuning->goal)},
                         {"within_pct", tuning->withinPct},
                         {"budget_s", tuning->budgetS},
                         {"excluded_arms", tuning->excludedConfigurations}}
                  : Json();
}

std::optional<TuningSpec> tuningFromJson(const Json& json) {
    if (!json.is_object()) {
        return std::nullopt;
    }
    const auto goal = goalNames.find(textAt(json, "goal"));
    if (!goal || !(numberAt(json, "budget_s") > 0)) {
        throw Error("the stored search has no goal or no budget");
    }
    TuningSpec tuning{*goal, numberAt(json, "within_pct"), numberAt(json, "budget_s")};
    for (const Json& configuration : arrayAt(json, "excluded_arms")) {
        if (configuration.is_number_unsigned() && configuration != 0) {
            tuning.excludedConfigurations.insert(configuration.get<std::size_t>());
        }
    }
    return tuning;
}

/// A record without a candidate leaves it to the confirming runs to name one.
SearchChoice searchChoiceFromJson(const Json& record, const Result& result) {
    SearchChoice choice{result.configurationInConfirmingRuns(), {}};
    if (const Json& candidate = member(record, "candidate"); !candidate.is_null()) {
        if (!candidate.is_number_unsigned() || (candidate != 0 && candidate != choice.candidate)) {
            throw Error("the search's candidate is not the one of its confirming runs");
        }
        choice.candidate = candidate.get<std::size_t>();
    }
    for (const Json& configuration : arrayAt(record, "ranking")) {
        if (configuration.is_number_unsigned()) {
            choice.ranking.push_back(configuration.get<std::size_t>());
        }
    }
    for (const Json& test : arrayAt(record, "tested_in")) {
        if (member(test, "factor").is_number_unsigned() && member(test, "arm").is_number_unsigned()) {
            choice.testedIn[member(test, "factor").get<std::size_t>()] = member(test, "arm").get<std::size_t>();
        }
    }
    return choice;
}

} // namespace

std::size_t Result::runsDone() const {
    return std::ranges::count_if(runs, [](const Run& run) { return run.round >= 0; });
}

std::optional<std::string> Result::firstPrintedUnit() const {
    const auto first = std::ranges::find_if(runs, [](const Run& run) { return run.printedUnit.has_value(); });
    return first == runs.end() ? std::nullopt : first->printedUnit;
}

std::size_t Result::configurationInConfirmingRuns() const {
    const auto last = std::find_if(runs.rbegin(), runs.rend(), [](const Run& run) {
        return run.round >= firstConfirmingRound && run.configuration != 0;
    });
    return last == runs.rend() ? 0 : last->configuration;
}

ResultWriter::ResultWriter(const std::string& path, IfExists ifExists, const Result& result) : writer_(path, ifExists) {
    if (ifExists != IfExists::Append) {
        writer_.write(result.machine);
        writer_.write(result.settings);
        writer_.writeRecord({{"type", "experiment"},
                             {"plan", toToml(result.plan)},
                             {"folder", jsonText(commandFolder(result.plan))},
                             {"started", jsonNumber(result.startedS, 0)},
                             {"demo", jsonText(result.demo)},
                             {"label", jsonText(result.label)},
                             {"note", jsonText(result.note)},
                             {"tuning", tuningToJson(result.tuning)}});
    }
}

Json runToJson(const Run& run) {
    Json residency = Json::object();
    for (const auto& [state, pct] : run.residencyPct) {
        residency[state] = jsonNumber(pct, 2);
    }
    Json mhzByKind;
    for (const auto& [kind, mhz] : run.mhzByKind) {
        mhzByKind[kind] = jsonNumber(mhz, 1);
    }
    return {{"type", "run"},
            {"arm", run.configuration},
            {"round", run.round},
            {"value", run.value},
            {"wall_s", run.wallS},
            {"busy_mhz", jsonNumber(run.busyMhz, 1)},
            {"turbo_steps", jsonNumber(run.turboSteps, 0)},
            {"frequency_source", jsonText(clockSourceNames.of(run.source))},
            {"ran_on", formatCpuList(run.ranOn)},
            {"residency_pct", residency},
            {"wakeups_per_s", jsonNumber(run.wakeUpsPerS, 1)},
            {"joules", jsonNumber(run.joules, 3)},
            {"taints", run.disturbances.texts()},
            {"printed_unit", run.printedUnit ? Json(*run.printedUnit) : Json()},
            {"elapsed_s", jsonNumber(run.elapsedS, 3)},
            {"disturbances", run.disturbances.toJson()},
            {"busy_mhz_by_kind", mhzByKind}};
}

void ResultWriter::add(const Run& run) {
    writer_.writeRecord(runToJson(run));
}

void ResultWriter::markTuningDone(const SearchChoice& choice) {
    Json record{{"type", "tuned"}, {"stage", "done"}, {"candidate", choice.candidate}, {"ranking", choice.ranking}};
    for (const auto& [factor, configuration] : choice.testedIn) {
        record["tested_in"].push_back({{"factor", factor}, {"arm", configuration}});
    }
    writer_.writeRecord(record);
}

void ResultReader::read(const Update& update) {
    if (const auto* machine = std::get_if<MachinePtr>(&update); machine != nullptr && !planned_) {
        result_.machine = *machine;
    } else if (const auto* settings = std::get_if<SettingsPtr>(&update); settings != nullptr && !planned_) {
        result_.settings = *settings;
    }
}

void ResultReader::read(const Json& record) {
    const std::string type = textAt(record, "type");
    if (type == "experiment" || type == "label") {
        result_.label = textAt(record, "label");
        result_.note = textAt(record, "note");
    }
    if (type == "experiment") {
        if (planned_) {
            throw Error("a second experiment starts here: keep each result in a file of its own");
        }
        result_.folder = textAt(record, "folder");
        result_.startedS = numberAt(record, "started");
        result_.demo = textAt(record, "demo");
        result_.tuning = tuningFromJson(member(record, "tuning"));
        LineReader plan = LineReader::fromText("the stored plan", textAt(record, "plan"));
        result_.plan = readPlan(plan, UnknownKeys::Skip);
        try {
            checkPlan(result_.plan);
            std::ranges::for_each(result_.plan.held, parseChange); // A result has numbers in place of groups' names.
            configurationCount_ = configurationsOf(result_.plan).size();
        } catch (const UsageError& failure) {
            throw Error("the stored plan is damaged: {}", failure.what());
        }
        planned_ = true;
    }
    if (type == "tuned" && result_.tuning && contains(Strings{"", "done"}, textAt(record, "stage"))) {
        result_.tuningDone = searchChoiceFromJson(record, result_);
    }
    if (type != "run") {
        return;
    }
    Run run{static_cast<std::size_t>(integerAt(record, "arm")),
            integerAt(record, "round"),
            numberAt(record, "value"),
            numberAt(record, "wall_s"),
            numberAt(record, "busy_mhz"),
            numberAt(record, "turbo_steps"),
            clockSourceNames.find(textAt(record, "frequency_source")).value_or(ClockSource::None),
            tryParseCpuList(textAt(record, "ran_on")).value_or(CpuSet()),
            {},
            numberAt(record, "wakeups_per_s"),
            numberAt(record, "joules"),
            Disturbances::ofRecord(record)};
    if (run.configuration >= configurationCount_ || run.round >= result_.plan.runs || !known(run.value)) {
        throw Error("a run has no value, or belongs to no configuration or round of the experiment");
    }
    if (run.round >= 0 && !turnsRead_.emplace(run.configuration, run.round).second) {
        addOnce(result_.warnings, "The file holds some runs twice; only the first of each is counted.");
        return;
    }
    run.elapsedS = numberAt(record, "elapsed_s");
    if (member(record, "printed_unit").is_string()) {
        run.printedUnit = textAt(record, "printed_unit");
    }
    for (const auto& share : member(record, "residency_pct").items()) {
        run.residencyPct.emplace_back(share.key(), numberOf(share.value()));
    }
    for (const auto& kind : member(record, "busy_mhz_by_kind").items()) {
        run.mhzByKind.emplace_back(kind.key(), numberOf(kind.value()));
    }
    result_.runs.push_back(std::move(run));
}

Result readResult(LineReader& lines) {
    AnyResult any = readAnyResult(lines);
    if (std::holds_alternative<IdleSearch>(any)) {
        throw Error("{} is an idle search, which turboscope-cli tune shows", lines.name());
    }
    if (std::holds_alternative<Checkup>(any)) {
        throw Error("{} is a check-up, which turboscope-cli compare shows", lines.name());
    }
    return std::get<Result>(std::move(any));
}

void relabelResult(const std::string& path, const std::string& label, const std::string& note) {
    LineReader lines = LineReader::open(path);
    readAnyResult(lines); // Nothing is added to a file of another kind.
    RecordingWriter(path, IfExists::Append)
        .writeRecord({{"type", "label"}, {"label", jsonText(label)}, {"note", jsonText(note)}});
}

std::string commandFolder(const Plan& plan) {
    std::error_code removed;
    const auto folder = std::filesystem::current_path(removed);
    if (removed || (!plan.hasCommand() && plan.prepare.empty())) {
        return "";
    }
    // Results are shared, and the home folder's path usually holds the user's name.
    const char* home = std::getenv("HOME");
    const auto fromHome = folder.lexically_relative(home != nullptr ? home : "");
    return fromHome.empty() || *fromHome.begin() == ".." ? folder.string()
                                                         : ("~" / fromHome).lexically_normal().string();
}

double shareDone(const Result& result) {
    if (!result.tuning) {
        return static_cast<double>(result.runsDone()) / static_cast<double>(result.runsPlanned());
    }
    const double spentS = totalOf(result.runs, [](const Run& run) { return knownOr(run.elapsedS, 0); });
    return std::min(spentS / result.tuning->budgetS, 1.0);
}

double estimateSecondsLeft(const Result& result) {
    return (result.tuning ? result.tuning->budgetS : estimateSeconds(result.plan)) * (1 - shareDone(result));
}

std::string describeRunsDone(const Result& result) {
    return result.tuning ? countOf(result.runsDone(), "run")
                         : fmt::format("{} of {} runs", result.runsDone(), result.runsPlanned());
}

} // namespace turboscope
