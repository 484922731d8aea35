#include "base/json_text.h"
#include "base/quantities.h"
#include "cli/running.h"
#include "experiment/run/begin.h"
#include "knobs/persist/persist.h"

namespace turboscope {
namespace {

Result storedSearch(const Arguments& arguments, Session& session) {
    LineReader lines = LineReader::open(arguments.operands.front());
    Result result = readResult(lines);
    if (!result.tuning) {
        throw UsageError("{} is no search: go on with it by turboscope-cli experiment", quote(lines.name()));
    }
    Plan plan = result.plan;
    applyOptions(arguments, plan);
    if (plan != result.plan || !arguments.output.empty() || !arguments.goal.empty() || arguments.budgetS ||
        arguments.withinPct || arguments.label || arguments.note) {
        throw UsageError("a search resumes as it was planned, in its own file: leave out the other options");
    }
    if (!result.complete()) {
        prepareMachine(session, plan);
    }
    return result;
}

Result newSearch(const Arguments& arguments, Session& session) {
    if (arguments.withinPct && !known(*arguments.withinPct)) {
        throw UsageError("--within takes a number of percent");
    }
    TuneRequest request{.goal = goalNames.find(arguments.goal), .withinPct = arguments.withinPct.value_or(missing)};
    request.budgetS = arguments.budgetS.value_or(request.budgetS);
    applyOptions(arguments, request.plan);
    prepareMachine(session, request.plan);
    Result result = beginSearch(session, request);
    result.label = arguments.label.value_or("");
    result.note = arguments.note.value_or("");
    return result;
}

std::string describeSearch(const Result& result) {
    Strings names;
    for (const Factor& factor : result.plan.factors) {
        names.push_back(factor.name);
    }
    const std::size_t combinations =
        configurationsOf(result.plan).size() - result.tuning->excludedConfigurations.size();
    return fmt::format("searching {} of {} for at most {}{}, seed {}", countOf(combinations, "combination"),
                       join(names, ", "), formatDuration(result.tuning->budgetS),
                       result.machine->simulated() ? " of simulated time" : "", result.plan.seed.value_or(0));
}

} // namespace

int tuneCommand(const Arguments& arguments) {
    Session session(machineForExperiments(arguments));
    const bool resumed = !arguments.operands.empty();
    Result result = resumed ? storedSearch(arguments, session) : newSearch(arguments, session);
    warn(session.startNotes());
    if (!result.complete()) {
        warn({describeSearch(result)});
    }
    finishResult(arguments, session, result, resumed);
    const AnyComparison outcome = compareAny({comparedFileOf(result)});
    printComparison(outcome, arguments.format);
    return std::get<TuningOutcome>(outcome).stage == SearchStage::Done ? 0 : 1;
}

int keepCommand(const Arguments& arguments) {
    std::vector<Change> changes;
    std::transform(arguments.operands.begin(), arguments.operands.end(), std::back_inserter(changes), parseChange);
    const Session session(arguments.machine);
    const MachinePtr machine = session.describe();
    const PersistentSettings file = keepSettings(session.os(), *machine, readSettings(session.os(), *machine), changes,
                                                 keepFormatNames.find(arguments.keepAs).value_or(KeepFormat::Tmpfiles));
    warn(file.warnings);
    print(arguments.format != "json" ? file.text
                                     : toLine({{"as", arguments.keepAs},
                                               {"path", jsonText(file.path)},
                                               {"text", file.text},
                                               {"warnings", file.warnings},
                                               {"simulated", machine->simulated()}}) +
                                           '\n');
    return 0;
}

} // namespace turboscope
